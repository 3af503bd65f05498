"""Tunes a style by reward. See docs/tuning.md."""

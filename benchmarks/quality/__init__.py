"""Measures the music: ours, beside the real thing and a naive baseline."""

"""Blind listening: two contestants answer one brief, and the votes become ratings. See docs/arena.md."""

"""Measurements of speed and of the music. `just bench` and `just quality` run them."""

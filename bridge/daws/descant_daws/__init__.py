"""The clip scripts for each DAW, as package data."""

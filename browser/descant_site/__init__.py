"""Builds the static site in which Descant runs inside a browser tab."""

"""Trained weights to the files that Descant runs, each behind a parity check."""

"""Learns styles: low-rank adapters for a set of weights. See docs/styles.md."""

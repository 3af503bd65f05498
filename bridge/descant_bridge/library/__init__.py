"""The takes that the musician kept. docs/library.md describes them."""

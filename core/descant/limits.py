"""Sizes past which Descant refuses at once. docs/midi.md lists them."""

FILE_BYTES = 8_000_000
NOTES = 500_000
TRACKS = 1_000
CLIP_BARS = 20_000
CLIP_BEATS = 200_000
NEW_BARS = 2_000
NEW_PARTS = 12
TAKES = 32
WEIGHTS_BYTES = 2_000_000_000

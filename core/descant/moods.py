"""Moods: named bundles of controls. An option that is set beside a mood wins over it."""

from typing import NamedTuple


class Mood(NamedTuple):
    scale: str
    density: str
    length: str
    register: str  # of melodies and chords
    creativity: float
    bpm: float  # for music from nothing


MOODS = {
    "melancholic": Mood("minor", "sparse", "long", "low", 0.45, 72),
    "bright": Mood("major", "medium", "short", "high", 0.5, 124),
    "calm": Mood("major pentatonic", "sparse", "long", "mid", 0.35, 76),
    "tense": Mood("phrygian", "dense", "short", "mid", 0.65, 112),
    "driving": Mood("minor", "dense", "short", "mid", 0.35, 138),
    "dreamy": Mood("lydian", "sparse", "long", "high", 0.55, 84),
}

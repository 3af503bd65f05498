"""Descant, a MIDI co-writer.

clip = descant.load("idea.mid")
descant.extend(clip, bars=8, seed=1).save("out.mid")
"""

from descant.api import accompany, extend, fill, generate, humanize, inspect, score, vary
from descant.errors import DescantError
from descant.midi.reader import from_bytes, load
from descant.music.clip import Clip, Track
from descant.music.editing import split
from descant.music.events import Note

__all__ = [
    "Clip",
    "DescantError",
    "Note",
    "Track",
    "accompany",
    "extend",
    "fill",
    "from_bytes",
    "generate",
    "humanize",
    "inspect",
    "load",
    "score",
    "split",
    "vary",
]

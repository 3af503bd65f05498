"""Descant, a MIDI co-writer.

clip = descant.load("idea.mid")
descant.extend(clip, bars=8, seed=1).save("out.mid")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from descant.api import accompany, extend, fill, generate, humanize, inspect, score, vary
from descant.blending import blend
from descant.errors import DescantError
from descant.midi.reader import from_bytes, load
from descant.model.style import Style, load_style
from descant.music.clip import Clip, Track
from descant.music.editing import split
from descant.music.events import Note

if TYPE_CHECKING:
    from descant.live.player import Player
    from descant.live.predictor import Predictor

__all__ = [
    "Clip",
    "DescantError",
    "Note",
    "Player",
    "Predictor",
    "Style",
    "Track",
    "accompany",
    "blend",
    "extend",
    "fill",
    "from_bytes",
    "generate",
    "humanize",
    "inspect",
    "load",
    "load_style",
    "score",
    "split",
    "vary",
]


def __getattr__(name: str) -> object:
    """The live classes are imported when first used, which keeps them out of every command's start-up."""
    if name in ("Player", "Predictor"):
        return getattr(import_module(f"descant.live.{name.lower()}"), name)
    raise AttributeError(f"module 'descant' has no attribute {name!r}")

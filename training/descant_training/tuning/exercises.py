"""What the model practises on: prompts, and the requests made of them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

import descant
from descant import Clip
from descant.model.fields import BEAT
from descant.music.grid import Grid
from descant.music.timing import Hints
from descant_exporters.shard import Song
from descant_training.tuning.measures import BARS

_BANDS = ("melody,chords,bass", "lead,guitar,bass,drums", "melody,piano", "sax,keys,bass", "violin,strings")
_METERS = ("4/4",) * 6 + ("3/4", "6/8")
FEWEST_NOTES, MOST_NOTES = 4, 400
# A part to add, and the role of the prompt that it is added to.
_ADDED = (("bass", "chords"), ("chords", "melody"), ("melody", "chords"), ("drums", "bass"))
# How often each request comes up in a round. Drums and bands cost several times the notes of a line.
_TURNS = {
    "add bass": 3, "add chords": 3, "add melody": 2, "add drums": 0.25, "generate": 0.5,
    "continue bass": 1, "continue chords": 1, "continue melody": 3, "continue drums": 0.25,
}  # fmt: skip


class Prompt(NamedTuple):
    clip: Clip  # of one track
    bars: int


class Exercise(NamedTuple):
    task: str
    clip: Clip | None
    options: dict[str, Any]


def own_prompts(model: str, pieces: int, rng: np.random.Generator) -> list[Prompt]:
    """The parts of some pieces that the untuned model writes."""
    prompts: list[Prompt] = []
    for parts in islice(cycle(_BANDS), pieces):
        prompts += _prompts(descant.generate(model=model, seed=int(rng.integers(2**32)), **_band(parts, rng)))
    return prompts


def song_prompts(songs: Sequence[Song], passages: int, rng: np.random.Generator) -> list[Prompt]:
    """The parts of some passages, spread evenly over the songs."""
    prompts: list[Prompt] = []
    for at in np.resize(rng.permutation(len(songs)), passages).tolist():
        song = songs[at]
        ticks = np.concatenate([rows[:, 0] for rows in song.tracks])
        sounding = np.unique(np.searchsorted(song.lines, ticks, "right") - 1)
        first = int(rng.choice(sounding[sounding <= max(sounding[-1] + 1 - BARS, sounding[0])]))
        passage = song.excerpt(first, first + BARS)
        prompts += _prompts(replace(passage.clip(), length=float(passage.lines[-1] / BEAT)))
    return prompts


def _prompts(clip: Clip) -> list[Prompt]:
    alone = (replace(clip, tracks=(track,)) for track in clip.tracks if FEWEST_NOTES <= len(track.notes) <= MOST_NOTES)
    return [Prompt(part, Grid(part, Hints()).bars) for part in alone]


def exercises(prompts: Sequence[Prompt], rng: np.random.Generator) -> list[Exercise]:
    """One round, of the kinds of request that the prompts allow."""

    def turns(request: str) -> int:
        return int(_TURNS[request] + rng.random())

    def some(request: str, role: str, bars: int | None = None) -> list[Clip]:
        fitting = [clip for clip, length in prompts if clip.tracks[0].role == role and bars in (None, length)]
        return [fitting[at] for at in rng.integers(len(fitting), size=turns(request))] if fitting else []

    found = [band_exercise(rng) for _ in range(turns("generate"))]
    for part, role in _ADDED:
        found += (Exercise("accompany", clip, {"add": part}) for clip in some(f"add {part}", role, BARS))
        found += (Exercise("continue", clip, {"bars": BARS}) for clip in some(f"continue {part}", part))
    return found or [band_exercise(rng)]


def band_exercise(rng: np.random.Generator) -> Exercise:
    """It needs no prompt, and every reward has a say in it."""
    return Exercise("generate", None, _band(_BANDS[0], rng))


def _band(parts: str, rng: np.random.Generator) -> dict[str, Any]:
    return {"parts": parts, "bars": BARS, "bpm": int(rng.integers(70, 150)), "meter": str(rng.choice(_METERS))}

"""The held-out songs, and the form in which a figure is printed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

import descant
from benchmarks.harness import SHARED
from descant import Clip, Track
from descant.arrays import Doubles
from descant.music.events import note_table
from descant.music.passages import stretches
from descant_exporters.shard import read_shard
from descant_exporters.trials import Trial, melody_trials

SEEDS = 4
CORPUS = SHARED / "model" / "corpus"


@dataclass
class Material:
    half: str
    model: str | None = None
    style: str | None = None

    @property
    def options(self) -> dict[str, Any]:
        """For every request: what is being measured."""
        return {"model": self.model, "style": self.style}

    @cached_property
    def songs(self) -> list[Clip]:
        """The exporter calibrates on the even half too."""
        half = slice(self.half == "report", None, 2)
        files = sorted((SHARED / "music" / "songs").glob("*.mid"))[half]
        return [*map(descant.load, files), *(song.clip() for song in read_shard(CORPUS / "valid.xz")[half])]

    @cached_property
    def melodies(self) -> list[Trial]:
        return melody_trials(self.songs, 2)

    def passages(self, pick: Callable[[Clip], Sequence[Track | None]], bars: int = 8) -> Iterator[tuple[Clip, Doubles]]:
        """From each song, some bars in which the picked tracks all play."""
        for song in self.songs:
            if all(tracks := pick(song)):
                yield from islice(stretches(song, tracks, bars), 1)


@dataclass
class Figure:
    name: str
    ours: Sequence[float]  # one for each seed
    real: float | None = None
    baseline: float | None = None
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        ours = f"{np.mean(self.ours):.3g}" + (f" ± {np.std(self.ours, ddof=1):.2g}" if len(self.ours) > 1 else "")
        others = " | ".join("" if value is None else f"{value:.3g}" for value in (self.real, self.baseline))
        verdict = "" if self.met is None else "met" if self.met else "**missed**"
        return f"| {self.name} | {ours} | {others} | {self.target} | {verdict} |"


def new_notes(clip: Clip, track: int = -1) -> Doubles:
    return note_table(sorted(clip.tracks[track].new))


def only(clip: Clip, track: int) -> Clip:
    return replace(clip, tracks=(clip.tracks[track],))

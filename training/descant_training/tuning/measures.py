"""The statistics that the rewards look at, for one part as far as it has been written."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from descant import Clip
from descant.arrays import Doubles
from descant.music import statistics
from descant.music.grid import EARLY
from descant.music.keys import class_weights, fitted_scale
from descant.music.roles import mean_voices
from descant.music.summary import pitched_notes

BARS = 8
CHECKS = (2, 4, 6, BARS)  # the bars after which a part is judged
PARTNERS = {"melody": "chords", "bass": "chords", "chords": "melody"}  # what each role's harmony is heard against


@dataclass(frozen=True)
class Part:
    role: str
    notes: Doubles
    lines: Doubles  # the bar lines around `notes`
    before: Doubles  # the notes that it continues, if any
    lines_before: Doubles
    partner: Doubles | None
    scale: frozenset[int]

    @property
    def kind(self) -> str:
        """Which real passages it is compared with."""
        return f"{'continued' if len(self.before) else 'new'} {self.role}, {len(self.lines) - 1} bars"

    @cached_property
    def struck(self) -> Doubles:
        return statistics.rhythm(self.notes, self.lines)


def part_so_far(clip: Clip, track: int, lines: Doubles, first: int) -> list[Part]:
    """A track from bar `first` of `lines` up to each of CHECKS."""
    role, notes = clip.tracks[track].role, clip.tracks[track].table
    partner = next((other.table for other in clip.tracks if other.role == PARTNERS.get(role)), None)
    scale = fitted_scale(class_weights(pitched_notes(clip)))
    start, *ends = np.searchsorted(notes[:, 0], lines[first + np.array([0, *CHECKS])] - EARLY)
    return [
        Part(role, notes[start:end], lines[first : first + bars + 1], notes[:start], lines[: first + 1], partner, scale)
        for bars, end in zip(CHECKS, ends, strict=True)
    ]


def _harmonic_fit(part: Part) -> float:
    assert part.partner is not None
    if part.role != "chords":
        return statistics.harmonic_fit(part.notes, part.partner)
    return statistics.harmonic_fit(part.partner[part.partner[:, 0] < part.lines[-1] - EARLY], part.notes)


def _rhythmic_similarity(part: Part) -> float:
    """To the bars that it continues, or else between its own halves."""
    if len(part.before):
        return statistics.rhythmic_similarity(statistics.rhythm(part.before, part.lines_before), part.struck)
    return statistics.rhythmic_similarity(*np.array_split(part.struck, 2))


def _density(part: Part) -> float:
    """In doublings: from the bars that it continues, or else from one onset a beat."""
    density = statistics.density(part.notes, part.lines[-1] - part.lines[0])
    usual = statistics.density(part.before, part.lines[0] - part.lines_before[0]) if len(part.before) else 1
    return math.log2(density / usual)


class Measure(NamedTuple):
    reward: str
    of: Callable[[Part], float]
    suits: Callable[[Part], bool] = lambda _: True


def _pitched(part: Part) -> bool:
    return part.role != "drums"


MEASURES = {
    "harmonic fit": Measure("harmony", _harmonic_fit, lambda part: part.partner is not None),
    "scale adherence": Measure("scale", lambda part: statistics.scale_adherence(part.notes, part.scale), _pitched),
    "rhythmic similarity": Measure("rhythm", _rhythmic_similarity),
    "repetition": Measure("diversity", lambda part: statistics.repetition(part.notes, part.before)),
    "mean leap": Measure("diversity", lambda part: statistics.mean_leap(part.notes), _pitched),
    "pitch classes": Measure("diversity", lambda part: len(set(part.notes[:, 2] % 12)), _pitched),
    "density": Measure("density", _density),
    "notes sounding": Measure("density", lambda part: mean_voices(part.notes), lambda part: part.role == "chords"),
}


def measured(part: Part) -> dict[str, float]:
    """Each measure that suits the part; NaN where it has too few notes."""
    suited = {name: measure for name, measure in MEASURES.items() if measure.suits(part)}
    return {name: measure.of(part) if len(part.notes) else math.nan for name, measure in suited.items()}

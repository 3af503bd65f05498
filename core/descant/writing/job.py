"""A task in the musician's terms: which tracks, which bars, under which options."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from descant.arrays import Doubles
from descant.model.stream import Bar
from descant.music.clip import Clip
from descant.music.editing import find_tracks
from descant.music.keys import Key
from descant.music.parts import NewPart
from descant.options import Options
from descant.writing.plan import Strike
from descant.writing.ruler import Ruler
from descant.writing.view import Part

T = TypeVar("T")
# Says, for each of a part's written bars, how its notes are rewritten. None rewrites the bar freely.
Drafter = Callable[[int, Part, Sequence[Bar], np.random.Generator], Sequence[Sequence[Strike] | None]]


@dataclass(frozen=True)
class Job:
    task: str
    options: Options
    clip: Clip
    ruler: Ruler
    tracks: Sequence[int]  # those to write, as indices into the clip's
    first: int  # the grid's bars from `first` up to `last`
    last: int
    added: Mapping[int, NewPart] = field(default_factory=dict)  # the tracks that are new
    key: Key | None = None  # the key to write in; None follows the clip
    drafter: Drafter | None = None

    @cached_property
    def lines(self) -> list[float]:
        """The beats at which the written bars begin and end."""
        grid = self.ruler.grid
        return self.on_ticks(grid.beats(grid.lines[self.first : self.last + 1]).clip(0))

    def on_ticks(self, beats: Doubles) -> list[float]:
        """Rounded to the file's resolution."""
        return list((np.rint(beats * self.clip.resolution) / self.clip.resolution).tolist())

    def setting(self, by_part: Mapping[str, T] | None, part: Part, general: bool = True) -> T | None:
        """A per-part option's value for a part. A value that names no part counts only if `general`."""
        for wanted, value in (by_part or {}).items():
            if wanted and not set(find_tracks(self.clip, wanted)).isdisjoint(part.tracks):
                return value
        return by_part.get("") if by_part and general else None

"""Hands a take over in the musician's bars, each as soon as none of its notes can change any more."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from descant.music.clip import Clip
from descant.music.events import Note
from descant.writing.job import Job
from descant.writing.place import Placement
from descant.writing.plan import Plan, Written

_EARLIEST = 0.6  # ticks by which a note that is off the grid may come before its bar


class NewBar(NamedTuple):
    bar: int  # from 0
    start: float
    end: float
    notes: Mapping[int, Sequence[Note]]  # by track, the new notes that begin in it


class Delivery:
    def __init__(self, job: Job, plan: Plan, placement: Placement, streamed: bool) -> None:
        self._job, self._placement, self._streamed = job, placement, streamed
        self._left = plan.last - plan.first
        self._waiting: list[Written] = []
        self._bar = job.first
        self.clip: Clip  # once the last bar is added
        if streamed:
            margin = _EARLIEST if job.drafter or any(voice.loose for voice in plan.voices) else 0
            starts = [bar.start - margin for bar in plan.bars[plan.first + 1 : plan.last]]
            self._frontiers = iter(job.on_ticks(job.ruler.beats(starts)))
            self._lines = dict(enumerate(job.lines, job.first))

    def add(self, written: Sequence[Written]) -> list[NewBar]:
        """One of the model's bars. Returns the bars that are now final, if they are streamed."""
        self._waiting += written
        self._left -= 1
        # Humanized notes make room for one another, so all of them wait for the last.
        if self._left and (not self._streamed or self._job.task == "humanize"):
            return []
        self._placement.add(self._waiting)
        self._waiting = []
        if self._left:
            until, fittings = next(self._frontiers), self._placement.fittings
            settled = min(fitting.settle(until) for fitting in fittings.values())
            return self._bars_before(settled, {index: fitting.settled for index, fitting in fittings.items()})
        self.clip = self._placement.clip()
        if not self._streamed:
            return []
        tracks = {index: self.clip.tracks[index] for index in self._job.tracks}
        new = {index: [note for note in track.notes if note in track.new] for index, track in tracks.items()}
        return self._bars_before(self._lines[self._job.last], new)

    def _bars_before(self, beat: float, notes: Mapping[int, Sequence[Note]]) -> list[NewBar]:
        job, bars = self._job, []
        while self._bar < job.last and (end := self._lines[self._bar + 1]) <= beat:
            start = self._lines[self._bar]
            inside = {}
            for index, new in notes.items():
                first = bisect_left(new, (start,)) if self._bar > job.first else 0
                inside[index] = new[first : bisect_left(new, (end,)) if self._bar + 1 < job.last else None]
            bars.append(NewBar(self._bar, start, end, inside))
            self._bar += 1
        return bars

"""Where a clip's bars lie, and go on lying after its end."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from descant import limits
from descant.arrays import Doubles, Ints
from descant.errors import DescantError
from descant.music.clip import Clip
from descant.music.events import Meter, bar_length
from descant.music.meters import Changes, bar_lines, stated_meters, tidied, with_whole_last_bar
from descant.music.timing import Hints, free_time

EARLY = 0.1  # quarters by which a played note may anticipate its bar
_OVERHANG = 0.4  # quarters by which a note may ring into a bar that is otherwise empty
_PUSH = 0.6  # quarters by which a syncopated chord may come ahead of its bar


class Grid:
    """Bars are measured in *quarters*: the clip's own beats, or those that were felt in a take without a click.

    Bars count from 0 here. A pickup is bar 0, a whole bar that begins before the clip does.
    """

    def __init__(self, clip: Clip, hints: Hints) -> None:
        self._clip, self._hints = clip, hints
        tables = [track.table * [1, 0, 1, 1] if track.drums else track.table[track.audible] for track in clip.tracks]
        notes = np.concatenate([np.empty((0, 4)), *tables])
        order = np.argsort(notes[:, 0], kind="stable")
        self._notes = notes = notes[order]
        hits = np.repeat([track.drums for track in clip.tracks], np.fromiter(map(len, tables), np.intp))[order] > 0
        end = (notes[:, 0] + notes[:, 1]).max(initial=0)
        if end > limits.CLIP_BEATS:
            raise DescantError(f"the clip lasts {end:,.0f} beats; the limit is {limits.CLIP_BEATS:,}")
        self.free = None if clip.length else free_time(clip, notes, hits, hints)
        first, last, end = self.quarters([*(notes[[0, -1], 0] if len(notes) else (0, 0)), end])
        end = max(last + EARLY, end - _OVERHANG) if len(notes) else 0

        stop = max(end, clip.length or 0)
        changes, self.resumed_meter = with_whole_last_bar(self._meter_changes(first), stop)
        self.lines, self.meters = bar_lines(changes, stop)
        if clip.length:
            self.bars = max(int(np.searchsorted(self.lines, clip.length - EARLY)), 1)
        else:
            self.bars = int(np.searchsorted(self.lines, end)) if len(notes) else 0
            self.bars += bool(len(notes)) and self._pushed_into(self.bars, last)
        if self.bars > limits.CLIP_BARS:
            raise DescantError(f"the clip has {self.bars:,} bars; the limit is {limits.CLIP_BARS:,}")

    def quarters(self, beats: ArrayLike) -> Doubles:
        beats = np.asarray(beats, float)
        return np.interp(beats, self.free.beats, self.free.quarters) if self.free else beats

    def beats(self, quarters: ArrayLike) -> Doubles:
        quarters = np.asarray(quarters, float)
        return np.interp(quarters, self.free.quarters, self.free.beats) if self.free else quarters

    def start(self, bar: int) -> float:
        """The beat at which a bar begins, or the clip if that is later."""
        return max(float(self.beats(self.lines[bar])), 0.0)

    def bars_of(self, beats: ArrayLike) -> Ints:
        """The bar in which each onset belongs."""
        return np.maximum(np.searchsorted(self.lines, self.quarters(beats) + EARLY, "right") - 1, 0)

    def meter(self, bar: int) -> Meter:
        return int(self.meters[bar, 0]), int(self.meters[bar, 1])

    def bpm(self, quarters: ArrayLike) -> Doubles:
        if felt := self._hints.bpm or (self.free and self.free.bpm):
            return np.full(np.shape(quarters), felt)
        return self._clip.bpm_at(quarters)

    @property
    def first_full_bar(self) -> int:
        return int(self.beats(self.lines[0]) < -EARLY)

    @cached_property
    def swing(self) -> tuple[float, float] | None:
        """The swung pair's length in quarters, and the share of it that its first note takes. None if straight."""
        bars = slice(self.bars + 1)
        if (self.meters[bars, 1] > 4).any() or (self.lines[bars] % 1 != self.lines[0] % 1).any():
            return None
        onsets = self.quarters(self._notes[:, 0]) - self.lines[0]
        for pair in (1, 0.5):
            place = (onsets / pair + 0.12) % 1 - 0.12
            if len(on_beat := place[place < 0.12]):
                place = place - np.median(on_beat)
                late, between = place[(place > 0.44) & (place < 0.72)], int(np.sum(np.abs(place - 0.31) < 0.07))
                # Triplets and sixteenths also fill the place between the beat and the late note; swing leaves it empty.
                if len(late) >= max(4, len(place) / 12, 4 * between) and np.percentile(late, 25) > 0.535:
                    return pair, float(np.median(late))
        return None

    @property
    def remarks(self) -> tuple[str, ...]:
        if not self.free:
            return ()
        heard = "{:.0f} BPM in {}/{}".format(self.free.bpm, *self.free.meter)
        return (
            f"the notes do not follow the file's grid, as when played without a click; the pulse is taken to be {heard}"
            f" with a downbeat at beat {self.start(self.first_full_bar):.2f} (--bpm, --meter and --pickup override)",
        )

    def _pushed_into(self, bar: int, last_onset: float) -> bool:
        """Whether the last chord comes just ahead of this bar and is held through most of it by the pedal."""
        start, end = self.lines[bar : bar + 2]
        if start - last_onset > _PUSH:
            return False
        return bool(self.quarters(_pedal_release(self._clip, float(self.beats(start)))) > (start + end) / 2)

    def _meter_changes(self, first_note: float) -> Changes:
        if self.free or self._hints.meter or self._hints.pickup is not None:
            stated = stated_meters(self._clip)
            origin = 0.0 if self.free else min(stated)
            meter = self.free.meter if self.free else self._hints.meter or stated[origin]
            if not self.free and self._hints.pickup is not None:
                origin = self._beat_near(first_note + self._hints.pickup)
            elif origin < 0:
                origin += bar_length(stated[origin])
            opening = first_note if self.free else 0
            origin -= math.ceil((origin - opening - EARLY) / bar_length(meter)) * bar_length(meter)
            later = {} if self.free or self._hints.meter else dict(list(stated.items())[1:])
            return {origin: meter} | later
        return stated_meters(self._clip)

    def _beat_near(self, guess: float) -> float:
        """The first note may be early or late, so the notes on later beats say where the beat lies."""
        errors = (self._notes[:, 0] - guess + 0.5) % 1 - 0.5
        close = errors[np.abs(errors) < 0.16]
        return tidied(guess + (float(np.median(close)) if len(close) else 0))


def _pedal_release(clip: Clip, after: float) -> float:
    """The beat at which a sustain pedal that is down at this one is lifted. This one if none is."""
    release = after
    for track in (track for track in clip.tracks if track.notes and track.notes[-1].onset > after - 1):
        pedal = clip.pedal(track)
        if [down for beat, down in pedal if beat <= after][-1:] == [True]:
            release = max(release, next((beat for beat, down in pedal if beat > after and not down), after))
    return release

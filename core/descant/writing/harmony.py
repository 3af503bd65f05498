"""Steers pitch classes: toward the key, the chart, and the parts that already sound."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from descant.arrays import Floats, Ints
from descant.model.fields import BEAT, DURATIONS, ON_GRID, GridNote, duration_bins, key_field
from descant.music.chords import Chord, triad_roots
from descant.music.keys import Key, estimate_key, fitted_scale
from descant.writing.job import Job
from descant.writing.plan import AVOID
from descant.writing.view import DURATION, PITCH, TICK, Part, end_ticks

# Logit penalties. Each was set on the tuning half of the songs in `just quality`.
_OUTSIDE_KEY, _OUTSIDE_MODE = 1.5, 4.0  # a key that was asked for, and one in a scale that the model has no field for
_OUTSIDE_CLIP = 2.5  # pitch classes that the clip neither plays nor has in its scale, while it plays on
_OFF_CHART = {"melody": (3.0, 0.3), "bass": (3.0, 1.0), "chords": (4.0, 3.0)}  # on strong beats, and between them
_OFF_SOUNDING = {"melody": 0.3, "bass": 0.6, "chords": 1.3}
_OFF_ORIGINAL = 12.0  # for varied chords and basses, falling to 0 as the amount rises
_OFF_ROOT = 3.0  # for a bass, where a chord begins
_HEARD_AHEAD = 2 * BEAT  # of the parts that a chord has to suit

# The only chords that the model saw in charts.
_SHAPES = ((0, 4, 7), (0, 3, 7), (0, 4, 7, 10), (0, 4, 7, 11), (0, 3, 7, 10), (0, 5, 7), (0, 3, 6), (0, 3, 6, 10))
_CHART_ROOTS, _CHART_VELOCITY = 48, 20


class Span(NamedTuple):
    start: int
    end: int
    chord: Chord


def model_key(key: Key) -> int:
    """The key field: a mode is shown as the major or minor key that has its notes."""
    for step in sorted(range(12), key=lambda step: step != 0):
        plain = Key((key.tonic + step) % 12, "minor" if key.minor else "major")
        if key.classes <= plain.classes:
            return key_field(plain.tonic, plain.minor)
    return key_field(key.tonic, key.minor)


def chart_spans(job: Job, last: int) -> list[Span]:
    """The job's chart from its first bar up to `last`. It begins again after a loop's end."""
    spans: list[Span] = []
    if chart := job.options.chords:
        first = max(job.first, job.ruler.grid.first_full_bar)
        for bar, (start, end) in enumerate(pairwise(job.ruler.lines[first : last + 1].tolist())):
            chords = chart[bar % max(job.last - first, 1) % len(chart)]
            beat = BEAT * 3 // 2 if job.ruler.grid.meter(first + bar) in ((6, 8), (9, 8), (12, 8)) else BEAT
            unit = beat if len(chords) * beat <= end - start else max((end - start) // len(chords), 1)
            # Chords that cannot share the beats evenly give the first ones more.
            changes = [start - (-i * (end - start) // (len(chords) * unit)) * unit for i in range(len(chords))]
            for chord, run in groupby(zip(chords, changes, [*changes[1:], end], strict=True), lambda span: span[0]):
                held = list(run)
                if chord and held[0][1] < min(held[-1][2], end):
                    spans.append(Span(held[0][1], min(held[-1][2], end), chord))
    return spans


def chart_notes(spans: Sequence[Span], lines: Sequence[int], slot: int) -> list[list[GridNote]]:
    """By bar, the block chords that spell the chart for the model, restruck at each bar line."""
    bars: list[list[GridNote]] = [[] for _ in lines[1:]]
    for start, end, (root, intervals, _) in spans:
        if {2, 7} <= intervals and not intervals & {3, 4, 5}:  # sus2 is the sus4 of its fifth
            root, intervals = (root + 7) % 12, frozenset((0, 5, 7))
        shape = max(_SHAPES, key=lambda tones: len(intervals.intersection(tones)) - 0.6 * len(tones))
        for bar in range(bisect_right(lines, start) - 1, min(bisect_left(lines, end), len(bars))):
            tick = max(start, lines[bar])
            duration = int(duration_bins((min(end, lines[bar + 1]) - tick) / BEAT))
            pitches = (_CHART_ROOTS + root + step for step in shape)
            bars[bar] += (GridNote(tick, slot, pitch, duration, _CHART_VELOCITY, ON_GRID) for pitch in pitches)
    return bars


class Harmony:
    """Biases on the twelve pitch classes, for each tick of a job's bars."""

    def __init__(self, job: Job, parts: Sequence[Part], shown: Sequence[Part], spans: Sequence[Span]) -> None:
        self._job, self._spans = job, spans
        self._start, self._end = job.ruler.lines[[job.first, job.last]].tolist()
        # A variation answers to the harmony of its original.
        self._shown = [part for part in (parts if job.task == "vary" else shown) if part.role != "drums"]
        near = job.ruler.lines[[max(job.first - 16, 0), job.last + 4]].tolist()
        rows = [part.between(*near) for part in parts if part.role != "drums"]
        notes = np.concatenate([np.empty((0, 7), np.int64), *rows])
        self._heard = np.bincount(notes[:, PITCH] % 12, np.sqrt(DURATIONS[notes[:, DURATION]]), 12).astype(float)
        self._by_role: dict[str, Floats] = {}

    def bias(self, part: Part) -> Floats | None:
        if part.role == "drums" or self._job.task == "humanize":
            return None
        if part.role not in self._by_role:
            self._by_role[part.role] = self._bias(part.role)
        return self._by_role[part.role]

    def sustain(self, part: Part) -> Sequence[int]:
        """Chords and basses let go where the chart changes. New chords with no chart do so at the bar line."""
        job, new = self._job, self._job.added.get(part.tracks[0])
        if self._spans and part.role in ("chords", "bass"):
            changes = [span.end for span, after in pairwise(self._spans) if span.chord != after.chord]
        elif new and part.role == "chords" and not job.options.length:
            changes = job.ruler.lines[job.first + 1 : job.last].tolist()
        else:
            return ()
        ticks, ends = np.arange(self._start, self._end), np.array([*changes, self._end + 16 * BEAT])
        # Without a chart, a chord just before the bar line is most likely the next bar's, come early.
        room = ends[np.searchsorted(ends, ticks + (0 if self._spans else BEAT // 2), "right")] - ticks
        return list((np.searchsorted(DURATIONS, room / BEAT + 1e-6) - 1).tolist())

    def _bias(self, role: str) -> Floats:
        job, start = self._job, self._start
        bias = np.tile(self._scale_bias(), (self._end - start, 1))
        if job.task == "vary" and role != "melody" and self._shown:
            bias += _OFF_ORIGINAL * (1 - job.options.amount) * (np.minimum(self._sounding, 1) - 1)
        elif self._shown:
            bias += _OFF_SOUNDING[role] * self._suiting(role)
            if role == "bass" and not self._spans:
                bias += _OFF_ROOT * self._off_roots()
        elif job.key and role == "bass" and not self._spans:  # a bass that comes home makes a mode heard
            for tick in job.ruler.lines[job.first : job.last : 4].tolist():
                bias[tick - start] += _OFF_ROOT * _outside([job.key.tonic])

        final = int(job.ruler.lines[job.last - 1])
        spans = [span for span in self._spans if span.start < self._end]
        if job.options.ending and not spans and (key := job.key or estimate_key(self._heard)):
            spans = [Span(final, self._end, Chord(key.tonic, frozenset((0, 3 if key.minor else 4, 7))))]
        strong, weak = _OFF_CHART[role]
        for first, last, chord in spans:
            rows, outside = bias[first - start : last - start], _outside(chord.classes)
            rows *= -outside  # a chord's tones are welcome in any key
            rows += weak * outside
            rows[::BEAT] += (strong - weak) * outside
            if role == "bass":
                lowest = _outside([chord.root if chord.bass is None else chord.bass])
                if chord.bass is None:
                    rows[0] += _OFF_ROOT * lowest
                else:
                    rows[:] = -AVOID * lowest
            if job.options.ending and first == final:
                home = role == "bass" or (role == "melody" and not self._spans)
                rows[0] += -AVOID / 4 * (_outside([chord.root]) if home else outside)
        return bias

    def _scale_bias(self) -> Floats:
        if key := self._job.key:
            return (_OUTSIDE_KEY if key.scale in ("major", "minor") else _OUTSIDE_MODE) * _outside(key.classes)
        if not self._heard.any() or self._spans or self._job.task == "continue":
            return 0 * _outside(())
        return _OUTSIDE_CLIP * _outside({*fitted_scale(self._heard), *np.flatnonzero(self._heard).tolist()})

    def _suiting(self, role: str) -> Floats:
        """From -1 to 0: how little each class is sounded by the other parts, at each tick or for chords, soon after."""
        if role != "chords":
            return np.minimum(self._sounding, 1) - 1
        total = np.cumsum(np.pad(np.minimum(self._sounding, 1), ((1, _HEARD_AHEAD), (0, 0))), 0)
        heard = total[_HEARD_AHEAD:-1] - total[: -_HEARD_AHEAD - 1]
        return np.asarray(np.minimum(heard / (BEAT / 2), 1) - 1, np.float32)

    def _off_roots(self) -> Floats:
        """-1 for all but the root, where a triad sounds that did not a beat before."""
        triads = triad_roots(self._sounding > 0)
        fresh = triads & ~np.pad(triads, ((BEAT, 0), (0, 0)))[:-BEAT]
        return np.asarray(fresh.any(1, keepdims=True) * (triads - 1.0), np.float32)

    @cached_property
    def _sounding(self) -> Floats:
        """(ticks, 12): how many notes of the shown parts sound, chord parts alone if there are any."""
        parts = [part for part in self._shown if part.role == "chords"] or self._shown
        rows: Ints = np.concatenate([part.between(self._start - 16 * BEAT, self._end) for part in parts])
        onsets = rows[:, TICK] - self._start - 1  # a played note may be a tick late
        ends = end_ticks(rows) - self._start
        changes = np.zeros((self._end - self._start + 1, 12), np.float32)
        for ticks, change in ((onsets, 1), (ends, -1)):
            np.add.at(changes, (ticks.clip(0, len(changes) - 1), rows[:, PITCH] % 12), change)
        return np.cumsum(changes[:-1], 0)


def _outside(classes: Iterable[int]) -> Floats:
    """0 for these pitch classes, and -1 for the others."""
    bias = np.full(12, -1, np.float32)
    bias[list(classes)] = 0
    return bias

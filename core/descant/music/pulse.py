"""Follows the pulse of a take, and says how likely the take is under it.

A beam of guesses walks through the strikes. Each guess places the latest strike on a subdivision of its beat and
follows the tempo with a small Kalman filter. As it goes, it learns which subdivisions this music uses and how loosely
it is played, and it scores by how well it foresaw each strike. Its beat may be any multiple of the one that is felt.
"""

from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles, Ints
from descant.music.strikes import Strikes

STEPS = 12  # in a beat
_PLACES = np.array([0, 2, 3, 4, 6, 8, 9, 10])
# The chance of a strike at each place, before any is heard: in eighths, in sixteenths, and in threes.
_HABITS = np.array(
    [
        [0.8, 0.001, 0.03, 0.003, 0.5, 0.006, 0.06, 0.001],
        [0.8, 0.001, 0.35, 0.003, 0.7, 0.006, 0.45, 0.001],
        [0.85, 0.02, 0.001, 0.3, 0.03, 0.55, 0.001, 0.03],
    ]
)
_HABIT_BEATS = 10  # how many beats of music those chances weigh
_JITTER = 0.022  # seconds, before any strike is heard
_JITTER_STRIKES = 12
_LAG = 0.025  # seconds by which a player may lead or trail a click
DRIFT = 0.012  # of the beat's length, over one beat
_USUAL_BPM = 104
_STIFFNESS = 0.2  # how strongly each strike pulls toward that tempo
_BEAM = 128
_NEAREST = np.arange(-3, 3)  # the places tried for each strike


class Pulse(NamedTuple):
    seconds: Doubles  # for each strike, when its step fell
    steps: Ints  # rising, with STEPS to a beat
    score: float  # about the log-likelihood of the strikes


class _Beam(NamedTuple):
    """A row for each guess."""

    place: Ints  # of the latest strike, counting every place of every beat
    habit: Ints
    struck: Doubles  # (guesses, places): strikes so far, with the habit's
    beats: Doubles  # heard so far, with the habit's
    time: Doubles
    period: Doubles
    var_time: Doubles
    covar: Doubles
    var_period: Doubles
    looseness: Doubles  # the sum of squared errors, each in units of its expected size
    score: Doubles


def track_pulse(strikes: Strikes, bpm: float | None, first: float | None = None, drift: float = DRIFT) -> Pulse:
    """`bpm` is the beat's tempo and `first` the first strike's place in its beat (0 to 1), where they are known."""
    tempos = bpm * (1 + drift * np.arange(-3, 4)) if bpm else np.geomspace(55, 180, 30)
    starts = np.arange(len(_PLACES)) if first is None else np.abs(_PLACES / STEPS - first % 1).argmin(keepdims=True)
    beam = _begin(starts, 60 / tempos)
    beam = beam._replace(time=beam.time + strikes.seconds[0], var_period=(2 * drift * beam.period) ** 2)
    return _follow(beam, strikes, drift, *((60 / bpm, 30.0) if bpm else (60 / _USUAL_BPM, _STIFFNESS)))


def follow_click(strikes: Strikes, bpm: float) -> Pulse:
    """The pulse if the take was played to a click that began at 0 seconds."""
    beam = _begin(_index_after(strikes.seconds[:1] * bpm / 60) + _NEAREST, np.array([60 / bpm]))
    due = _steps(beam.place) / STEPS * beam.period
    error, spread = strikes.seconds[0] - due, _LAG**2 + _JITTER**2
    share = _LAG**2 / spread
    score = beam.score - error**2 / spread / 2
    beam = beam._replace(time=due + share * error, var_time=share * beam.var_time, score=score)
    return _follow(beam, strikes, 0, 60 / bpm, 0)


def _begin(starts: Ints, periods: Doubles) -> _Beam:
    start, habit, tempo = np.indices((len(starts), len(_HABITS), len(periods)), np.int64).reshape(3, -1)
    index, period = starts[start], periods[tempo]
    none = np.zeros(len(index))
    struck, score = _HABITS[habit] * _HABIT_BEATS, np.log(_HABITS[habit, index % len(_PLACES)])
    return _Beam(
        index, habit, struck, none + _HABIT_BEATS, none, period, none + _JITTER**2, none, none,
        none + _JITTER_STRIKES, score,
    )  # fmt: skip


def _follow(beam: _Beam, strikes: Strikes, drift: float, usual: float, stiffness: float) -> Pulse:
    trail = [(beam.place, beam.time, beam.place)]
    for heard, seconds in enumerate(strikes.seconds[1:].tolist(), _JITTER_STRIKES):
        beam, parents = _advance(beam, seconds, heard, drift)
        beam.score[:] -= stiffness * np.log(beam.period / usual) ** 2
        trail.append((beam.place, beam.time, parents))
    path, score = [], beam.score.max()
    best = beam.score.argmax()
    for index, time, parents in reversed(trail):
        path.append((time[best], index[best]))
        best = parents[best]
    times, indices = np.array(path[::-1]).T
    return Pulse(np.maximum.accumulate(times), _steps(indices.astype(np.int64)), float(score))


def _advance(beam: _Beam, seconds: float, heard: int, drift: float) -> tuple[_Beam, Ints]:
    """The best guesses after one more strike, and the row that each came from."""
    index = beam.place[:, None]
    beats, time, period, var_time, covar, var_period, looseness, score = (column[:, None] for column in beam[3:])
    here = _steps(index) / STEPS
    new = np.maximum(_index_after(here + np.maximum(seconds - time, 0) / period) + _NEAREST, index)
    span = _steps(new) / STEPS - here

    wander = span * (drift * period) ** 2
    var_time = var_time + span * (2 * covar + span * var_period) + wander
    covar, var_period = covar + span * var_period, var_period + wander
    spread, error = var_time + _JITTER**2, seconds - time - span * period
    # Heavy tails, so that a wild note does not derail the rest.
    scale = looseness / heard
    timing = -4 * np.log1p(error**2 / (spread * scale) / 7) - 0.5 * np.log(spread * scale)
    score = score + timing + _rhythm((beam.struck / beats).clip(max=0.95), index, new)

    time, period = time + span * period + var_time / spread * error, (period + covar / spread * error).clip(0.12, 3)
    # Of guesses that agree on habit, place and tempo, only the best can win.
    kinds = (np.rint(np.log(period) * 40).astype(np.int64) * len(_PLACES) + new % len(_PLACES)) * len(_HABITS)
    ranked = np.argsort(-score.ravel(), kind="stable")
    kept = ranked[np.sort(np.unique((kinds + beam.habit[:, None]).ravel()[ranked], return_index=True)[1])[:_BEAM]]
    parents, new = kept // len(_NEAREST), new.ravel()[kept]
    struck = beam.struck[parents]
    struck[np.arange(len(kept)), new % len(_PLACES)] += new > beam.place[parents]
    settled = _JITTER**2 / spread
    columns: tuple[Doubles, ...] = (
        beats + span.clip(max=2), time, period, var_time * settled, covar * settled, var_period - covar**2 / spread,
        looseness + (error**2 / spread).clip(max=9), score,
    )  # fmt: skip
    return _Beam(new, beam.habit[parents], struck, *(column.ravel()[kept] for column in columns)), parents


def _rhythm(chances: Doubles, old: Ints, new: Ints) -> Doubles:
    """The log-probability that the places after `old` are silent until `new` is struck."""
    rows = np.arange(len(chances))[:, None]
    silences = np.log1p(-chances)
    through = np.cumsum(silences, 1)
    (old_beat, old_place), (beat, place) = np.divmod(old, len(_PLACES)), np.divmod(new, len(_PLACES))
    rest = (beat - old_beat) * through[:, -1:] + (through - silences)[rows, place] - through[rows, old_place]
    # A long rest says little about the tempo. A chord may be spread over two strikes.
    return np.where(new > old, np.log(chances)[rows, place] + np.maximum(rest, -5), -4)


def _steps(index: Ints) -> Ints:
    return np.asarray(index // len(_PLACES) * STEPS + _PLACES[index % len(_PLACES)])


def _index_after(beats: Doubles) -> Ints:
    whole, part = np.divmod(beats, 1)
    return np.asarray(whole.astype(np.int64) * len(_PLACES) + np.searchsorted(_PLACES, part * STEPS))

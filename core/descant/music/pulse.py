"""Finds the beat and the downbeat of a take that was played without a click.

A beam of guesses walks through the onsets. Each guess places the latest onset on a subdivision of its beat, and
follows the tempo with a small Kalman filter. Guesses score by how well onsets meet their predictions, and by how
usual the rhythm is that they imply.
"""

from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles, Ints

_STEPS = 12  # places in a beat
# The chance of an onset at each place, in simple and in compound time.
_SIMPLE = {0: 0.8, 3: 0.08, 4: 0.004, 6: 0.5, 8: 0.008, 9: 0.14}
_COMPOUND = {0: 0.85, 2: 0.03, 4: 0.4, 6: 0.05, 8: 0.55, 10: 0.05}
_CHORD_SECONDS = 0.05
_JITTER = 0.022  # seconds
_DRIFT = 0.012  # of the beat's length, over one beat
_USUAL_BPM = 104
_BEAM = 96


class Strikes(NamedTuple):
    """Onsets, with the notes of a chord counted once."""

    seconds: Doubles
    accents: Doubles  # standard scores: high for long, low, loud and thick
    classes: Doubles  # (strikes, 12): how long each pitch class is held


class Pulse(NamedTuple):
    seconds: Doubles  # rising
    beats: Doubles  # where each strike falls; whole numbers are beats


def strikes_of(notes: Doubles) -> Strikes:
    """`notes` has rows of onset and duration in seconds, pitch and velocity, in order of onset."""
    opens = np.diff(notes[:, 0], prepend=-np.inf) > _CHORD_SECONDS
    firsts, strike = np.flatnonzero(opens), np.cumsum(opens) - 1
    seconds = notes[firsts, 0]
    gaps = np.diff(seconds, append=seconds[-1] + 1)
    held = np.maximum(np.maximum.reduceat(notes[:, 1], firsts), gaps).clip(0.1, 2)
    thickness = np.bincount(strike)
    cues = [
        (np.log(held), 0.2, 1.0),
        (np.log(thickness), 0.2, 0.7),
        (np.maximum.reduceat(notes[:, 3], firsts), 4, 0.6),
        (-np.minimum.reduceat(notes[:, 2], firsts).clip(0, 57), 3, 0.8),
    ]
    accents = sum(weight * (cue - cue.mean()) / max(cue.std(), floor) for cue, floor, weight in cues) / np.float64(2)
    classes = np.zeros((len(seconds), 12))
    np.add.at(classes, (strike, notes[:, 2].astype(int) % 12), notes[:, 1].clip(0.1, 1))
    return Strikes(seconds, accents.clip(-2, 2), classes)


def track_pulse(strikes: Strikes, bpm: float | None, compound: bool = False, first: float | None = None) -> Pulse:
    """`bpm` is the beat's tempo and `first` the first strike's place in its beat (0 to 1), where they are known."""
    table = _COMPOUND if compound else _SIMPLE
    places, chances = np.array(list(table)), np.array(list(table.values()))
    count = len(places)
    silence = np.r_[0, np.cumsum(np.log1p(-chances))]
    strength = np.log(chances) - np.log(chances).mean()

    def beat_of(index: Ints) -> Doubles:
        return np.asarray(index // count + places[index % count] / _STEPS)

    def silence_before(index: Ints) -> Doubles:
        return np.asarray(index // count * silence[-1] + silence[index % count])

    tempos = bpm * np.geomspace(0.97, 1.03, 5) if bpm else np.geomspace(50, 190, 36)
    starts = np.arange(count) if first is None else np.abs(places / _STEPS - first % 1).argmin(keepdims=True)
    index, period = (grid.ravel() for grid in np.meshgrid(starts, 60 / tempos))
    time = np.full(len(index), strikes.seconds[0])
    score = 3 * np.log(chances[index])
    var_time, covar, var_period = np.full(len(index), _JITTER**2), 0 * period, (0.025 * period) ** 2
    usual, stiffness = (60 / bpm, 30.0) if bpm else (60 / _USUAL_BPM, 0.9)

    trail = [(index, time, index)]
    for seconds, accent in zip(strikes.seconds[1:], strikes.accents[1:], strict=True):
        here = beat_of(index)
        whole, part = np.divmod(here + np.maximum(seconds - time, 0) / period, 1)
        after = whole.astype(np.int64) * count + np.searchsorted(places, part * _STEPS)
        parent = np.repeat(np.arange(len(index)), 4)
        old, new = index[parent], np.maximum(after[:, None] + np.arange(-2, 2), index[:, None]).ravel()
        time, period, var_time, covar, var_period = (x[parent] for x in (time, period, var_time, covar, var_period))

        span = beat_of(new) - here[parent]
        wander = span * (_DRIFT * period) ** 2
        var_time += span * (2 * covar + span * var_period) + wander
        covar += span * var_period
        var_period += wander
        spread = var_time + _JITTER**2
        error = seconds - time - span * period
        # A long rest says little about the tempo, and a wild note should not derail the rest.
        rest = np.maximum(silence_before(new) - silence_before(old + 1), -5)
        rhythm = np.where(new > old, np.log(chances[new % count]) + rest + 0.3 * accent * strength[new % count], -5)
        timing = -4 * np.log1p(error**2 / spread / 7) - 0.5 * np.log(spread)
        score = score[parent] + rhythm + timing - stiffness * np.log(period / usual) ** 2

        time += span * period + var_time / spread * error
        period = (period + covar / spread * error).clip(0.12, 3)
        var_period -= covar**2 / spread
        var_time, covar = var_time * _JITTER**2 / spread, covar * _JITTER**2 / spread

        # Of guesses that agree on place and tempo, only the best can win.
        ranked = np.argsort(-score, kind="stable")
        kinds = (np.rint(np.log(period) * 40).astype(np.int64) * count + new % count)[ranked]
        kept = ranked[np.sort(np.unique(kinds, return_index=True)[1])[:_BEAM]]
        index, time, period, score = new[kept], time[kept], period[kept], score[kept]
        var_time, covar, var_period = var_time[kept], covar[kept], var_period[kept]
        trail.append((index, time, parent[kept]))

    path, best = [], 0
    for index, time, parent in reversed(trail):
        path.append((time[best], beat_of(index[best])))
        best = parent[best]
    times, beats = np.array(path[::-1]).T
    return Pulse(np.maximum.accumulate(times), beats)


def find_downbeat(strikes: Strikes, pulse: Pulse, bar_lengths: tuple[float, ...]) -> tuple[float, float]:
    """Which of `bar_lengths` (in beats, the likeliest first) fits, and the beat of the first bar line at or after 0."""
    beat = np.floor(pulse.beats).astype(np.int64)
    on_beat = pulse.beats == beat
    weight = np.zeros(beat[-1] + 1)
    np.maximum.at(weight, beat[on_beat], 1.5 + strikes.accents[on_beat])

    # Harmony changes at bar lines: compare the two beats before each beat with the two from it on.
    classes = np.zeros((len(weight) + 3, 12))
    np.add.at(classes, beat + 2, strikes.classes)
    pairs = classes[:-1] + classes[1:]
    pairs /= np.linalg.norm(pairs, axis=1, keepdims=True) + 1e-9
    weight += 1.5 * (1 - np.vecdot(pairs[:-2], pairs[2:]))
    weight = (weight - weight.mean()) / (weight.std() + 1e-9)

    def evidence(guess: tuple[float, float]) -> float:
        length, start = guess
        lines = np.arange(start, len(weight), length)
        fit = weight[lines[lines % 1 == 0].astype(int)].sum() / np.sqrt(max(len(lines), 1))
        opens_the_take = (start == pulse.beats[0]) + 0.5 * (start == np.ceil(pulse.beats[0]))
        return float(fit + opens_the_take + 1.2 * (length == bar_lengths[0]))

    return max(((length, float(start)) for length in bar_lengths for start in np.arange(length)), key=evidence)

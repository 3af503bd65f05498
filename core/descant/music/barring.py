"""Chooses the beat, the meter and the downbeat that make the most musical sense of a pulse.

Every way to lay bars over the pulse is described by the same features, such as how long, loud and low the strikes on
its downbeats are. The one with the highest weighted sum wins.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles, Ints
from descant.music.barring_weights import WEIGHTS
from descant.music.events import Meter, bar_length
from descant.music.pulse import Pulse
from descant.music.strikes import CUES, Strikes

METERS = ((4, 4), (3, 4), (6, 8))
QUARTERS = (6, 8, 9, 12, 16, 18, 24)  # the steps of a pulse that a quarter note may turn out to be
PLACES = ("downbeat", "half bar", "weak beat", "pushed eighth", "eighth", "sixteenth", "late third", "early third")
BY_PLACE = (*CUES, "silent", "first strike", "last strike")
OVERALL = ("tempo", "tempo^2", "density", "density^2", "bars repeat", "pairs repeat", "three quarters", "compound")
_RECENT_STRIKES = 400  # a long take's count may slip, and its end matters most


class Barring(NamedTuple):
    quarter: int  # in steps of the pulse
    meter: Meter
    downbeat: int  # the step of a bar line


def best_barring(strikes: Strikes, pulse: Pulse, meters: Sequence[Meter], quarters: Sequence[int]) -> Barring:
    options, features = barrings(strikes, pulse, meters, quarters)
    return options[int(np.argmax(features @ np.array(WEIGHTS)))]


def barrings(
    strikes: Strikes, pulse: Pulse, meters: Sequence[Meter], quarters: Sequence[int]
) -> tuple[list[Barring], Doubles]:
    """Every option, and a row of features for each."""
    options: list[Barring] = []
    rows = []
    for quarter, meter, bar in _bar_sizes(meters, quarters):
        options += (Barring(quarter, meter, downbeat) for downbeat in range(bar))
        overall = np.tile(_overall(strikes, pulse, quarter, meter, bar), (bar, 1))
        rows.append(np.hstack([_by_place(strikes, pulse, _places(quarter, meter, bar)), overall]))
    return options, np.concatenate(rows)


def _bar_sizes(meters: Sequence[Meter], quarters: Sequence[int]) -> Iterator[tuple[int, Meter, int]]:
    for meter in meters:
        yield from ((q, meter, int(steps)) for q in quarters if (steps := q * bar_length(meter)).is_integer())


def _is_compound(meter: Meter) -> bool:
    return meter[1] >= 8 and meter[0] % 3 == 0


def _beat_length(meter: Meter) -> float:
    return 12 / meter[1] if _is_compound(meter) else 1


def _places(quarter: int, meter: Meter, bar: int) -> Doubles:
    """For each step of a bar, 1 under the one of PLACES that it is, if any."""
    step, beat = np.arange(bar), quarter * _beat_length(meter)
    strong = bar / 2 if bar / beat % 2 == 0 else bar
    twelfth = step % beat * 12 / beat
    sixteenth = twelfth % (2 if _is_compound(meter) else 3) == 0
    tests = [
        step == 0, step == strong, twelfth == 0,
        ((step + beat / 2) % strong == 0) & (not _is_compound(meter)), (twelfth == 6) & (not _is_compound(meter)),
        sixteenth & (twelfth % 4 > 0), twelfth == 8, twelfth == 4,
    ]  # fmt: skip
    return np.asarray(np.select(tests, range(len(PLACES)), -1)[:, None] == np.arange(len(PLACES)), float)


def _by_place(strikes: Strikes, pulse: Pulse, places: Doubles) -> Doubles:
    """For each downbeat, the BY_PLACE features of each of PLACES."""
    bar, steps, cues = len(places), pulse.steps[-_RECENT_STRIKES:], strikes.cues[-_RECENT_STRIKES:]
    folded = np.zeros((bar, len(BY_PLACE)))
    np.add.at(folded[:, :-3], steps % bar, cues / math.sqrt(len(steps)))
    struck = np.bincount(np.unique(steps) % bar, minlength=bar)
    passes = (steps[-1] - np.arange(bar)) // bar - (steps[0] - 1 - np.arange(bar)) // bar
    folded[:, -3] = 1 - struck / passes.clip(1)
    folded[pulse.steps[0] % bar, -2] = len(pulse.steps) <= _RECENT_STRIKES
    folded[steps[-1] % bar, -1] = 1
    # A circular correlation, by (downbeat, place, column). Laid out in full, it would grow with the square of the bar.
    spectrum = np.fft.rfft(places, axis=0).conj()[:, :, None] * np.fft.rfft(folded, axis=0)[:, None]
    sums: Doubles = np.fft.irfft(spectrum, bar, axis=0).round(12)  # so that equal options stay equal
    sums[:, :, -3] /= places.sum(0).clip(1)
    return sums.reshape(bar, -1)


def _overall(strikes: Strikes, pulse: Pulse, quarter: int, meter: Meter, bar: int) -> list[float]:
    """The OVERALL features, which do not depend on the downbeat."""
    beats = float(np.ptp(pulse.steps)) / quarter / _beat_length(meter)
    tempo, density = math.log2(60 * beats / np.ptp(pulse.seconds) / 100), math.log2(len(pulse.steps) / beats / 2)
    recent = pulse.steps[-_RECENT_STRIKES:], strikes.cues[-_RECENT_STRIKES:, 1:]
    repeats = _repetition(*recent, bar), _repetition(*recent, 2 * bar)
    return [tempo, tempo**2, density, density**2, *repeats, bar_length(meter) == 3, _is_compound(meter)]


def _repetition(steps: Ints, cues: Doubles, lag: int) -> float:
    """How far strikes come again, with the same cues, `lag` steps later."""
    early = np.flatnonzero(steps + lag <= steps[-1])
    late = np.searchsorted(steps, steps[early] + lag)
    alike = (steps[late] == steps[early] + lag) * np.exp(-np.abs(cues[late] - cues[early]).mean(1))
    return float((alike.sum() + 1) / (len(early) + 3))

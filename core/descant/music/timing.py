"""Decides whether a clip's own grid means anything, and if not, lays the played pulse over it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles, Flags
from descant.music.barring import METERS, QUARTERS, best_barring
from descant.music.clip import DEFAULT_METER, Clip
from descant.music.events import Meter, bar_length
from descant.music.pulse import DRIFT, STEPS, Pulse, follow_click, track_pulse
from descant.music.strikes import Strikes, strike_times, strikes_of

_FEWEST_STRIKES = 8  # with fewer, any pulse would fit
_WHOLE_SONG = 200  # strikes
_SLOWEST, _FASTEST = 45, 210  # beats a minute
_LONGEST_BAR = 128  # quarters; a file that states more, such as 255/1, means that it has no bars
_RECENT_QUARTERS = 16  # the stretch whose tempo the music goes on in
_BEYOND_DOUBT = 12  # as `_grid_evidence` measures
_BINS = 96  # in a beat
# Rhythms, as the share of strikes at each place in a beat.
_RHYTHMS = (
    {0: 0.9, 1 / 2: 0.1},
    {0: 0.55, 1 / 4: 0.02, 1 / 2: 0.4, 3 / 4: 0.03},
    {0: 0.35, 1 / 4: 0.15, 1 / 2: 0.3, 3 / 4: 0.2},
    {0: 0.45, 1 / 3: 0.2, 2 / 3: 0.35},
    {0: 0.6, 0.6: 0.4},
    {0: 0.6, 2 / 3: 0.4},
    {0: 0.35, 0.31: 0.15, 1 / 2: 0.3, 0.81: 0.2},
    {sixth / 6: 1 / 6 for sixth in range(6)},
    {eighth / 8: 1 / 8 for eighth in range(8)},
)
_LOOSENESS = np.array([0, 0.01, 0.02, 0.035, 0.05])  # seconds
_LAGS = np.linspace(-0.05, 0.05, 11)  # seconds


@dataclass(frozen=True)
class Hints:
    """What the musician says about a clip's time. Each overrides the file and the estimate."""

    bpm: float | None = None
    meter: Meter | None = None
    pickup: float | None = None  # quarter notes from the first note to the first bar line


class FreeTime(NamedTuple):
    """A map between the clip's beats and the quarter notes that were felt."""

    beats: Doubles
    quarters: Doubles  # 0 is a downbeat
    bpm: float
    meter: Meter


def free_time(clip: Clip, notes: Doubles, hits: Flags, hints: Hints) -> FreeTime | None:
    """None if the clip's grid holds. `notes` is a table of all its notes, in order, and `hits` marks the drums."""
    if not len(notes):
        return None
    clock = float(np.median(clip.bpm_at(notes[:, 0])))
    beats = strike_times(notes[:, 0] * 60 / clock) * clock / 60
    unmetered = list(clip.meters.values()) == [(1, 4)]  # as transcribers mark an unknown meter
    barless = (unmetered and not hints.meter) or (len(beats) >= _WHOLE_SONG and _is_displaced(notes[:, 0]))
    retimed = bool(hints.bpm and clip.tempos and abs(hints.bpm / clock - 1) > 0.002)
    evidence = _grid_evidence(beats, clock, _LAGS * clock / 60)
    if len(beats) < (4 if retimed else _FEWEST_STRIKES) or (evidence > _BEYOND_DOUBT and not (barless or retimed)):
        return None

    strikes = strikes_of(notes * [60 / clock, 60 / clock, 1, 1], hits)
    steady = not retimed and _grid_evidence(beats, clock, np.arange(0, 1, 1 / 24)) > _BEYOND_DOUBT  # at some lag
    bpm = clock if steady else hints.bpm or (clock if barless else None)
    first = -hints.pickup if bpm and hints.pickup is not None else None
    pulse = track_pulse(strikes, bpm, first, DRIFT / 4 if steady else DRIFT)
    if not np.ptp(pulse.steps) * np.ptp(pulse.seconds):
        return None
    # A pulse that may wander fits anything a little better, and a false alarm does more harm than a miss.
    margin = 3 if retimed else 9 + 1.5 * math.sqrt(len(beats)) + 2 * evidence
    if not barless and any(follow_click(strikes, click).score > pulse.score - margin for click in (clock, 2 * clock)):
        return None

    stated = [DEFAULT_METER, *clip.meters.values()][-1]
    says_nothing = unmetered or stated == DEFAULT_METER or bar_length(stated) > _LONGEST_BAR
    meter = hints.meter or (None if says_nothing else stated)
    return _barred(strikes, pulse, clock, meter, hints.pickup, pulse_is_quarters=bool(bpm))


def _barred(
    strikes: Strikes, pulse: Pulse, clock: float, meter: Meter | None, pickup: float | None, pulse_is_quarters: bool
) -> FreeTime:
    steps_a_minute = float(60 * np.ptp(pulse.steps) / np.ptp(pulse.seconds))
    countable = [quarter for quarter in QUARTERS if _SLOWEST <= steps_a_minute / quarter <= _FASTEST]
    sizes = [STEPS] if pulse_is_quarters else countable or QUARTERS
    quarter, meter, downbeat = best_barring(strikes, pulse, [meter] if meter else METERS, sizes)
    if pickup is not None:
        downbeat = int(pulse.steps[0]) + round(pickup * quarter)
    seconds, quarters = _knots(pulse.seconds, (pulse.steps - downbeat) / quarter)
    return FreeTime(seconds * clock / 60, quarters, steps_a_minute / quarter, meter)


def _is_displaced(beats: Doubles) -> bool:
    """Whether a song is quantised to a grid that lies off the file's, as when lined up with a recording."""
    lock = np.exp(8j * np.pi * beats).mean()
    offset = np.angle(lock) / (8 * np.pi)  # from the file's sixteenths
    if abs(lock) < 0.7 or abs(offset) < 0.015:
        return False
    by_sixteenth = np.bincount(np.rint((beats - offset) * 4).astype(np.intp) % 4)
    return bool(abs(offset) > 0.1 or by_sixteenth.max() > 1.5 * by_sixteenth[0])


def _grid_evidence(beats: Doubles, bpm: float, lags: Doubles) -> float:
    """The log of how much likelier strikes are if they follow the beat, at one of `lags`, than if they ignore it."""
    harmonics = np.arange(_BINS // 2 + 1)
    rhythms = [np.exp(-2j * np.pi * np.outer(harmonics, list(shares))) @ list(shares.values()) for shares in _RHYTHMS]
    blurs = np.exp(-2 * (np.pi * np.outer(_LOOSENESS * bpm / 60 + 1 / _BINS, harmonics)) ** 2)
    densities = np.fft.irfft(np.array(rhythms)[:, None] * blurs).reshape(-1, _BINS) * _BINS
    counts = [np.bincount(np.rint((beats - lag) * _BINS).astype(np.intp) % _BINS, minlength=_BINS) for lag in lags]
    scores = np.array(counts) @ np.log(0.9 * densities + 0.1).T
    return float(np.logaddexp.reduce(scores, None) - np.log(scores.size))


def _knots(seconds: Doubles, quarters: Doubles) -> tuple[Doubles, Doubles]:
    """Both made to rise strictly, and carried far past both ends of the take."""
    quarters, firsts = np.unique(quarters, return_index=True)
    seconds = seconds[firsts] + 1e-7 * np.arange(len(firsts))
    recent = slice(min(int(np.searchsorted(quarters, quarters[-1] - _RECENT_QUARTERS)), len(quarters) - 2), None)
    period, far = np.polyfit(quarters[recent], seconds[recent], 1)[0], 1e6
    return (
        np.r_[seconds[0] - far * period, seconds, seconds[-1] + far * period],
        np.r_[quarters[0] - far, quarters, quarters[-1] + far],
    )

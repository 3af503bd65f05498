"""Decides whether a clip's own grid means anything, and if not, lays the played pulse over it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles
from descant.music.clip import DEFAULT_METER, Clip
from descant.music.events import Meter
from descant.music.pulse import Pulse, find_downbeat, strikes_of, track_pulse

_FEWEST_STRIKES = 8  # with fewer, any pulse would fit
_RECENT_BEATS = 16  # the stretch whose tempo the music goes on in


@dataclass(frozen=True)
class Hints:
    """What the musician says about a clip's time. Each overrides the file and the estimate."""

    bpm: float | None = None
    meter: Meter | None = None
    pickup: float | None = None  # quarter notes from the first note to the first bar line


class FreeTime(NamedTuple):
    """A map between the clip's beats and the quarter notes that were felt."""

    beats: Doubles
    quarters: Doubles  # 0 is the first downbeat
    bpm: float
    meter: Meter


def free_time(clip: Clip, notes: Doubles, hints: Hints) -> FreeTime | None:
    """None if the clip's grid holds. `notes` is a table of all its notes, in order."""
    if not len(notes):
        return None
    clock = float(np.median(clip.bpm_at(notes[:, 0])))
    strikes = strikes_of(notes * [60 / clock, 60 / clock, 1, 1])
    onsets, count = notes[:, 0], len(strikes.seconds)
    stated = list(clip.meters.values())[-1] if clip.meters else DEFAULT_METER
    barless = stated == (1, 4) and len(clip.meters) == 1 and not hints.meter

    fit = max(_lock(onsets, 1), _lock(onsets, 2))
    fine_fit = max(_lock(onsets, division) for division in (3, 4, 6, 8))
    chance = max(0.35, 1.6 / np.sqrt(count))
    quantised = np.mean(np.abs(onsets * 12 - np.rint(onsets * 12)) < 0.05) >= max(0.45, chance)
    holds = quantised or fit > chance or (fine_fit > chance and count > 200) or count < _FEWEST_STRIKES
    if hints.bpm and abs(hints.bpm / clock - 1) > 0.002 and clip.tempos and count > 1:
        felt = (onsets - onsets[0]) * hints.bpm / clock
        holds = holds and max(_lock(felt, 1), _lock(felt, 2)) < max(fit + 0.2, 0.6)
    if count < 2 or (holds and not barless):
        return None

    meter = hints.meter or (None if barless or stated == DEFAULT_METER else stated)
    beat = 1.5 if meter and meter[1] == 8 and meter[0] % 3 == 0 else 1  # in quarters
    only_shifted = max(abs(np.exp(2j * np.pi * division * onsets).mean()) for division in (1, 2)) > max(0.5, chance)
    bpm = hints.bpm or (clock if only_shifted or barless else None)
    first = None if hints.pickup is None else -hints.pickup / beat
    pulse = track_pulse(strikes, bpm and bpm / beat, beat > 1, first)
    if not np.ptp(pulse.beats) * np.ptp(pulse.seconds):
        return None
    felt_bpm = float(60 * beat * np.ptp(pulse.beats) / np.ptp(pulse.seconds))
    if not (hints.bpm or barless):
        same_tempo = abs((np.log2(felt_bpm / clock) + 0.5) % 1 - 0.5) < 0.02
        if same_tempo and _lock(pulse.seconds[pulse.beats % 1 == 0] * clock / 60, 2) > 0:
            return None  # played loosely, but to the file's click
        if fine_fit > chance and (same_tempo or np.mean(pulse.beats * 2 % 1 == 0) < 0.85):
            return None  # a busy rhythm on the file's grid, which the estimate makes no simpler

    length, downbeat = find_downbeat(strikes, pulse, (4 * meter[0] / meter[1] / beat,) if meter else (4, 3))
    if hints.pickup is not None:
        downbeat = round(pulse.beats[0] + hints.pickup / beat)
    seconds, beats = _knots(pulse)
    return FreeTime(seconds * clock / 60, (beats - downbeat) * beat, felt_bpm, meter or (int(length), 4))


def _lock(onsets: Doubles, division: int) -> float:
    """1 if every onset is on this division of the beat, about 0 if they ignore it."""
    return float(np.cos(2 * np.pi * division * onsets).sum() / max(len(onsets), 1))


def _knots(pulse: Pulse) -> tuple[Doubles, Doubles]:
    """Strictly rising seconds and beats, carried far past both ends of the take."""
    beats, firsts = np.unique(pulse.beats, return_index=True)
    seconds = pulse.seconds[firsts] + 1e-4 * np.arange(len(firsts))
    recent = slice(min(int(np.searchsorted(beats, beats[-1] - _RECENT_BEATS)), len(beats) - 2), None)
    period, far = np.polyfit(beats[recent], seconds[recent], 1)[0], 1e6
    return (
        np.r_[seconds[0] - far * period, seconds, seconds[-1] + far * period],
        np.r_[beats[0] - far, beats, beats[-1] + far],
    )

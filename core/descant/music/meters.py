"""From a file's meter events to bar lines. `Changes` maps the quarter where each meter begins to that meter."""

import math

import numpy as np

from descant import limits
from descant.arrays import Doubles, Ints
from descant.music.clip import DEFAULT_METER, Clip
from descant.music.events import Event, Meter, bar_length, meter_event

Changes = dict[float, Meter]

_SPARE_BARS = limits.NEW_BARS + 8


def stated_meters(clip: Clip) -> Changes:
    """The file's meter changes, with a short first bar stretched backward to a whole one."""
    changes = {0.0: DEFAULT_METER} | {tidied(beat): meter for beat, meter in clip.meters.items()}
    (_, first), *later = changes.items()
    if not later or later[0][0] > bar_length(first) or later[0][0] >= bar_length(later[0][1]):
        return changes
    (downbeat, meter), *rest = later
    alternates = rest and rest[0] == (downbeat + bar_length(meter), first)
    if downbeat == bar_length(first) >= 3 and (first == DEFAULT_METER or alternates):
        return changes  # a whole bar, before a longer one
    return {downbeat - bar_length(meter): meter} | dict(rest)


def tidied(beat: float) -> float:
    """Onto the nearest sixteenth, if it is only a few ticks off."""
    sixteenth = round(beat * 4) / 4
    return sixteenth if abs(beat - sixteenth) < 0.06 else round(beat * 48) / 48


def with_whole_last_bar(changes: Changes, end: float) -> tuple[Changes, tuple[Event, ...]]:
    """Makes up a last bar that is short by just the pickup, as in hymns and dances.

    Also returns the meter events that the file then needs if it is to go on.
    """
    if len(changes) < 2 or (origin := min(changes)) >= 0:
        return changes, ()
    *earlier, (start, short) = changes.items()
    meter = earlier[-1][1]
    length, whole = bar_length(short), bar_length(meter)
    if length != -origin or whole != bar_length(changes[origin]) or not start < end <= start + length:
        return changes, ()
    unit = max(short[1], meter[1])
    rest = round((whole - length) * unit / 4), unit
    return dict(earlier), (meter_event(start + length, rest), meter_event(start + whole, meter))


def bar_lines(changes: Changes, end: float) -> tuple[Doubles, Ints]:
    """Bar lines and each bar's meter, to well past `end`. A change in mid-bar starts a new bar."""
    lines, meters, spare = [], [], _SPARE_BARS
    for (start, meter), stop in zip(changes.items(), [*list(changes)[1:], math.inf], strict=True):
        length = bar_length(meter)
        inside = max(math.ceil((min(end, stop) - start) / length), 0)
        count = math.ceil(min((stop - start) / length - 1e-6, inside + spare))
        spare -= max(count - inside, 0)
        lines.append(start + length * np.arange(count))
        meters.append(np.broadcast_to(meter, (max(count, 0), 2)))
        if not spare:
            break
    return np.concatenate(lines), np.concatenate(meters)

"""Turns a part's habits and the musician's controls into the rules that the decoding loop follows."""

import math

import numpy as np

from descant.arrays import Floats
from descant.errors import DescantError
from descant.model.fields import (
    BEAT,
    DRUM_PITCHES,
    DURATIONS,
    PartFields,
    density_field,
    feel_field,
    polyphony_field,
    register_field,
)
from descant.moods import MOODS
from descant.music.keys import pitch_name
from descant.music.parts import find_part
from descant.values import DENSITY_FACTORS, LENGTHS
from descant.writing.habits import Habits, assumed, measured
from descant.writing.job import Job
from descant.writing.plan import FORBID, Pace, Voice
from descant.writing.view import PITCH, TICK, Part, end_ticks

_FOUR_BEATS = 4 * BEAT
_PITCHES = np.arange(128)
_KIT = (35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 53, 54, 55, 57, 59)
_REGISTER_SHIFTS = {"low": -10, "mid": 0, "high": 10}
_REPEATS = {"melody": 4}
_PATIENCE = 3


def voice_for(job: Job, part: Part, led: bool) -> Voice:
    """`led` says that the harmony is given, by a chart or by other parts."""
    options, role, drums = job.options, part.role, part.role == "drums"
    new = job.added.get(part.tracks[0])
    habits = measured(job, part) if len(part.rows) else assumed(job, new or find_part(role))
    mood = MOODS[options.mood] if options.mood and not job.drafter else None
    lead = role in ("melody", "chords")

    length = job.setting(options.length, part, not drums) or (mood and lead and mood.length)
    length = LENGTHS[length] if isinstance(length, str) else length
    register = job.setting(options.register, part, not drums) or (mood and lead and mood.register) or "mid"
    density = job.setting(options.density, part) or (mood and mood.density)
    one_voice = role in ("melody", "bass") and habits.thickness < 1.1
    limit = job.setting(options.polyphony, part, not (drums or one_voice)) or (1 if one_voice else None)
    stack = limit or habits.stack + (not new)

    if isinstance(density, str):
        pace = _pace(habits.density * DENSITY_FACTORS[density], 1.3)
    elif density:
        pace = _pace(density * _FOUR_BEATS * (job.last - job.first) / _ticks(job), 1.06)
    else:
        pace = _free_pace(job, habits, length)
    asked_density = _FOUR_BEATS / math.sqrt(pace.shortest * pace.longest) if density else None

    pitches, centre = _pitches(job, part, habits, register)
    thickness = min(habits.thickness, stack) if not limit or one_voice else max(stack * 0.8, 1)
    fields = PartFields(
        part.instrument,
        density_field(asked_density or min(habits.density, _FOUR_BEATS / pace.shortest)),
        polyphony_field(thickness),
        0 if drums else register_field(centre),
        feel_field(True, True) if job.task == "humanize" else feel_field(habits.dynamic, habits.loose > 0.25),
    )
    swing, sings = job.ruler.swing, role == "melody" and stack == 1
    return Voice(
        fields,
        drums,
        pitches,
        top=int(np.flatnonzero(pitches == 0)[-1]),
        stack=stack,
        pace=pace,
        at_once=limit or (stack + 1 if new and not drums else 128),
        grid=job.setting(options.grid, part) or (round(swing[0] * BEAT / 2) if swing and new else 1),
        durations=(-1.5 * np.log2(DURATIONS / length) ** 2).astype(np.float32) if length else None,
        softest=habits.softest,
        loose=job.task == "humanize" or (habits.loose > 0.1 and not options.grid),
        rest=0 if job.drafter else min(habits.rest, 1) if options.tracks or density else habits.rest,
        enters=bool(new or options.tracks) or job.task == "fill",
        backs=bool(new) and role != "melody",
        settles=job.task in ("continue", "generate") and not density and habits.rest < math.inf,
        repeats=_REPEATS.get(role, 6),
        patience=math.inf if drums or led else max(_PATIENCE, habits.standing + 2),
        sings=sings,
        line=_line(job, part) if sings else (),
        held=() if drums else _held(job, part),
    )


def _ticks(job: Job) -> int:
    return int(job.ruler.lines[job.last] - job.ruler.lines[job.first])


def _pace(density: float, tolerance: float) -> Pace:
    gap = _FOUR_BEATS / density
    return Pace(gap / tolerance, gap * tolerance, _FOUR_BEATS / 3 + gap / 2)


def _free_pace(job: Job, habits: Habits, length: float | None) -> Pace:
    """Wide enough to leave the model alone, unless it floods or crowds notes that were asked to be long."""
    shortest = _FOUR_BEATS / max(1.5 * habits.busiest, 6)
    return Pace(max(shortest, 0.7 * BEAT * (length or 0)), math.inf, _FOUR_BEATS / (2 if length else 1))


def _pitches(job: Job, part: Part, habits: Habits, register: tuple[int, int] | str) -> tuple[Floats, float]:
    """The mask of the pitches that a part may play, and where its middle should be."""
    low, high, centre = habits.low, habits.high, habits.centre
    if not isinstance(register, str):
        low, high = register
        centre = min(max(centre, low + (high - low) / 3), high - (high - low) / 3)
    elif shift := _REGISTER_SHIFTS[register]:
        # An instrument's range is fixed, so a new part keeps to one end of it.
        reach = 0 if part.tracks[0] in job.added else shift // 2
        centre += shift
        low, high = (max(low + shift, low), high + reach) if shift > 0 else (low + reach, high + shift)
        low, high = max(low, 0), max(min(high, 127), low + 11)

    allowed = (low <= _PITCHES) & (high >= _PITCHES)
    if part.role == "drums":
        pads = np.isin(_PITCHES, part.rows[:, PITCH] if len(part.rows) else _KIT) & np.isin(_PITCHES, DRUM_PITCHES)
        allowed = pads if isinstance(register, str) else pads & allowed
    elif job.options.strict and job.key:
        allowed &= np.isin(_PITCHES % 12, list(job.key.classes))
    if not allowed.any():
        label = job.clip.tracks[part.tracks[0]].label
        raise DescantError(f"{label} has no note that it may play from {pitch_name(low)} to {pitch_name(high)}")
    return np.where(allowed, 0, FORBID).astype(np.float32), centre


def _line(job: Job, part: Part) -> list[tuple[int, int]]:
    lines = job.ruler.lines
    rows = part.between(lines[max(job.first - 32, 0)], lines[job.first])
    positions = rows[:, TICK] - lines[np.searchsorted(lines, rows[:, TICK], "right") - 1]
    return list(zip(positions.tolist(), rows[:, PITCH].tolist(), strict=True))


def _held(job: Job, part: Part) -> list[tuple[int, int]]:
    start = int(job.ruler.lines[job.first])
    rows = part.between(start - 16 * BEAT, start)
    ends = end_ticks(rows)
    return list(zip(ends[ends > start].tolist(), rows[ends > start, PITCH].tolist(), strict=True))

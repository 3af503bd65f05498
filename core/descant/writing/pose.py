"""Lays a job out as the model was trained to see it: what is played first, what is shown ahead, what is drawn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from descant.model.fields import BEAT, CHART, SLOTS, BarFields, GridNote, PartFields
from descant.model.stream import Bar
from descant.model.weights import WINDOW
from descant.music.grid import EARLY
from descant.writing.harmony import Harmony, chart_notes, chart_spans, model_key
from descant.writing.job import Job
from descant.writing.plan import Plan, Voice
from descant.writing.take import HORIZON
from descant.writing.view import TICK, Part, is_effect, notes_by_bar, view_parts
from descant.writing.voices import voice_for

_LOOKAHEAD_BARS, _LOOKAHEAD_NOTES = 4, 400
_LOOP_BARS, _LONGEST_LOOP = 2, 32


def pose(job: Job, rng: np.random.Generator, window: int = WINDOW) -> tuple[Plan, Sequence[Part]]:
    """The plan, and the part in each of its written slots."""
    ruler, options = job.ruler, job.options
    start, end = ruler.lines[[job.first, job.last]].tolist()
    written = view_parts(job.clip, ruler, job.tracks)
    shown = _shown_parts(job, SLOTS - len(written) - bool(options.chords))
    parts = [*written, *shown]

    before = ruler.bars(_context_start(job, parts, window), job.first)
    inside = ruler.bars(job.first, job.last)
    lookahead = _lookahead(job, shown, written, len(inside))
    after = ruler.bars(job.last, job.last + lookahead)[:lookahead]
    first, last = len(before), len(before) + len(inside)
    frames = [*before, *_marked(job, inside), *after]
    lines = [*(tick for tick, _ in frames), frames[-1][0] + frames[-1][1].ticks]

    played = notes_by_bar([(slot, part.between(lines[0], start)) for slot, part in enumerate(written)], lines)
    # Written parts are heard after their gap too; a loop's future is its own opening.
    given = [(slot, part.between(end, lines[-1])) for slot, part in enumerate(written)]
    given += [(slot, part.between(lines[0], lines[-1])) for slot, part in enumerate(shown, len(written))]
    # A short clip is most likely a loop; shown silence after it, the new parts would wind down.
    if options.loop or (job.task == "accompany" and job.last <= _LONGEST_LOOP):
        opening = int(ruler.lines[_first_full_bar(job, parts)])
        shift = [end - opening, 0, 0, 0, 0, 0, 0]
        given += [
            (slot, part.between(opening, min(opening + lines[-1] - end, end)) + shift)
            for slot, part in enumerate(parts)
        ]
    given_notes = notes_by_bar(given, lines)

    spans = chart_spans(job, job.last + lookahead * options.loop)
    if spans:
        _add(given_notes, chart_notes(spans, lines, len(parts)))
    harmony = Harmony(job, parts, shown, spans)
    led = bool(spans) or any(part.role != "drums" and len(part.between(start, end)) for part in shown)
    voices = [
        replace(voice_for(job, part, led), harmony=harmony.bias(part), sustain=harmony.sustain(part))
        for part in written
    ]
    if job.task in ("continue", "generate"):
        leader = voices[_leader(job, written, voices)]
        leader.enters = leader.leads = True
    for note in reversed(given_notes[last] if after and not job.drafter else ()):
        if note.slot < len(voices):
            voices[note.slot].goal = note.pitch
    fields = [*(voice.fields for voice in voices), *(PartFields(part.instrument) for part in shown)]
    fields.append(PartFields(1 + CHART))
    bars = [
        Bar(tick, bar, fields, notes, ahead)
        for (tick, bar), notes, ahead in zip(frames, played, given_notes, strict=True)
    ]

    strikes = {}
    for slot, part in enumerate(written if job.drafter else ()):
        assert job.drafter
        for index, cell in enumerate(job.drafter(slot, part, bars[first:last], rng), first):
            if cell is not None:
                strikes[index, slot] = cell
    closing = int(ruler.lines[job.last - 1]) if options.ending else end - 1
    opening = min(_opening(job, shown), closing)
    echoes = options.loop and job.task == "generate" and lookahead > 0
    plan = Plan(bars, first, last, lookahead, voices, start, end, opening, closing, strikes, options.ending, echoes)
    return plan, written


def _leader(job: Job, parts: Sequence[Part], voices: Sequence[Voice]) -> int:
    """The slot that carries the music on: the steadiest, and of those the one that played last."""

    def claim(slot: int) -> tuple[float, int]:
        before = parts[slot].between(0, job.ruler.lines[job.first])
        return -voices[slot].rest, int(before[-1, TICK]) if len(before) else 0

    return max(range(len(parts)), key=claim)


def _shown_parts(job: Job, room: int) -> list[Part]:
    """The other tracks that matter most around the written bars."""
    others = [i for i, track in enumerate(job.clip.tracks) if i not in job.tracks and not is_effect(track)]
    near = job.ruler.lines[[max(job.first - 8, 0), job.last + _LOOKAHEAD_BARS]].tolist()
    counts = {part: len(part.between(*near)) for part in view_parts(job.clip, job.ruler, others)}
    return sorted((part for part in counts if counts[part]), key=lambda part: -counts[part])[:room]


def _context_start(job: Job, parts: Sequence[Part], window: int) -> int:
    """The earliest bar that the model's window would still hold when writing begins."""
    earliest = max(job.first - HORIZON, 0)
    lines = job.ruler.lines[earliest : job.first + 1]
    notes_before = sum((np.searchsorted(part.rows[:, TICK], lines) for part in parts), 0 * lines)
    steps_from = notes_before[-1] - notes_before + np.arange(len(lines))[::-1]
    fitting = min(int(np.argmax(steps_from <= window)), max(len(lines) - 2, 0))
    silent = int(np.searchsorted(notes_before, notes_before[fitting], "right")) - 1
    return earliest + silent


def _lookahead(job: Job, shown: Sequence[Part], written: Sequence[Part], bars: int) -> int:
    if job.options.loop:
        return min(_LOOP_BARS, bars - (job.task == "generate"))
    first, last = max(job.first - 4, 0), min(job.last + 4, job.ruler.grid.bars)
    near = job.ruler.lines[[first, max(first, last)]].tolist()
    notes = sum(len(part.between(*near)) for part in (*shown, *(written if job.task == "fill" else ())))
    return min(_LOOKAHEAD_BARS, max(_LOOKAHEAD_NOTES * (last - first) // notes, 1)) if notes else _LOOKAHEAD_BARS


def _marked(job: Job, bars: list[tuple[int, BarFields]]) -> list[tuple[int, BarFields]]:
    """With the key, and the countdown to an ending."""
    key = model_key(job.key) if job.key else 0
    left = [count * (count <= 8 and job.options.ending) for count in range(len(bars), 0, -1)]
    return [(tick, bar._replace(key=key, ending=count)) for (tick, bar), count in zip(bars, left, strict=True)]


def _first_full_bar(job: Job, parts: Sequence[Part]) -> int:
    """The bar in which the music really begins: one whose first note comes in its second half is a pickup."""
    lines = job.ruler.lines
    first_note = min((int(part.rows[0, TICK]) for part in parts if len(part.rows)), default=0)
    bar = int(np.searchsorted(lines, first_note + EARLY * BEAT, "right")) - 1
    pickup = first_note >= (lines[bar] + lines[bar + 1]) / 2 or bar < job.ruler.grid.first_full_bar
    return bar + int(pickup and bar + 1 < job.ruler.grid.bars)


def _opening(job: Job, shown: Sequence[Part]) -> int:
    """The first tick that may be written: not before the clip does, and for a new part, not before the music."""
    bar = _first_full_bar(job, shown) if job.task == "accompany" else job.first
    return max(int(job.ruler.lines[bar]), int(np.ceil(job.ruler.ticks(0.0) - 0.5)))


def _add(bars: list[list[GridNote]], more: Sequence[Sequence[GridNote]]) -> None:
    for notes, extra in zip(bars, more, strict=True):
        notes += extra
        notes.sort()

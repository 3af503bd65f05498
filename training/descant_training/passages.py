"""A training example: a stretch of a song, posed as continuing, accompanying, filling or playing live."""

import numpy as np
from numpy.random import Generator

from descant.arrays import Flags
from descant.model.fields import CHART, SLOTS, STILL_HELD, GridNote, PartFields
from descant.model.stream import Bar, Encoded, encode
from descant.writing.harmony import chart_notes
from descant.writing.view import notes_by_bar
from descant_exporters.shard import Song
from descant_training.augmentation import SHIFTS, Sketch, draw_sketch, pick
from descant_training.charts import fitted_chart

_ACCOMPANY, _FILL = 0.35, 0.25  # shares of the passages; the rest are continued
_LOOKAHEADS = {0: 0.1, 1: 0.15, 2: 0.25, 4: 0.3, 8: 0.2}  # bars, and their chances
_MOST_NOTES_AHEAD = 400
_GAPS = {1: 0.2, 2: 0.35, 4: 0.35, 8: 0.1}


def draw_passage(song: Song, rng: Generator, shifts: range = SHIFTS) -> Encoded | None:
    """None if the stretch that was drawn is silent. `shifts` are the transpositions to draw from."""
    sketch = draw_sketch(song, rng, shifts)
    if sketch is None:
        return None
    count, length = len(sketch.parts), len(sketch.bars)
    slots = rng.permutation(SLOTS if rng.random() < 0.1 else count)[:count].tolist()
    given = np.zeros((SLOTS, length), bool)
    given[slots] = _given_cells(count, length, rng)
    cued = rng.random(given.shape) < rng.choice([0, 0, 0.3, 1, 1])

    notes = notes_by_bar(list(zip(slots, sketch.parts, strict=True)), sketch.lines.tolist())
    if not given.any() and rng.random() < 0.2:
        live = {slot for slot in slots if rng.random() < 0.5}
        notes = [_played_live(bar, live, rng) for bar in notes]
    controls = dict(zip(slots, sketch.controls, strict=True))
    if len(sketch.harmony) >= 6 * length and (spare := max(slots) + 1) < SLOTS and rng.random() < 0.15:
        given[spare], controls[spare] = True, [PartFields(1 + CHART)] * length
        chart = chart_notes(fitted_chart(sketch.harmony, sketch.lines), sketch.lines.tolist(), spare)
        for bar, chords in zip(notes, chart, strict=True):
            bar += chords

    lookahead = min(pick(_LOOKAHEADS, rng), max(_MOST_NOTES_AHEAD * length // sum(map(len, notes)), 1))
    return encode(_bars(sketch, notes, controls, given, cued), lookahead)


def _given_cells(parts: int, length: int, rng: Generator) -> Flags:
    """By part and bar, what is shown and not asked for. The parts come roughly in order of prominence."""
    given, task = np.zeros((parts, length), bool), rng.random()
    if task < _ACCOMPANY and parts > 1:
        order = rng.permutation(parts) if rng.random() < 0.6 else np.arange(parts)
        entry = rng.integers(max(length // 2, 1)) if rng.random() < 0.25 else 0
        given[order[: rng.integers(1, parts)], entry:] = True
    elif task > 1 - _FILL:
        runs = rng.choice(list(_GAPS), length, p=list(_GAPS.values()))
        in_gap = np.searchsorted(np.cumsum(runs), np.arange(length), "right") % 2 == rng.integers(2)
        with_gaps = rng.permutation(parts) < rng.integers(1, parts + 1)
        given = ~np.outer(with_gaps, in_gap)
        if rng.random() < 0.3:  # the bars before a gap may also come as ordinary steps
            given[:, : runs[0]] = False
    return given


def _played_live(notes: list[GridNote], slots: set[int], rng: Generator) -> list[GridNote]:
    """The notes of these slots have no duration yet, and those of a chord come in any order."""
    played = [note._replace(duration=STILL_HELD) if note.slot in slots else note for note in notes]
    return sorted(played, key=lambda note: (note.tick, note.slot, rng.random() if note.slot in slots else note.pitch))


def _bars(
    sketch: Sketch, notes: list[list[GridNote]], controls: dict[int, list[PartFields]], given: Flags, cued: Flags
) -> list[Bar]:
    bars, no_part = [], PartFields()
    for index, (start, frame, inside) in enumerate(zip(sketch.lines.tolist(), sketch.bars, notes, strict=False)):
        shown, announced = (frozenset(np.flatnonzero(flags[:, index]).tolist()) for flags in (given, cued))
        parts = [controls[slot][index] if slot in controls else no_part for slot in range(max(controls) + 1)]
        asked = [note for note in inside if note.slot not in shown]
        ahead = sorted(note for note in inside if note.slot in shown)
        bars.append(Bar(start, frame, parts, asked, ahead, shown, announced))
    return bars

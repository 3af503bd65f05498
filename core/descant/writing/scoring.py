"""Scores finished music: the model's surprise at it, and its statistics."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from descant.arrays import Doubles
from descant.errors import DescantError
from descant.model.fields import DRAWN_FIELDS, SLOTS, PartFields
from descant.model.kinds import MELODY_RNN
from descant.model.lookback import HOLD, Line
from descant.model.network import Network, load_network
from descant.model.stream import Bar, encode
from descant.model.surprise import melody_surprise, surprise
from descant.music import statistics
from descant.music.clip import Clip
from descant.music.editing import with_roles
from descant.music.grid import Grid
from descant.music.summary import pitched_notes
from descant.options import Options
from descant.writing.ruler import Ruler
from descant.writing.take import HORIZON
from descant.writing.view import is_effect, notes_by_bar, view_parts


def scoring(clips: Iterable[Clip], options: Options) -> Generator[float, None, dict[str, Any]]:
    """Yields the share of the current clip that is done, and returns the scores."""
    network = load_network(options.model, options.style)
    sings = network.weights.kind == MELODY_RNN
    fields = ("pitch", "rhythm") if sings else tuple(DRAWN_FIELDS)
    nats, notes, figures = np.zeros(len(fields)), 0, list[tuple[str, float, int]]()
    for clip in clips:
        clip = with_roles(clip, options.role or {})
        ruler = Ruler(Grid(clip, options.hints), straighten=sings)
        passages = list(_melodies(clip, ruler) if sings else _passages(clip, ruler, _heard(clip)))
        for done, bars in enumerate(passages, 1):
            spent, count = (_melody_nats if sings else _nats)(network, bars)
            nats, notes = nats + spent, notes + count
            yield done / len(passages)
        figures += _statistics(clip, ruler.grid)
    if not notes:
        raise DescantError(
            f"{MELODY_RNN} scores melodies, and no track has that role" if sings else "there are no notes to score"
        )
    per_note = dict(zip(fields, (nats / notes).tolist(), strict=True))
    return {
        "notes": notes,
        "nats_per_note": per_note | {"total": sum(per_note.values())},
        "statistics": {name: _weighted_mean([(v, w) for n, v, w in figures if n == name]) for name in _STATISTICS},
    }


def _nats(network: Network, bars: list[Bar]) -> tuple[Doubles, int]:
    return surprise(network, encode(bars)), sum(len(bar.notes) for bar in bars)


def _melody_nats(network: Network, bars: list[Bar]) -> tuple[Doubles, int]:
    line = Line().encode(bars)
    return melody_surprise(network, line), sum(event < HOLD for (event,) in line.drawn)


def _heard(clip: Clip) -> Sequence[int]:
    return [index for index, track in enumerate(clip.tracks) if not is_effect(track)] or range(len(clip.tracks))


def _melodies(clip: Clip, ruler: Ruler) -> Iterator[list[Bar]]:
    """Each on its own, without the silence around it."""
    for index in _heard(clip):
        for bars in _passages(clip, ruler, [index]) if clip.tracks[index].role == "melody" else ():
            sounding = np.flatnonzero([bool(bar.notes) for bar in bars])
            yield bars[sounding[0] : sounding[-1] + 1]


def _passages(clip: Clip, ruler: Ruler, heard: Sequence[int]) -> Iterator[list[Bar]]:
    """In stretches no longer than those the model was trained on, and with no more parts than it has slots."""
    parts = view_parts(clip, ruler, heard)
    for first, last in pairwise([*range(0, ruler.grid.bars, HORIZON), ruler.grid.bars]):
        frames = ruler.bars(first, last)
        lines = [*(tick for tick, _ in frames), int(ruler.lines[last])]
        sounding = [(part, rows) for part in parts if len(rows := part.between(lines[0], lines[-1]))]
        for at in range(0, len(sounding), SLOTS):
            group = sounding[at : at + SLOTS]
            fields = [PartFields(part.instrument) for part, _ in group]
            notes = notes_by_bar([(slot, rows) for slot, (_, rows) in enumerate(group)], lines)
            yield [Bar(tick, bar, fields, inside) for (tick, bar), inside in zip(frames, notes, strict=True)]


_STATISTICS = ("repetition", "corpus_divergence", "scale_adherence", "density", "mean_leap", "rhythmic_similarity")


def _statistics(clip: Clip, grid: Grid) -> Iterator[tuple[str, float, int]]:
    """Each figure with the number of notes that it stands for."""
    pitched = pitched_notes(clip)
    yield "corpus_divergence", statistics.corpus_divergence(pitched), len(pitched)
    yield "scale_adherence", statistics.scale_adherence(pitched), len(pitched)
    for track in clip.tracks:
        notes = track.table
        struck = statistics.rhythm(notes, grid.beats(grid.lines[: grid.bars + 1]))
        struck = struck[struck.any(1)]
        yield "density", statistics.density(notes, max(len(struck), 1)), len(notes)
        yield "rhythmic_similarity", statistics.rhythmic_similarity(*np.array_split(struck, 2)), len(notes)
        if not track.drums:
            yield "repetition", statistics.repetition(notes), len(notes)
            yield "mean_leap", statistics.mean_leap(notes), len(notes)


def _weighted_mean(figures: list[tuple[float, int]]) -> float | None:
    known = [(value, weight) for value, weight in figures if not math.isnan(value)]
    return sum(value * weight for value, weight in known) / sum(weight for _, weight in known) if known else None

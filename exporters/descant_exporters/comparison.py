"""Compares what two forms of one model predict for real passages."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descant import DescantError
from descant.arrays import Doubles, Floats
from descant.model.engine import Engine, EngineMaker
from descant.model.fields import DRUMS, MELODY
from descant.model.kinds import MELODY_RNN
from descant.model.lookback import Line
from descant.model.network import Network
from descant.model.stream import NOT_DRAWN, Encoded, encode
from descant.model.surprise import predictions
from descant.model.weights import WINDOW, Weights
from descant_exporters.shard import Song

# For each drawn field, its log-probabilities at the steps where it is drawn.
Predictor = Callable[[Encoded], Sequence[Floats]]
Progress = Callable[[float], object]

MOST_DIFFERENCE = 1e-5  # in a probability, at full precision
# Float32's own rounding takes a deep, fully trained network that far from its exact result in a few draws.
_ROUNDED_SHARE, _MOST_ROUNDING = 0.001, 1e-4
SCORED_BARS = (8, 24)
_EXACT_PASSAGES = 12


class Comparison(NamedTuple):
    notes: int
    nats: Doubles  # a note, by field: a row for the original and one for the export
    divergence: float  # in nats a note
    largest_difference: float  # in any probability
    beyond: float  # the share of draws in which one differs by MOST_DIFFERENCE or more
    same_greedy: float  # the share of draws in which the export's likeliest value is the original's, or ties with it


def predictor(weights: Weights, make_engine: EngineMaker = Engine) -> Predictor:
    network = Network(weights)

    def predict(passage: Encoded) -> list[Floats]:
        blocks = list(predictions(network, passage, make_engine))
        fields = range(len(network.drawn_fields))
        return [np.concatenate([chances for field, chances, _ in blocks if field == wanted]) for wanted in fields]

    return predict


def scored_passages(songs: Sequence[Song], kind: str) -> list[Encoded]:
    """SCORED_BARS of the songs that have them, or if none has, the opening of each. No longer than the window."""
    if kind == MELODY_RNN:
        songs = _lead_lines(songs)
    middles = [song.passage(*SCORED_BARS) for song in songs if len(song.bars) >= SCORED_BARS[1]]
    passages = [bars for bars in middles if any(bar.notes for bar in bars)]
    for song in () if passages else songs:
        onset = min(rows[0, 0] for rows in song.tracks if len(rows))
        first = int(np.searchsorted(song.lines, onset, "right")) - 1
        passages.append(song.passage(first, first + SCORED_BARS[1]))
    encoded = (Line().encode(bars) if kind == MELODY_RNN else encode(bars) for bars in passages)
    return [Encoded(*(column[:WINDOW] for column in passage)) for passage in encoded]


def compare(
    original: Predictor, export: Predictor, passages: Sequence[Encoded], progress: Progress = lambda _: None
) -> Comparison:
    nats, divergence = np.zeros((2, len(passages[0].drawn[0]))), 0.0
    differences, same = [], []
    for done, passage in enumerate(passages, 1):
        with np.errstate(all="ignore"):  # what overflows becomes NaN, which passes no check
            for field, (before, after) in enumerate(zip(original(passage), export(passage), strict=True)):
                truth = [drawn[field] for drawn in passage.drawn if drawn[field] != NOT_DRAWN]
                rows, chances = np.arange(len(truth)), np.exp(before)
                nats[:, field] -= before[rows, truth].sum(), after[rows, truth].sum()
                divergence += float((chances * (before - after)).sum())
                differences.append(np.abs(chances - np.exp(after)).max(1))
                same.append(chances[rows, after.argmax(1)] >= chances.max(1) - MOST_DIFFERENCE)
        progress(done / len(passages))
    notes = sum(drawn[0] != NOT_DRAWN for passage in passages for drawn in passage.drawn)
    by_draw, agreed = np.concatenate(differences), float(np.concatenate(same).mean())
    beyond = float(np.mean(by_draw >= MOST_DIFFERENCE))
    return Comparison(notes, nats / notes, divergence / notes, float(by_draw.max()), beyond, agreed)


def require_same(original: Predictor, export: Predictor, passages: Sequence[Encoded]) -> Comparison:
    """At full precision, on some of the passages."""
    found = compare(original, export, passages[:: -(-len(passages) // _EXACT_PASSAGES)])
    if not (found.beyond <= _ROUNDED_SHARE and found.largest_difference < _MOST_ROUNDING and found.same_greedy == 1):
        raise DescantError(
            f"the export fails the parity check: probabilities differ from Keras's by up to"
            f" {found.largest_difference:.2g}, and by over {MOST_DIFFERENCE:g} in {found.beyond:.2%} of draws;"
            f" {found.same_greedy:.2%} of the likeliest values are the same"
        )
    return found


def _lead_lines(songs: Sequence[Song]) -> list[Song]:
    """Each song's melody, or if no song names one, its first pitched track."""
    named = [(song, song.instruments.index(MELODY)) for song in songs if MELODY in song.instruments]
    pitched = ([(song, at) for at, kind in enumerate(song.instruments) if kind != DRUMS] for song in songs)
    leads = named or [tracks[0] for tracks in pitched if tracks]
    lines = [
        replace(song, instruments=[MELODY], tracks=[song.tracks[at]]) for song, at in leads if len(song.tracks[at])
    ]
    if not lines:
        raise DescantError(f"the held-out songs have no pitched notes to check {MELODY_RNN} on")
    return lines

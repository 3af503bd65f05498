"""The music that a style learns from, the pieces that judge it, and how examples are made of them."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from numpy.random import Generator

import descant
from descant import Clip
from descant.model.fields import DRUMS
from descant.model.stream import Encoded, encode
from descant.model.weights import WINDOW
from descant.writing.take import HORIZON
from descant.writing.view import PITCH
from descant_exporters.shard import Song
from descant_training.augmentation import SHIFTS
from descant_training.corpus import NOT_STATED, Corpus, load_corpus
from descant_training.passages import draw_passage

_HELD_OUT = 0.15
_ENOUGH_TO_SHARE = 9  # held-out pieces; fewer must both choose the checkpoint and judge it
_TASKS = 0.3  # the share of examples posed as the model's own training posed them
_TEMPOS = (0.8, 1.25)  # times the piece's own


def load_material(path: Path, seed: int = 0, licence: str = NOT_STATED) -> Corpus:
    """The trainer's split. Of enough held-out pieces, a third choose the checkpoint, and the rest judge it."""
    corpus = load_corpus(path, seed, _HELD_OUT, licence)
    groups = list(Counter(song.group for song in corpus.valid))
    if corpus.test or len(groups) < _ENOUGH_TO_SHARE:
        return corpus
    judges = set(groups) - set(groups[::3])
    entries = [entry._replace(side="test") if entry.song.group in judges else entry for entry in corpus.entries]
    return replace(corpus, entries=entries)


def clip_of(corpus: Corpus, song: Song) -> Clip:
    """The file itself where the song is all of it, so that `descant score` gives the same figures."""
    file = corpus.path / song.name
    whole = sum(entry.song.name == song.name for entry in corpus.entries) == 1
    return descant.load(file) if whole and file.is_file() else song.clip()


def note_count(song: Song) -> int:
    return sum(map(len, song.tracks))


def draw_example(song: Song, rng: Generator) -> Encoded | None:
    """Mostly a long stretch with every note asked for, which teaches most in a short run.

    The rest are accompanying, filling and playing live under the controls, so that a style suits those too.
    """
    if rng.random() < _TASKS:
        return draw_passage(song, rng)
    # As long as the model can see. On short stretches, a style unlearns how to bring a verse back.
    length = min(len(song.bars) * WINDOW // note_count(song) + 1, HORIZON)
    latest = max(len(song.bars) - length, 0)
    first = min(max(int(rng.integers(-length // 2, latest + length // 2 + 1)), 0), latest)
    stretch, shift = song.excerpt(first, first + length), rng.choice(SHIFTS)
    for instrument, rows in zip(stretch.instruments, stretch.tracks, strict=True):
        if instrument != DRUMS:
            rows[:, PITCH] = (rows[:, PITCH] + shift).clip(0, 127)
    # Or else the tempo would tell it which piece this is.
    stretch = replace(stretch, bars=(stretch.bars * [1, 1, rng.uniform(*_TEMPOS)]).astype(int))
    return encode(stretch.passage(0, length)) if note_count(stretch) else None

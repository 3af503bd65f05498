"""Passages packed into arrays of one shape, so that a training step is compiled once."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from descant.model.stream import NOT_DRAWN, Encoded
from descant_exporters.shard import Song
from descant_training.passages import draw_passage

# "steps", "told" and "drawn" are (rows, length, values). "passage", (rows, length), numbers the passages in a row.
Batch = dict[str, NDArray[np.int32]]
BatchSource = Callable[[int], Batch]  # by the number of the training step, and by nothing else
Pose = Callable[[Song, Generator], Encoded | None]

_SOURCE_WEIGHTS = {"pop909": 1.2, "groove": 0.6}  # Groove's few performances are soon learned by heart
_FULL_LENGTH = 96  # bars; a longer song is drawn no more often


class Batches:
    """A batch depends on the seed and its number alone, so a resumed run meets the very same ones."""

    def __init__(self, songs: Sequence[Song], rows: int, length: int, seed: int = 0, pose: Pose = draw_passage) -> None:
        self._songs, self._rows, self._length, self._seed, self._pose = songs, rows, length, seed, pose
        self._thresholds = np.cumsum(song_chances(songs))[:-1].tolist()

    def __call__(self, step: int) -> Batch:
        passages = self._passages(np.random.default_rng([self._seed, step]))
        return _packed([passages] * self._rows, self._length)

    def first(self, count: int) -> list[Batch]:
        return [self(step) for step in range(count)]

    def _passages(self, rng: Generator) -> Iterator[Encoded]:
        while True:
            if passage := self._pose(self._songs[bisect(self._thresholds, rng.random())], rng):
                yield passage


def song_chances(songs: Sequence[Song]) -> NDArray[np.float64]:
    """The versions of a piece partly share one chance, and short songs are drawn less often."""
    versions = Counter(song.group for song in songs)
    weights = [
        min(len(song.bars), _FULL_LENGTH) * _SOURCE_WEIGHTS.get(song.source, 1) / versions[song.group] ** 0.5
        for song in songs
    ]
    return np.array(weights, np.float64) / float(sum(weights))


def padded(passages: Sequence[Encoded], length: int) -> Batch:
    """A row for each passage, cut or padded."""
    return _packed([[passage] for passage in passages], length)


def _packed(rows: Sequence[Iterable[Encoded]], length: int) -> Batch:
    filled = [_row(passages, length) for passages in rows]
    return {name: np.stack([row[name] for row in filled]) for name in filled[0]}


def _row(passages: Iterable[Encoded], length: int) -> Batch:
    """It takes passages until it is full, and cuts the last one short."""
    taken, numbers = list[Encoded](), list[int]()
    for passage in passages:
        taken.append(passage)
        numbers += [len(taken)] * len(passage.steps)
        if len(numbers) >= length:
            break
    count = min(len(numbers), length)
    row = {"passage": np.pad(np.array(numbers[:count], np.int32), (0, length - count))}
    for name, columns in zip(Encoded._fields, zip(*taken, strict=True), strict=True):
        width, values = len(columns[0][0]), chain.from_iterable(chain.from_iterable(columns))
        row[name] = np.full((length, width), NOT_DRAWN if name == "drawn" else 0, np.int32)
        row[name][:count] = np.fromiter(values, np.int32, count * width).reshape(count, width)
    return row

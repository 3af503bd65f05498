"""Turns an engine's steps into runs of the ONNX graph. Shared by onnxruntime here and in the browser."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descant.arrays import Floats
from descant.model.cache import Cache
from descant.model.engine import BLOCK
from descant.writing.decode import Feed


class Block(NamedTuple):
    """One run. It reads the cache's slots from `first` up to `last`, and its new keys and values go to `slot` on."""

    kept: NDArray[np.int32] | None  # slots to move to the front of the cache beforehand
    first: int
    last: int
    slot: int
    steps: NDArray[np.int32]
    sees_slots: Floats
    sees_steps: Floats
    wanted: NDArray[np.int32]


def pieces(feed: Feed, size: int = BLOCK) -> Iterator[Feed]:
    """The same work as runs of at most `size` steps."""
    for at in range(0, len(feed.steps), size):
        wanted = [row - at for row in feed.wanted if at <= row < at + size]
        yield Feed(feed.steps[at : at + size], feed.lanes[at : at + size], wanted)


def admit(cache: Cache, piece: Feed) -> Block:
    """Gives a piece its slots. The block must be run before the next is asked for."""
    steps, lanes, wanted = piece
    kept = cache.compact().astype(np.int32) if cache.end + len(steps) > cache.capacity else None
    slot = cache.end
    numbers, first, visible = cache.admit(lanes)
    visible = np.ones((1, cache.end - first), bool) if visible is None else visible
    # ONNX Runtime Web cannot work on empty tensors, so there is always a slot to read and a state to give.
    sees_slots = visible[:, : slot - first] if first < slot else np.zeros((len(steps), 1))
    return Block(
        kept,
        first,
        first + sees_slots.shape[1],
        slot,
        np.array([(*step, number) for step, number in zip(steps, numbers, strict=True)], np.int32),
        sees_slots[:, None].astype(np.float32),
        visible[:, None, slot - first :].astype(np.float32),
        np.array(wanted or [0], np.int32),
    )

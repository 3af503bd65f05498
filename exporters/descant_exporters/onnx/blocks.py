"""Turns an engine's steps into runs of the ONNX graph. Shared by onnxruntime here and in the browser."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descant.arrays import Floats
from descant.model.cache import Cache
from descant.model.engine import BLOCK
from descant.model.stream import Step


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
    answers: int  # how many of the states were really asked for


def blocks(cache: Cache, steps: Sequence[Step], lanes: Sequence[int], wanted: Sequence[int]) -> Iterator[Block]:
    """Takes the arguments of an engine's `run`. Each block must be run before the next is asked for."""
    for at in range(0, len(steps), BLOCK):
        here = steps[at : at + BLOCK]
        kept = cache.compact().astype(np.int32) if cache.end + len(here) > cache.capacity else None
        slot = cache.end
        numbers, first, visible = cache.admit(lanes[at : at + BLOCK])
        visible = np.ones((1, cache.end - first), bool) if visible is None else visible
        rows = [row - at for row in wanted if at <= row < at + BLOCK]
        # ONNX Runtime Web cannot work on empty tensors, so there is always a slot to read and a state to give.
        sees_slots = visible[:, : slot - first] if first < slot else np.zeros((len(here), 1))
        yield Block(
            kept,
            first,
            first + sees_slots.shape[1],
            slot,
            np.array([(*step, number) for step, number in zip(here, numbers, strict=True)], np.int32),
            sees_slots[:, None].astype(np.float32),
            visible[:, None, slot - first :].astype(np.float32),
            np.array(rows or [0], np.int32),
            len(rows),
        )

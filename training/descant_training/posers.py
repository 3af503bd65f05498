"""Poses the coming batches while the present one trains."""

import multiprocessing
import signal
import warnings
from collections import deque
from collections.abc import Generator
from itertools import count
from multiprocessing.pool import ThreadPool

from descant_training.batches import Batch, BatchSource

_inherited: list[BatchSource] = []  # in a forked process


def ahead(batches: BatchSource, first: int, posers: int = 1) -> Generator[Batch, None, None]:
    """In order, from number `first`. Several posers are forked, so that they share the corpus and do not copy it."""
    with warnings.catch_warnings(action="ignore"):  # of forking beside JAX's threads, which no poser touches
        pool = multiprocessing.get_context("fork").Pool(posers, _inherit, [batches]) if posers > 1 else ThreadPool(1)
    with pool:
        asked = (pool.apply_async(_pose if posers > 1 else batches, [step]) for step in count(first))
        coming = deque(next(asked) for _ in range(posers))
        for another in asked:
            coming.append(another)
            yield coming.popleft().get()


def _inherit(batches: BatchSource) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the trainer, which ends them
    _inherited.append(batches)


def _pose(step: int) -> Batch:
    return _inherited[0](step)

"""Descant's trainer beside the reference trainer, on the same batches of the shipped corpus.

As a speed group it times a few steps. `python -m benchmarks.training` trains for longer, and scores both.
"""

import json
import multiprocessing
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks.harness import SHARED, Row
from descant.model.weights import read_weights
from descant_exporters.comparison import compare, predictor, scored_passages
from descant_exporters.shard import read_shard
from descant_training.backend import BACKENDS, start
from descant_training.batches import Batch, Batches, BatchSource
from descant_training.settings import LOSS_WEIGHTS

_WIDTH, _LAYERS = 128, 2
_CORPUS = SHARED / "model/corpus"
_NO_REFERENCE = "not run: set TORCH_PYTHON to a Python that has PyTorch"


class Budget(NamedTuple):
    steps: int
    length: int  # of a batch's one row


_TIMED = Budget(8, 4096)
_SCORED = Budget(500, 1024)  # in fewer steps ours would shorten its warm-up, and win by that alone


def rows(budget: Budget = _TIMED) -> Iterator[Row]:
    if not (python := os.environ.get("TORCH_PYTHON")):
        yield Row("A training step, beside the reference trainer's", _NO_REFERENCE)
        return
    with tempfile.TemporaryDirectory() as scratch:
        theirs, their_seconds = Path(scratch, "reference.npz"), _reference(python, budget, Path(scratch))
        for backend in BACKENDS:
            ours = Path(scratch, f"{backend}.npz")
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:  # one backend a process
                precision, seconds = process.submit(_ours, backend, budget, ours).result()
            name, speed = f"{backend} in {precision}", their_seconds / seconds
            yield Row(f"A training step on {name}", f"{speed:.1f}× the reference trainer's speed", "1×", speed >= 1)
            if budget == _SCORED:
                yield from _scores(name, theirs, ours)


def _batches(shard: str, budget: Budget) -> BatchSource:
    """None is without a note to predict: the reference would divide by zero."""
    drawn = Batches(read_shard(_CORPUS / shard), 1, budget.length)

    def usable(step: int) -> Batch:
        return next(batch for batch in map(drawn, count(step, budget.steps)) if (batch["drawn"][..., 0] >= 0).any())

    return usable


def _reference(python: str, budget: Budget, scratch: Path) -> float:
    """The median seconds of a step. Its batches are ready beforehand, while ours are posed as it trains."""
    batches = map(_batches("train-0.xz", budget), range(budget.steps))
    columns = [[b["steps"], b["told"], b["drawn"], b["passage"][..., None]] for b in batches]
    np.save(scratch / "batches.npy", np.array([np.concatenate(batch, -1) for batch in columns], np.int16))
    files = SHARED / "model/reference", scratch / "batches.npy", scratch / "reference.npz"
    command = [python, Path(__file__).with_name("rival_trainer.py"), *files, str(_WIDTH), str(_LAYERS)]
    return median(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))


def _ours(backend: str, budget: Budget, output: Path) -> tuple[str, float]:
    machine = start(backend)
    from descant_training.loop import Schedule, train
    from descant_training.optimiser import Muon
    from descant_training.transformer import Transformer

    random.seed(0)
    model, held_out = Transformer(_WIDTH, _LAYERS), [_batches("valid.xz", budget)(0)]
    history = train(
        model, _batches("train-0.xz", budget), held_out, Muon(), Schedule(budget.steps, checks=1), lambda _: None
    )
    output.write_bytes(model.to_weights().to_bytes())
    return machine.precision, history.checks[-1].seconds / (budget.steps - 1)


def _scores(name: str, theirs: Path, ours: Path) -> Iterator[Row]:
    passages = scored_passages(read_shard(_CORPUS / "valid.xz"), "transformer")[::3]
    nats = compare(predictor(read_weights(theirs)), predictor(read_weights(ours)), passages).nats
    for what, (before, after) in (("loss", nats @ list(LOSS_WEIGHTS.values())), ("nats a note", nats.sum(1))):
        measured = f"{after:.3f}, and the reference's {before:.3f} ({after / before - 1:+.1%})"
        yield Row(f"Held-out {what} on {name}", measured, "+2%", after <= 1.02 * before)


if __name__ == "__main__":
    for row in rows(_SCORED):
        print(row, flush=True)

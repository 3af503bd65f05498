"""The training loop, for any model, batches and optimiser."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops
from tqdm import tqdm

from descant.files import write_whole
from descant.model.stream import NOT_DRAWN
from descant_training.batches import Batch, BatchSource
from descant_training.folder import STATE
from descant_training.history import Check, History
from descant_training.model import StepModel, Tensor, Tensors
from descant_training.posers import ahead
from descant_training.settings import LOSS_WEIGHTS
from descant_training.state import State

_SAVE_EVERY = 60  # seconds; the state is also saved at each check


@dataclass(frozen=True)
class Schedule:
    """A run ends with whichever budget is spent first, or when it stops improving."""

    steps: int | None = None
    minutes: float | None = None
    checks: int = 12  # of the held-out loss, evenly through the budget
    patience: int = 4  # checks with no new best
    warm_up: int = 100  # steps

    def spent(self, step: int, seconds: float) -> float:
        """The share of the budget."""
        return max(step / self.steps if self.steps else 0, seconds / (60 * self.minutes) if self.minutes else 0)

    def rate(self, step: int, seconds: float) -> float:
        """The share of the full learning rate: it rises, holds, and falls over the last 70% of the budget."""
        spent = self.spent(step, seconds)
        rising = max((step + 1) / max(self.warm_up, 1), spent / 0.2)  # a short run cannot wait for all of the warm-up
        return min(rising, 1, max(1 - spent, 0.005) / 0.7)

    def checks_due(self, step: int, seconds: float) -> int:
        return int(self.spent(step, seconds) * self.checks + 1e-9)


class _Objective(keras.Model):  # type: ignore[misc]
    """A model's weighted loss a note, in the form that Keras trains."""

    def __init__(self, model: StepModel, weights: Sequence[float]) -> None:
        super().__init__(name="objective", autocast=False)
        self.model, self._by_field = model, np.array(weights, np.float32)
        self.built = True

    def call(self, batch: Tensors) -> Tensor:
        return self.model(batch)

    def compute_loss(self, x: Tensors, y: None, y_pred: Tensor, sample_weight: None, training: bool = True) -> Tensor:
        notes = ops.sum(ops.cast(x["drawn"][..., 0] != NOT_DRAWN, "float32"))
        return ops.sum(y_pred * self._by_field) / ops.maximum(notes, 1)


def held_out_nats(model: StepModel, batches: Sequence[Batch]) -> dict[str, float]:
    """Nats a note, by field."""
    nats = sum(model.predict_on_batch(batch).sum((0, 1), dtype=np.float64) for batch in batches)
    notes = sum(np.count_nonzero(batch["drawn"][..., 0] != NOT_DRAWN) for batch in batches)
    return dict(zip(model.fields, np.divide(nats, max(notes, 1)).tolist(), strict=True))


def train(
    model: StepModel,
    batches: BatchSource,
    held_out: Sequence[Batch],
    optimiser: keras.optimizers.Optimizer,
    schedule: Schedule,
    save: Callable[[Check], object],
    loss_weights: Mapping[str, float] | None = None,
    folder: Path | None = None,
    identity: Mapping[str, Any] | None = None,
    posers: int = 1,
) -> History:
    """Calls `save` at each new best, and leaves the model as it was at the last of them.

    With a `folder`, it keeps its state and a plot there, and resumes a run of the same `identity`.
    """
    weights = [{**LOSS_WEIGHTS, **(loss_weights or {})}.get(field, 1.0) for field in model.fields]
    objective = _Objective(model, weights)
    objective.compile(optimiser)
    optimiser.build(model.trainable_variables)
    full_rate = float(optimiser.learning_rate.numpy())
    state = State([*model.variables, *optimiser.variables], identity or {})
    if folder and (folder / STATE).exists():
        state.restore(folder / STATE)
    history = state.history

    def check() -> None:
        nats = held_out_nats(model, held_out)
        loss, seen = float(np.dot(weights, list(nats.values()))), float(np.mean(state.losses)) if state.losses else None
        state.losses.clear()
        if history.record(Check(state.step, state.seconds, loss, nats, seen)):
            state.best = [variable.numpy() for variable in model.variables]
            save(history.best)
        history.ending = _ending(history, schedule)
        if folder:
            from descant_training.plot import loss_plot  # matplotlib takes a second to import

            write_whole({folder / "loss.png": loss_plot(history)})
            state.save(folder / STATE)

    if not history.checks:
        check()
    layout = "{percentage:3.0f}% {bar} {remaining} left{postfix}"
    spent = min(schedule.spent(state.step, state.seconds), 1)
    bar = tqdm(total=1, initial=spent, leave=False, disable=None, bar_format=layout)
    with bar, closing(ahead(batches, state.step, posers)) as upcoming:
        saved_at, compiled = state.seconds, False
        while not history.ending:
            began, due = time.monotonic(), schedule.checks_due(state.step, state.seconds)
            optimiser.learning_rate = full_rate * schedule.rate(state.step, state.seconds)
            state.losses.append(float(objective.train_on_batch(next(upcoming))))
            state.step += 1
            if compiled:
                state.seconds += time.monotonic() - began
            else:  # the first step is mostly compiling
                compiled = True
                bar.unpause()
            if schedule.checks_due(state.step, state.seconds) > due or not isfinite(state.losses[-1]):
                check()
            elif folder and state.seconds > saved_at + _SAVE_EVERY:
                state.save(folder / STATE)
                saved_at = state.seconds
            bar.set_postfix_str(f"step {state.step:,}, best held-out loss {history.best.loss:.3f}", refresh=False)
            bar.update(min(schedule.spent(state.step, state.seconds), 1) - bar.n)

    for variable, values in zip(model.variables, state.best, strict=True):
        variable.assign(values)
    return history


def _ending(history: History, schedule: Schedule) -> str:
    last = history.checks[-1]
    if not isfinite(last.loss):
        return "the loss was no longer a number"
    if schedule.checks_due(last.step, last.seconds) >= schedule.checks:
        return "the budget was spent"
    if history.checks_since_best >= schedule.patience:
        return f"stopped early, after {schedule.patience} checks with no new best"
    return ""

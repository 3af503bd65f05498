"""The policy and its value head in Keras, and PPO's update.

Only the network's head is tuned. Its states therefore come from the engine that sampled, and are never recomputed.
"""

import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from descant.arrays import Doubles, Floats, Ints
from descant.model.fields import DRAWN_FIELDS
from descant.model.weights import Weights
from descant_training.model import Tensor, Tensors
from descant_training.styles.lora import adapt
from descant_training.tuning.advantages import generalised_advantages, standings, step_rewards
from descant_training.tuning.measures import CHECKS
from descant_training.tuning.rollout import DRAWS, Episode

_RANK, _RATE, _EPOCHS, _BATCH = 16, 0.015, 2, 1024
_CLIP, _DECAY = 0.2, 0.9
_TUNED = [f"{kind}_{name}" for at, name in enumerate(DRAWN_FIELDS) if at in DRAWS for kind in ("mix", "logits")]


class Outputs(NamedTuple):
    """For each step."""

    log_chances: Floats  # of its choices, under the loop's own masks, biases and temperature
    divergences: Floats  # KL from the frozen model, over all values of the fields that were drawn
    values: Floats


class Policy(keras.Model):  # type: ignore[misc]
    """Called on `Steps` and their standings, it gives `Outputs` as columns."""

    def __init__(self, weights: Weights, temperature: float, kl: float, seed: int) -> None:
        super().__init__(autocast=False)
        random.seed(seed)  # Keras seeds the value head's initialiser from it
        self.adapted, self._temperature = adapt(weights, _RANK, seed, _TUNED), temperature
        layers = keras.layers.Dense(64, "relu"), keras.layers.Dense(1, kernel_initializer="zeros")
        self.value = keras.Sequential([keras.Input((weights.width + len(CHECKS),)), *layers])
        self.built = True
        self.compile(keras.optimizers.Adam(_RATE), partial(loss, kl))

    def call(self, steps: Tensors) -> Tensor:
        tuned = self.adapted.logits(steps["states"], steps["told"])
        with self.adapted.unstyled():
            frozen = self.adapted.logits(steps["states"], steps["told"])
        draws = zip(DRAWS, steps["biases"], strict=True)
        offered = [(tuned[field] + bias) / self._temperature for field, bias in draws]
        log_chances = -ops.sum(self.adapted.nats(offered, steps["choices"]), -1)
        by_draw = ops.stack([_divergence(tuned[field], frozen[field]) for field in DRAWS], -1)
        divergences = ops.sum(ops.where(steps["choices"] >= 0, by_draw, 0.0), -1)
        # At unit length, the states let the value head learn at the same rate as the factors.
        known = ops.concatenate([steps["states"] * self.adapted.width**-0.5, steps["standings"]], -1)
        return ops.stack([log_chances, divergences, self.value(known)[:, 0]], -1)

    def improve(self, takes: Sequence[Episode], leads: Doubles, pace: float, rng: np.random.Generator) -> Outputs:
        """Learn from some takes, at `pace` times the full rate. Returns how their steps looked beforehand."""
        scored = [(lead, take.checks, len(take.steps.states)) for lead, take in zip(leads, takes, strict=True)]
        steps = keras.tree.map_structure(lambda *rows: np.concatenate(rows), *(take.steps._asdict() for take in takes))
        steps["standings"] = np.concatenate([standings(*take) for take in scored], dtype=np.float32)
        rows = np.arange(len(steps["states"]))
        before = Outputs(*np.concatenate([self.predict_on_batch(batch) for batch in _batches(steps, rows)])[rows].T)

        values = np.split(before.values.astype(float), np.cumsum([length for *_, length in scored])[:-1])
        episodes = zip((step_rewards(*take) for take in scored), values, strict=True)
        advantages = np.concatenate([generalised_advantages(*episode, _DECAY) for episode in episodes])
        standard = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
        targets = np.column_stack([steps["log_chances"], standard, advantages + before.values]).astype(np.float32)
        self.optimizer.learning_rate = _RATE * pace
        for _ in range(_EPOCHS):
            for batch in _batches((steps, targets), rng.permutation(rows)):
                self.train_on_batch(*batch)
        return before


def loss(kl: float, targets: Tensor, outputs: Tensor) -> Tensor:
    """For each step: PPO's clipped objective, the KL penalty, and the value head's error."""
    sampled, advantages, returns = ops.unstack(targets, axis=-1)
    log_chances, divergences, values = ops.unstack(outputs, axis=-1)
    ratios = ops.exp(log_chances - sampled)
    gains = ops.minimum(ratios * advantages, ops.clip(ratios, 1 - _CLIP, 1 + _CLIP) * advantages)
    return kl * divergences - gains + ops.square(values - returns) / 2


def _divergence(logits: Tensor, reference: Tensor) -> Tensor:
    log_chances = ops.log_softmax(logits)
    return ops.sum(ops.exp(log_chances) * (log_chances - ops.log_softmax(reference)), -1)


def _batches(arrays: Any, rows: Ints) -> Iterator[Any]:
    """All of one size, so that one compilation serves: the last is filled up from the first."""
    for batch in np.resize(rows, (math.ceil(len(rows) / _BATCH), _BATCH)):
        yield keras.tree.map_structure(itemgetter(batch), arrays)

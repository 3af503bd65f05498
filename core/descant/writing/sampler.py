"""Draws a value from logits, with temperature, min-p and top-p."""

import math
from typing import NamedTuple

import numpy as np

from descant.arrays import Floats

_NOISE = 8192  # values drawn at a time


class Sampling(NamedTuple):
    temperature: float
    min_p: float = 0.0
    top_p: float = 1.0


def temperature_for(creativity: float, band: tuple[float, float, float]) -> float:
    """`band` is a model's calibration: the temperatures for creativity 0, 0.5 and 1."""
    return float(np.interp(creativity, (0, 0.5, 1), band))


class Sampler:
    """Uses the Gumbel-max trick: the largest of logits plus noise is an exact draw, and needs no softmax."""

    def __init__(self, sampling: Sampling, rng: np.random.Generator) -> None:
        self._rng, self._temperature, self._top_p = rng, sampling.temperature, sampling.top_p
        self._cut = sampling.temperature * math.log(sampling.min_p) if sampling.min_p else -math.inf
        self._noise, self._used = np.empty(_NOISE, np.float32), _NOISE

    def draw(self, logits: Floats) -> int:
        """At least one logit must be finite."""
        if self._used + len(logits) > _NOISE:
            self._refill()
        start = self._used
        self._used = end = start + len(logits)
        noisy = self._noise[start:end]
        noisy += logits
        choice, best = noisy.argmax(), logits.argmax()
        if choice != best and logits[choice] < (floor := self.floor(logits, logits[best])):
            noisy[logits < floor] = -np.inf
            choice = noisy.argmax()
        return int(choice)

    def floor(self, logits: Floats, best: np.float32) -> np.float32:
        """The lowest logit that min-p and top-p leave in the draw. `best` is the highest."""
        floor = best + self._cut
        return max(floor, self._nucleus_floor(logits)) if self._top_p < 1 else floor

    def _refill(self) -> None:
        waits = self._rng.standard_exponential(_NOISE, np.float32)
        np.multiply(np.log(np.maximum(waits, 1e-12)), -self._temperature, out=self._noise)
        self._used = 0

    def _nucleus_floor(self, logits: Floats) -> np.float32:
        falling = np.sort(logits)[::-1]
        mass = np.cumsum(np.exp((falling - falling[0]) / self._temperature))
        return np.float32(falling[np.searchsorted(mass, self._top_p * mass[-1])])

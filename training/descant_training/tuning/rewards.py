"""The five rewards. Each is highest where real music usually is, and falls off on both sides, so no extreme pays."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from descant.arrays import Doubles
from descant_training.tuning.measures import MEASURES, Part, measured
from descant_training.tuning.settings import REWARDS

PERCENTILES = (10, 50, 90)
BANDS = Path(__file__).with_name("bands.json")  # written by `python -m benchmarks.tuning_bands`
_NARROWEST = 0.05  # for a measure on which nearly all real passages agree


@cache
def bands() -> Mapping[str, Mapping[str, Sequence[float]]]:
    """By kind of part and by measure, the PERCENTILES of real passages."""
    return dict(json.loads(BANDS.read_text()))


def closeness(value: float, band: Sequence[float]) -> float:
    """1 at the median of real passages, and a half at their 10th and 90th percentiles."""
    if math.isnan(value):  # falling silent must not be a way out
        return 0
    low, middle, high = band
    reach = max(middle - low if value < middle else high - middle, (high - low) / 4, _NARROWEST)
    return 1 / (1 + ((value - middle) / reach) ** 2)


def rewards(parts: Iterable[Part]) -> Doubles:
    """Each of REWARDS from 0 to 1, as a mean over parts that play together. NaN for one that suits none of them."""
    totals, counts = np.zeros((2, len(REWARDS)))
    for part in parts:
        for name, value in measured(part).items():
            index = REWARDS.index(MEASURES[name].reward)
            totals[index] += closeness(value, bands()[part.kind][name])
            counts[index] += 1
    return np.asarray(totals / np.where(counts, counts, np.nan))


def weighed(scores: Doubles, weights: Sequence[float]) -> Doubles:
    """One number for the REWARDS along the last axis."""
    return np.asarray(np.nan_to_num(scores) @ weights / sum(weights))

"""What a query allows of a field: anything, one value, a set of them, or a range."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from descant import values
from descant.arrays import Flags, Ints
from descant.errors import DescantError

Binning = Callable[[np.ndarray], Ints]
_LARGEST_SET = 1024


class Limit(NamedTuple):
    low: float = -math.inf
    high: float = math.inf
    among: tuple[float, ...] | None = None

    def allows(self, bins: Ints, binning: Binning) -> Flags:
        """The bins that hold an allowed value."""
        if self is FREE:
            return np.ones(len(bins), bool)
        if self.among is not None:
            return np.isin(bins, binning(np.array(self.among)))
        low, high = binning(np.clip([self.low, self.high], -1e9, 1e9))
        return np.asarray((bins >= low) & (bins <= high))

    def nearest(self, value: float) -> float:
        """The allowed value that a bin's own stands for."""
        return min(self.among, key=lambda x: abs(x - value)) if self.among else min(max(value, self.low), self.high)


FREE = Limit()


def limit_from(value: object, parse: values.Parser[float]) -> Limit:
    """From None, a value, a list, set or `range` of values, or {"min": ..., "max": ...}."""
    if value is None:
        return FREE
    if isinstance(value, Mapping):
        if value.keys() - {"min", "max"}:
            raise DescantError('a range has only "min" and "max"')
        low, high = value.get("min"), value.get("max")
        limit = Limit(-math.inf if low is None else parse(low), math.inf if high is None else parse(high))
    else:
        among = tuple(map(parse, listed(value)))
        limit = Limit(min(among), max(among), among)
    if limit.low > limit.high:
        raise DescantError("the range ends before it begins")
    return limit


def listed(value: object) -> list[object]:
    if not isinstance(value, list | tuple | set | frozenset | range):
        return [value]
    if not 0 < len(value) <= _LARGEST_SET:
        raise DescantError(f"a set must have from 1 to {_LARGEST_SET:,} values")
    return list(value)

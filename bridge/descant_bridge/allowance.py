"""A token bucket."""

import time


class Allowance:
    """It refills at `rate` a second, up to `most`, and runs into debt by no more than that."""

    def __init__(self, rate: float, most: float) -> None:
        self._rate, self._most = rate, most
        self._left, self._counted_at = most, time.monotonic()

    @property
    def left(self) -> float:
        return min(self._left + (time.monotonic() - self._counted_at) * self._rate, self._most)

    def spend(self, amount: float) -> None:
        self._left, self._counted_at = max(self.left - amount, -self._most), time.monotonic()

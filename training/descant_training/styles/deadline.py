"""A schedule that has the whole command done by a given time, on a machine of any speed."""

import math
import time
from dataclasses import dataclass, field

from descant_training.loop import Schedule

_CLOSING = 0.6  # the last check, the verdict and the records take less than this share of the time to the first step


@dataclass(frozen=True)
class UntilDeadline(Schedule):
    """Goes by the clock on the wall, which also runs while the loop compiles and checks."""

    deadline: float = math.inf  # on the monotonic clock
    # When it was made, and when each step was done, so that a step's share stays put.
    _done_at: dict[int, float] = field(default_factory=lambda: {0: time.monotonic()})

    def spent(self, step: int, seconds: float) -> float:
        now = self._done_at.setdefault(step, time.monotonic())
        if not step:
            return 0
        opened, compiled = self._done_at[0], self._done_at[1]
        available = self.deadline - compiled - _CLOSING * (compiled - opened)
        return max(super().spent(step, seconds), (now - compiled) / max(available, 1))

"""A progress bar that appears only once work has taken a moment."""

import sys
import time
from typing import TYPE_CHECKING, NoReturn, Self

if TYPE_CHECKING:
    from tqdm import tqdm

_PATIENCE = 0.4  # seconds


class ProgressBar:
    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE
        self._bar: tqdm[NoReturn] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, share: float) -> None:
        if self._bar is not None:
            self._bar.update(min(share, 1) - self._bar.n)
        elif time.monotonic() > self._due and sys.stderr.isatty():
            from tqdm import tqdm  # importing it takes longer than writing eight bars

            layout = "{percentage:3.0f}% {bar} {remaining} left"
            self._bar = tqdm(total=1, initial=min(share, 1), leave=False, bar_format=layout)

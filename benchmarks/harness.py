"""Times rivals in turn within one run, and prints the ratios."""

import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"
DESCANT = str(Path(sysconfig.get_path("scripts"), "descant"))


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None  # None where there is no target, or the work could not be run

    def __str__(self) -> str:
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        return f"| {self.work} | {self.measured} | {self.target} | {verdict} |"


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def side_by_side(*calls: Callable[[], object], rounds: int = 15) -> list[float]:
    """The median seconds of each call. They take turns, so that a busy spell slows all alike; a first turn warms up."""
    times = [[timed(call) for call in calls] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*times[1:], strict=True)]


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f} ms" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"

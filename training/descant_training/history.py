"""A run's held-out checks, the rule that picks the best of them, and the ledger that records both."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

from descant.files import write_whole

LEDGER_VERSION = 1


class Check(NamedTuple):
    step: int
    seconds: float  # of training so far
    loss: float  # held out; lower is better
    nats: dict[str, float]  # held out, by field
    train_loss: float | None = None  # the mean since the check before


@dataclass
class History:
    checks: list[Check] = field(default_factory=list)
    ending: str = ""  # why the run stopped, once it has

    @property
    def best(self) -> Check:
        """The earliest of the lowest losses. One that is not a number never wins."""
        return min(self.checks, key=lambda check: (not isfinite(check.loss), check.loss))

    @property
    def checks_since_best(self) -> int:
        return sum(check.step > self.best.step for check in self.checks)

    def record(self, check: Check) -> bool:
        """Whether it is the new best."""
        self.checks.append(check)
        return self.best is check


def ledger(history: History, data: Mapping[str, Any], settings: Mapping[str, Any], seed: int) -> dict[str, Any]:
    best, last = history.best, history.checks[-1]
    return {
        "ledger_version": LEDGER_VERSION,
        "descant": version("descant"),
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
        "data": data,
        "settings": settings,
        "seed": seed,
        "steps": last.step,
        "seconds": round(last.seconds, 1),
        "ending": history.ending or "not finished",
        "chosen": {"rule": f"the lowest held-out loss of {len(history.checks)} checks", **best._asdict()},
        "checks": [check._asdict() for check in history.checks],
    }


def write_json(path: Path, contents: Mapping[str, Any]) -> None:
    write_whole({path: json.dumps(contents, indent=1).encode() + b"\n"})

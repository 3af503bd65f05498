"""The folder that a run keeps beside its output. docs/training.md lists what it holds."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from descant import DescantError
from descant.files import write_whole
from descant.model.archive import content_id, refusing
from descant.model.weights import Weights, read_weights
from descant_training.history import LEDGER_VERSION

STATE = "state.npz"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def ledger(self) -> Path:
        return self.path / "ledger.json"

    @property
    def manifest(self) -> Path:
        return self.path / "manifest.json"

    @property
    def held_out(self) -> Path:
        return self.path / "held-out.xz"

    @property
    def begun(self) -> bool:
        return (self.path / STATE).exists()

    def checkpoint(self, step: int) -> Path:
        return self.path / "best" / f"{step}.npz"

    def make(self) -> None:
        try:
            self.checkpoint(0).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DescantError(f"{self.path}: cannot make the run's folder: {error.strerror}") from error

    def save(self, step: int, weights: Weights, data: str) -> None:
        header = {**weights.header, "id": content_id(weights.tensors), "training_data": data}
        write_whole({self.checkpoint(step): Weights(weights.tensors, header).to_bytes()})

    def chosen(self) -> Weights:
        """The checkpoint that the ledger names, just as it was saved."""
        if not self.ledger.exists():
            raise DescantError(f"{self.path}: not a finished run; if it was interrupted, give its train command again")
        with refusing(self.ledger, "ledger"):
            ledger: dict[str, Any] = json.loads(self.ledger.read_bytes())
            if ledger["ledger_version"] > LEDGER_VERSION:
                raise DescantError("this run was made by a newer Descant; upgrade to use it")
            path = self.checkpoint(int(ledger["chosen"]["step"]))
        weights = read_weights(path)
        if weights.id != content_id(weights.tensors):
            raise DescantError(f"{path}: damaged: its weights are not those that were saved")
        return weights

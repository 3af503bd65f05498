"""All that a killed run needs to go on exactly as it would have, in one file of plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
from numpy.typing import NDArray

from descant import DescantError, limits
from descant.files import write_whole
from descant.model.archive import pack, refusing, unpack
from descant_training.history import Check, History

STATE_VERSION = 1


@dataclass
class State:
    variables: Sequence[keras.Variable]  # the model's and the optimiser's
    identity: Mapping[str, Any]  # what must not change between a run and its resumption, as JSON
    step: int = 0
    seconds: float = 0
    losses: list[float] = field(default_factory=list)  # of the steps since the last check
    history: History = field(default_factory=History)
    best: Sequence[NDArray[Any]] = ()  # the model's variables at the best check

    def save(self, path: Path) -> None:
        arrays = {f"now{index}": variable.numpy() for index, variable in enumerate(self.variables)}
        arrays |= {f"best{index}": values for index, values in enumerate(self.best)}
        header = {"state_version": STATE_VERSION, "identity": self.identity, "step": self.step, "seconds": self.seconds}
        header |= {"losses": self.losses, "checks": self.history.checks, "ending": self.history.ending}
        write_whole({path: pack(arrays, header)})

    def restore(self, path: Path) -> None:
        with refusing(path, "training state"):
            arrays, header = unpack(path, 4 * limits.WEIGHTS_BYTES)
            if header["state_version"] > STATE_VERSION:
                raise DescantError("this run was begun by a newer Descant; upgrade to resume it")
            for name, value in self.identity.items():
                if (before := header["identity"].get(name)) != value:
                    raise DescantError(
                        f"this run was begun with {name} {before}, not {value}; to start afresh, name another output"
                        f" or delete {path.parent}"
                    )
            for index, variable in enumerate(self.variables):
                variable.assign(arrays[f"now{index}"])
            self.best = [arrays[f"best{index}"] for index in range(len(arrays) - len(self.variables))]
            self.step, self.seconds, self.losses = header["step"], header["seconds"], header["losses"]
            self.history = History([Check(*check) for check in header["checks"]], header["ending"])

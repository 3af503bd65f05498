"""What a run is told, and what suits a corpus where it is told nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import ceil

from descant import DescantError
from descant.model.kinds import TRANSFORMER
from descant.model.weights import WINDOW, Weights

# Velocity and timing are mostly noise, and would take the model's attention from the notes.
LOSS_WEIGHTS = {"pitch": 1.0, "duration": 0.6, "velocity": 0.25, "offset": 0.15, "position": 1.0, "track": 0.7}
RATE = 0.015
LARGE_CORPUS = 1_000_000  # notes
_GOING_ON = 0.2  # of the rate, for weights that are already trained
_PASSES, _FEWEST_STEPS = 20, 300


@dataclass(frozen=True)
class Settings:
    """`settled` fills in each that is 0 or empty."""

    architecture: str = ""
    width: int = 0
    layers: int = 0
    context: int = 0  # the steps that attention sees
    rows: int = 0  # in a batch
    length: int = 0  # of a row, in steps of the stream
    rate: float = 0
    steps: int = 0  # of the optimiser
    minutes: float = 0
    checks: int = 12
    patience: int = 4
    seed: int = 0
    loss_weights: Mapping[str, float] = field(default_factory=LOSS_WEIGHTS.copy)

    def going_on_from(self, weights: Weights) -> "Settings":
        for name, theirs in zip(("architecture", "width", "layers"), weights.architecture, strict=False):
            if getattr(self, name) not in (0, "", theirs):
                raise DescantError(f"the weights to go on from have {theirs}, which cannot change", name)
        context = self.context or min(weights.window, self.length or WINDOW)
        sizes = replace(self, architecture=weights.kind, width=weights.width, layers=weights.layers, context=context)
        return replace(sizes, rate=self.rate or RATE * _GOING_ON)

    def settled(self, notes: int, width: int, layers: int, accelerated: bool, devices: int) -> "Settings":
        """For a corpus of so many notes, and an architecture that is shipped at this size."""
        if notes < LARGE_CORPUS:
            width, layers, length, rows = 128, min(layers, 2), WINDOW, 2
        else:
            length, rows = 4 * WINDOW, 32 if accelerated else 1
        length = self.length or length
        rows = self.rows or ceil(rows / devices) * devices
        if rows % devices:
            raise DescantError(f"must be a multiple of {devices}, to be shared among the devices", "rows")
        if self.context > length:
            raise DescantError(f"cannot be longer than a row, which has {length:,} steps", "context")
        enough = max(_PASSES * notes // (rows * length), _FEWEST_STEPS)
        return replace(
            self,
            architecture=self.architecture or TRANSFORMER,
            width=self.width or width,
            layers=self.layers or layers,
            context=self.context or min(length, WINDOW),
            rows=rows,
            length=length,
            rate=self.rate or RATE,
            steps=self.steps or (0 if self.minutes else enough),
        )

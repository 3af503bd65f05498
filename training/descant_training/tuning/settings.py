"""What a user may set for a tuning run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from descant import DescantError
from descant.model.weights import DEFAULT_MODEL

REWARDS = ("harmony", "scale", "rhythm", "diversity", "density")


@dataclass(frozen=True)
class Settings:
    weights: Mapping[str, float] = field(default_factory=lambda: dict.fromkeys(REWARDS, 1.0))  # in that order
    kl: float = 0.3  # the penalty for each nat of divergence, against advantages of spread 1
    rounds: int = 50
    seed: int = 0
    model: str = DEFAULT_MODEL

    def __post_init__(self) -> None:
        if not any(self.weights.values()):
            raise DescantError(f"every reward has the weight 0; give some to one of {', '.join(REWARDS)}")

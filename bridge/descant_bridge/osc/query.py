"""The arguments of Notochord's query, boiled down to what each field of the next event may be."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from descant import values
from descant.errors import DescantError, blaming
from descant.live.constraints import Limit
from descant.writing.sampler import Sampling
from descant_bridge.osc.events import ANONYMOUS, INSTRUMENTS, PITCHES, clamped, is_kit, one_in, seconds, velocity

ANY_INSTRUMENT, ANY_PITCH = frozenset(INSTRUMENTS), frozenset(PITCHES)


class Steering(NamedTuple):
    """How one field is picked from its distribution."""

    sampling: Sampling = Sampling(1)
    quantiles: tuple[float, ...] = (0, 1)
    rank: int | None = None  # from 0, the likeliest


class Query(NamedTuple):
    insts: frozenset[int]
    pitches: frozenset[int]
    drums: frozenset[int]  # the pitches of kits
    time: Limit  # in seconds
    vel: Limit
    steering: Mapping[str, Steering]  # by a Predictor's field

    def pitches_of(self, inst: int) -> frozenset[int]:
        return self.drums if is_kit(inst) else self.pitches


def _set_in(numbers: range) -> values.Parser[frozenset[int]]:
    return lambda value: frozenset(map(one_in(numbers), value if isinstance(value, list) else [value]))


def switch(value: object) -> bool:
    """Most patching languages have no true and false."""
    if (word := str(value).lower()) not in ("true", "1", "1.0", "false", "0", "0.0"):
        raise DescantError(f"must be true or false, 1 or 0, not {value!r:.40}")
    return word.startswith(("t", "1"))


def _unsupported(value: object) -> None:
    if value:
        raise DescantError("is not supported")


def _quantiles(value: object) -> tuple[float, ...]:
    if not isinstance(value, list) or len(value) != 2:
        raise DescantError("must be a list of two numbers from 0 to 1")
    return tuple(sorted(open_end if end is None else _share(end) for open_end, end in enumerate(value)))


_share = clamped(0, 1)
_ARGUMENTS: dict[str, values.Parser[Any]] = {
    "next_inst": one_in(INSTRUMENTS), "include_inst": _set_in(INSTRUMENTS), "exclude_inst": _set_in(range(321)),
    "next_pitch": one_in(PITCHES), "include_pitch": _set_in(PITCHES), "exclude_pitch": _set_in(range(129)),
    "include_drum": _set_in(PITCHES), "allow_anon": switch, "allow_end": switch,
    "next_time": seconds, "min_time": seconds, "max_time": seconds,
    "next_vel": velocity, "min_vel": velocity, "max_vel": velocity,
    "instrument_temp": _share, "pitch_temp": _share, "rhythm_temp": _share,
    "timing_temp": clamped(0, 100), "velocity_temp": clamped(0, 100),
    "truncate_quantile_pitch": _quantiles, "truncate_quantile_time": _quantiles, "index_pitch": one_in(PITCHES),
    "pitch_topk": _unsupported, "sweep_time": _unsupported, "return_params": _unsupported,
}  # fmt: skip


def query_from(arguments: Mapping[str, object]) -> Query:
    """As in Notochord, a `next_` argument overrides the others for its field, and nil is as good as leaving one out."""
    given: dict[str, Any] = {}
    for name, value in arguments.items():
        if name not in _ARGUMENTS:
            raise DescantError(f"is not an argument of a query; these are: {', '.join(_ARGUMENTS)}", name[:80])
        if value is not None:
            with blaming(name):
                given[name] = _ARGUMENTS[name](value)

    insts, pitches = _allowed(given, "inst", ANY_INSTRUMENT), _allowed(given, "pitch", ANY_PITCH)
    drums = given.get("include_drum", pitches)
    if "next_pitch" in given:
        drums = pitches if "next_inst" in given else pitches & drums
    if "next_inst" not in given and not given.get("allow_anon", True):
        insts = insts.difference(ANONYMOUS)
    if not pitches or not drums:
        insts = frozenset(inst for inst in insts if (drums if is_kit(inst) else pitches))
    if not insts:
        raise DescantError("every instrument or every pitch has been excluded")
    return Query(insts, pitches, drums, _range(given, "time", math.inf), _range(given, "vel", 127), _steering(given))


def _allowed(given: dict[str, Any], field: str, everything: frozenset[int]) -> frozenset[int]:
    if f"next_{field}" in given:
        return frozenset([given[f"next_{field}"]])
    included: frozenset[int] = given.get(f"include_{field}", everything)
    return included - given[f"exclude_{field}"] if given.get(f"exclude_{field}") else included


def _range(given: dict[str, Any], field: str, highest: float) -> Limit:
    if (fixed := given.get(f"next_{field}")) is not None:
        return Limit(fixed, fixed)
    low = given.get(f"min_{field}", 0.0)
    # A patch's min_time grows while it waits, and may pass its max_time. It still needs an answer.
    return Limit(low, max(low, given.get(f"max_{field}", highest)))


def _steering(given: dict[str, Any]) -> dict[str, Steering]:
    """Notochord's temperatures for rhythm, instrument and pitch are top-p shares."""
    rhythm, inst, pitch = (
        Sampling(1, top_p=given.get(f"{name}_temp", 1)) for name in ("rhythm", "instrument", "pitch")
    )
    steering = {
        "time": Steering(rhythm, given.get("truncate_quantile_time", (0, 1))),
        "instrument": Steering(inst),
        "pitch": Steering(pitch, given.get("truncate_quantile_pitch", (0, 1)), given.get("index_pitch")),
        "velocity": Steering(Sampling(given.get("velocity_temp", 1))),
    }
    return {field: how for field, how in steering.items() if how != Steering()}

"""Notochord's events, and how it numbers instruments."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from descant import values
from descant.errors import DescantError, blaming
from descant.live.instruments import Instrument

INSTRUMENTS, PITCHES = range(1, 321), range(128)
ANONYMOUS = range(257, 321)
FIRST_KIT, FIRST_ANONYMOUS_KIT = 129, 289
LONGEST_WAIT = 3600.0  # seconds


class Event(NamedTuple):
    inst: int
    pitch: int
    time: float  # seconds since the event before
    vel: float  # 0 ends a note

    @property
    def key(self) -> tuple[int, int]:
        return self.inst, self.pitch


def is_kit(inst: int) -> bool:
    return FIRST_KIT <= inst < ANONYMOUS.start or inst >= FIRST_ANONYMOUS_KIT


def instrument_of(inst: int) -> Instrument:
    """As a Predictor names it."""
    return f"{'drums' if is_kit(inst) else 'unknown' if inst in ANONYMOUS else inst - 1} #{inst}"


def inst_of(instrument: Instrument) -> int:
    return int(str(instrument).partition("#")[2])


def clamped(low: float, high: float) -> values.Parser[float]:
    """Clocks and scaled controllers overshoot, and Notochord takes any number."""

    def parse(value: object) -> float:
        if not isinstance(value, int | float) or value != value:
            raise DescantError(f"must be a number, not {value!r:.40}")
        return float(min(max(value, low), high))

    return parse


def one_in(numbers: range) -> values.Parser[int]:
    """Pure Data sends every number as a float."""

    def parse(value: object) -> int:
        if (number := clamped(-1, numbers.stop)(value)) < numbers.start or number >= numbers.stop:
            raise DescantError(f"must be from {numbers.start} to {numbers[-1]}, not {value!r:.40}")
        return math.floor(number)

    return parse


seconds, velocity = clamped(0, LONGEST_WAIT), clamped(0, 127)


def event_from(given: Mapping[str, object]) -> Event:
    def read(name: str, parse: values.Parser[float]) -> float:
        with blaming(name):
            return parse(given[name])

    if (given["inst"], given["pitch"]) == (0, PITCHES.stop):  # Notochord's start token, which is no note
        return Event(0, PITCHES.stop, read("time", seconds), 0)
    inst, pitch = int(read("inst", one_in(INSTRUMENTS))), int(read("pitch", one_in(PITCHES)))
    return Event(inst, pitch, read("time", seconds), read("vel", velocity))

"""The instruments that a predictor knows, each in one of the model's slots."""

import numpy as np

from descant import values
from descant.errors import DescantError
from descant.model.fields import DRUMS, SLOTS, PartFields
from descant.music.instruments import SOUND_EFFECTS
from descant.music.parts import find_part

# A role or a General MIDI name, a program from 0, "unknown", or any of those with " #2" after it.
Instrument = str | int


class Instruments:
    def __init__(self) -> None:
        self.parts = [PartFields()] * SLOTS
        self.labels: dict[int, Instrument] = {}  # by slot, as they were first named
        self.drums = np.zeros(SLOTS, bool)
        self._slots: dict[tuple[int, str], int] = {}  # the one least lately named first

    def slot(self, value: object) -> int:
        """An instrument beyond the model's 16 takes the slot of the one that has been unused for longest."""
        label = value if isinstance(value, int) else values.text(value)
        identity = _identity(label)
        if (slot := self._slots.pop(identity, None)) is None:
            slot = len(self._slots) if len(self._slots) < SLOTS else self._slots.pop(next(iter(self._slots)))
            program = identity[0]
            self.parts[slot] = PartFields(0 if program in SOUND_EFFECTS else 1 + program)
            self.labels[slot], self.drums[slot] = label, program == DRUMS
        self._slots[identity] = slot
        return slot


def _identity(label: Instrument) -> tuple[int, str]:
    name, _, tag = (part.strip().lower() for part in str(label).partition("#"))
    if name == "unknown":
        return -1, tag
    if name.lstrip("-").isdecimal():
        if len(name) > 3 or not 0 <= int(name) < 128:
            raise DescantError(f"a program is from 0 to 127, not {label!r}")
        return int(name), tag
    part = find_part(name)
    return DRUMS if part.role == "drums" else part.program, tag

"""What each channel of a file is set to play: its program, and whether it is a drum kit."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from descant.music.events import BANK, CONTROL, PROGRAM, SYSEX, Event
from descant.music.roles import DRUM_CHANNEL

_GM2_KIT, _GM2_MELODIC, _XG_KITS = 120, 121, (126, 127)
_GS_PART_CHANNELS = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)
_SOON = 0.25  # beats; a set-up event may trail the first note

_Settings = dict[tuple[bytes, int], list[Event]]  # by port and channel; an event's last byte is the value


class Channels:
    """The set-up events of a whole file."""

    def __init__(self, routed: Iterable[tuple[bytes, Iterable[Event]]]) -> None:
        """`routed` gives runs of events, each with its port."""
        self._programs: _Settings = defaultdict(list)
        self._banks: _Settings = defaultdict(list)
        self._rhythm_parts: _Settings = defaultdict(list)
        self._gs = False
        for port, events in routed:
            for event in events:
                data = event.data
                if data[0] & 0xF0 == PROGRAM:
                    self._programs[port, data[0] & 0x0F].append(event)
                elif data[0] & 0xF0 == CONTROL and data[1] == BANK:
                    self._banks[port, data[0] & 0x0F].append(event)
                elif data[0] == SYSEX and len(data) > 8:
                    self._add_exclusive(port, event)
        for events in (*self._programs.values(), *self._banks.values(), *self._rhythm_parts.values()):
            events.sort()

    def program(self, port: bytes, channel: int, beat: float, own: Sequence[Event]) -> int | None:
        """The program at a beat. A track's `own` events count before those of others on its channel."""
        changes = [event for event in own if event.data[0] & 0xF0 == PROGRAM]
        return _value_at(changes or self._programs[port, channel], beat)

    def is_kit(self, port: bytes, channel: int, beat: float) -> bool:
        bank = _value_at(self._banks[port, channel], beat)
        if (rhythm := _value_at(self._rhythm_parts[port, channel], beat)) is not None:
            return rhythm > 0
        if bank == _GM2_KIT or (bank in _XG_KITS and not self._gs):
            return True
        return channel == DRUM_CHANNEL and bank != _GM2_MELODIC

    def _add_exclusive(self, port: bytes, event: Event) -> None:
        data = event.data
        if data[1] == 0x41 and data[3:6] == b"\x42\x12\x40":
            self._gs = True
            if data[6] >> 4 == 1 and data[7] == 0x15:  # Roland's "use for rhythm part"
                self._rhythm_parts[port, _GS_PART_CHANNELS[data[6] & 0x0F]].append(event._replace(data=data[:9]))
        elif data[1] == 0x43 and data[3:5] == b"\x4c\x08" and data[6] == 0x07:  # Yamaha's "part mode"
            self._rhythm_parts[port, data[5]].append(event._replace(data=data[:8]))


def _value_at(events: Sequence[Event], beat: float) -> int | None:
    before = bisect_right(events, beat + _SOON, key=lambda event: event.beat)
    return events[before - 1].data[-1] if before else None

"""A track's pitch bends in semitones, for a client that plays it."""

from collections.abc import Iterable

from descant.music.events import BEND, CONTROL, DATA_ENTRY, NRPN, RPN, Event

_UNBENT = 8192
_SEMITONES, _CENTS = DATA_ENTRY
_RANGE = dict.fromkeys(RPN, 0)  # the registered parameter that holds the bend's range


def bends(events: Iterable[Event], channel: int) -> list[tuple[float, float]]:
    """Of several on one beat, the last counts. Those of single MPE notes lie on other channels, and are left out."""
    found: dict[float, float] = {}
    selected: dict[int, int] = {}
    reach = {_SEMITONES: 2, _CENTS: 0}
    for beat, _, data in events:
        if data[0] == BEND | channel:
            share = (data[2] << 7 | data[1]) / _UNBENT - 1
            found[beat] = round(share * (reach[_SEMITONES] + reach[_CENTS] / 100), 3)
        elif data[0] == CONTROL | channel:
            _, controller, value = data
            if controller in RPN:
                selected[controller] = value
            elif controller in NRPN:
                selected.clear()
            elif controller in reach and selected == _RANGE:
                reach |= {_CENTS: 0, controller: value}
    return list(found.items())

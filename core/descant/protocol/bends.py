"""A track's pitch bends in semitones, for a client that plays it."""

from collections.abc import Iterable

from descant.music.events import BEND, CONTROL, Event

_UNBENT = 8192
_SEMITONES, _CENTS = 6, 38  # the controllers that enter a parameter's value
_REGISTERED, _UNREGISTERED = (100, 101), (98, 99)  # those that select a parameter; registered 0, 0 is the bend's range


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
            if controller in _REGISTERED:
                selected[controller] = value
            elif controller in _UNREGISTERED:
                selected.clear()
            elif controller in reach and selected == dict.fromkeys(_REGISTERED, 0):
                reach |= {_CENTS: 0, controller: value}
    return list(found.items())

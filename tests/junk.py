"""Seeded requests that are almost right: a good one with some values swapped for odd ones."""

import base64
import copy

from descant.options import WRITING, declared_for
from support import EXAMPLES

ODD = [
    *(None, True, False, 0, -1, 1, 2, 3.5, 1e-9, 1e308, -1e308, 2**64, 10**400, float("nan"), float("inf")),
    *("", " ", "x", "1", "1-2", "=", "1=", "a=b", "3/4", "0/0", "drums", "../..", "\0", "\ud800", "٣", "²", "C" * 999),
    *([], [[]], [None], [1, 2], [[1, 2]], [[0, 0, 0, 1]], [[0, 1, 2]], [[[0], 1, 60, 90]], [{}], ["a", ["b"]]),
    *({}, {"": None}, {"notes": []}, {"1": {}}, {"a": [1]}),
]
_MIDI = (EXAMPLES / "melody.mid").read_bytes()
_TRACK = {"name": "Keys", "program": 4, "channel": 2, "role": "melody", "drums": False, "source": 1}
_CLIP = {
    "tracks": [_TRACK | {"notes": [[0, 1, 60, 90], [4.5, 1, 64, 90]], "controls": [[0, 64, 127]]}],
    "bpm": 100,
    "meter": [4, 4],
    "tempos": [[0, 100], [4, 90]],
    "meters": [[0, [4, 4]]],
    "beats": 8,
}
_NEEDED = {"continue": {"bars": 1}, "generate": {"bars": 1, "parts": "bass"}, "fill": {"range": "1-2"}}


def junk_request(rng):
    task = rng.choice([*WRITING, "inspect", "convert", "score"])
    options = _NEEDED.get(task, {}) | dict.fromkeys(rng.sample(list(declared_for(task)), 2 * (task != "convert")))
    request = copy.deepcopy(
        {"type": task, "version": 1, "include": ["clip", "midi"], "clip": _CLIP, "options": options}
    )
    if rng.random() < 0.3:
        damaged = bytearray(_MIDI)
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        request["midi"] = base64.b64encode(damaged).decode()
    for _ in range(rng.randint(1, 2)):
        holder, key = rng.choice(list(_places(request if rng.random() < 0.6 else {"options": request["options"]})))
        holder[key] = copy.deepcopy(rng.choice(ODD))
    return request


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])

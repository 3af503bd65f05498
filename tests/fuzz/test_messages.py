"""Protocol requests and OSC packets with extreme values, beyond the wrong types that tests/junk.py tries."""

import json
import struct

import pytest

from descant import DescantError
from descant.protocol.handler import Handler, encode
from descant.protocol.live import LiveSession
from descant_bridge.osc.packets import Message, messages_in
from descant_bridge.osc.query import _ARGUMENTS
from descant_bridge.osc.session import Session
from fuzzing import fuzz, nested, seeded
from junk import junk_request

BEATS = (0, 0, 1e-9, 0.26, 1, 3.999, 4, 7.3, 1000, 79_999, 199_999.9)
METERS = ([1, 32], [1, 1], [32, 1], [31, 32], [4, 4], [7, 8])
TEMPOS = (4, 20, 120, 1000)


def answer(events):
    """Raises what the last event refuses."""
    *_, last = events = list(events)
    json.loads(encode({"events": events}), parse_constant=pytest.fail)
    if last["event"] == "error":
        raise DescantError(last["message"])


def extreme_request(rng):
    """Every value is within its limits."""

    def notes():
        beats = BEATS[: rng.choice([8, 8, None])]
        count = rng.choice([0, 1, 3, 12])
        return [
            [rng.choice(beats), rng.choice(beats), rng.choice([0, 60, 127]), rng.choice([1, 127])] for _ in range(count)
        ]

    clip = {
        "tracks": [{"notes": notes(), "drums": rng.random() < 0.3} for _ in range(rng.randint(1, 2))],
        "tempos": [[rng.choice(BEATS), rng.choice(TEMPOS)] for _ in range(rng.randrange(3))],
        "meters": [[rng.choice(BEATS), rng.choice(METERS)] for _ in range(rng.randrange(3))],
        "beats": rng.choice([None, None, None, 0.25, 7.3, 200_000]),
    }
    task = rng.choice(["continue", "fill", "vary", "humanize", "inspect", "convert"])
    options = {"continue": {"bars": 1, "density": 2}, "inspect": {}, "convert": {}}.get(task, {"range": 1})
    hints = {"bpm": rng.choice([20, 400]), "meter": rng.choice(METERS), "pickup": rng.choice([0, 0.01, 32])}
    options |= dict(rng.sample(sorted(hints.items()), rng.randrange(3) * (task != "convert")))
    seed = {} if task in ("inspect", "convert") else {"seed": 0}
    return {"type": task, "clip": clip, "options": options | seed, "include": ["clip", "midi"]}


def test_a_request_at_the_edges_of_its_limits_is_answered_or_refused(tiny):
    handler = Handler({"tiny": tiny})
    outcomes = fuzz(lambda request: answer(handler.events(request)), map(extreme_request, seeded(60)))
    assert outcomes.keys() == {"used", "refused"}


def test_a_loop_whose_notes_all_lie_after_its_end_is_refused(tiny):
    request = {"type": "continue", "clip": {"tracks": [{"notes": [[9, 1, 60, 90]]}], "beats": 4}}
    with pytest.raises(DescantError, match="no notes"):
        answer(Handler({"tiny": tiny}).events(request))


def with_a_deep_value(rng, value):
    changed = value.copy()
    key = rng.choice([name for name in value if name != "type"] if isinstance(value, dict) else range(len(value)))
    further = value[key] and isinstance(value[key], dict | list) and rng.random() < 0.8
    changed[key] = with_a_deep_value(rng, value[key]) if further else nested(rng.choice([list, dict]))
    return changed


def test_a_deeply_nested_value_is_refused_wherever_it_stands(tiny):
    handler = Handler({"tiny": tiny})
    requests = (with_a_deep_value(rng, junk_request(rng) | {"id": 1}) for rng in seeded(80))
    assert fuzz(lambda request: answer(handler.events(request)), requests)["refused"]

    (session := LiveSession(handler)).answer({"type": "jam.start"})
    note = {"instrument": 0, "pitch": 60, "time": 0, "velocity": 90, "duration": 1}
    live = [
        {"type": "jam.play", "id": 1, "version": 1, "beat": 1, "heard": [[0, [144, 60, 90]]]},
        {"type": "jam.steer", "options": {"mode": "solo", "seed": 1, "style": ["none"], "model": "tiny"}},
        {
            "type": "query",
            "feed": [note],
            "limits": note | {"time": {"min": 1}},
            "distribution": "pitch",
            "keep": False,
        },
    ]
    requests = (with_a_deep_value(rng, rng.choice(live)) for rng in seeded(80))
    assert fuzz(lambda request: answer([session.answer(request)]), requests)["refused"]


NUMBERS = (0, 1, -1, 0.5, 1e-30, 60, 127, 128, 129, 320, 3600, 1e30, 2**40, float("inf"), float("nan"))
VALUES = (
    *NUMBERS,
    *NUMBERS,
    None,
    True,
    "",
    "x",
    [],
    [0, 0],
    [1, 0.5],
    [129, 1],
    [None, 0],
    "%JSON:{}",
    "%JSON:[1e999]",
)
VALUES += ("%JSON:" + "[" * 800 + "]" * 800, "%JSON:" + "[" * 30_000, "%JSON:" + "9" * 4000, '%JSON:"\\ud800\\n"')


def extreme_packet(rng):
    event = [rng.choice([1, 129, 320]), rng.choice([0, 60, 127]), rng.choice(NUMBERS), rng.choice(NUMBERS)]
    names = rng.sample([*_ARGUMENTS, "handle"], rng.randrange(4))
    pairs = [item for name in names for item in (name, rng.choice(VALUES))]
    verb, arguments = rng.choice([("feed", event), ("query_feed", pairs), ("feed_query", event + pairs)])
    return Message(f"/notochord/{verb}", arguments).datagram()


@pytest.fixture
def hear(tiny):
    session = Session({"model": tiny, "seed": 0})
    return lambda packet: [reply.datagram() for reply in map(session.answer, messages_in(packet)) if reply]


def test_any_run_of_osc_messages_with_extreme_values_is_answered_or_refused(hear):
    assert fuzz(hear, map(extreme_packet, seeded(150))).keys() == {"used", "refused"}


def test_osc_bundles_that_nest_deeply_or_lie_about_their_sizes_come_to_an_end(hear):
    feed, opening = Message("/notochord/feed", [1, 60, 0, 0]).datagram(), b"#bundle\0" + bytes(8)

    def bundle(rng):
        sizes = [0, 1, 4, 16, len(feed), len(feed), -1, -4, -20, 2**31 - 1]
        parts = [struct.pack(">i", rng.choice(sizes)) + rng.choice([feed, feed, opening, b""]) for _ in range(2)]
        return opening + b"".join(parts) * rng.choice([1, 1, 1, 600])

    deep = opening + (struct.pack(">i", 60_000) + opening) * 3000
    assert fuzz(hear, [deep, *map(bundle, seeded(100))]).keys() == {"used", "refused"}

import json

from websockets.sync.client import connect

from descant.protocol.handler import Handler, encode
from descant.protocol.live import LiveSession
from descant_bridge import limits
from served import ask, receive, send, until

JAM = [
    {"type": "jam.play", "beat": 0},
    {"type": "jam.start", "options": {"key": "C", "seed": 1}},
    *({"type": "jam.play", "beat": beat, "heard": [[beat, [0x90, 60 + beat, 90]]]} for beat in range(6)),
    {"type": "jam.steer", "options": {"density": "dense"}},
    {"type": "jam.panic"},
    {"type": "jam.save"},
    {"type": "query.start", "options": {"seed": 1}},
    {"type": "query", "feed": [{"instrument": "bass", "pitch": 36, "time": 0}]},
]


def test_a_jam_is_answered_in_order_while_the_clients_queue_is_full(socket):
    for _ in range(limits.OPEN_REQUESTS):
        send(socket, type="generate", id="long", options={"bars": 2000})
    for request in JAM:
        send(socket, **request)
    answers = [until(socket, lambda event: event["id"] is None)[-1] for _ in JAM]
    session = LiveSession(Handler())
    assert answers == [json.loads(encode(session.answer(request))) for request in JAM]
    assert [answer["event"] for answer in answers] == ["error"] + ["done"] * (len(JAM) - 1)


def test_the_rate_limit_spares_a_jam(socket):
    ask(socket, type="jam.start")
    for _ in range(count := 2 * limits.MESSAGES_AT_ONCE):
        send(socket, type="jam.play", beat=0)
    assert {receive(socket)["event"] for _ in range(count)} == {"done"}


def test_a_jam_that_races_ahead_stalls_nobody_and_is_its_clients_alone(shared_bridge, socket):
    with connect(shared_bridge.url, max_queue=None, close_timeout=0) as racer:
        ask(racer, type="jam.start", options={"mode": "solo"})
        for step in range(1, 1000):
            send(racer, type="jam.play", beat=8 * step, id=step)
        assert ask(socket, type="generate", options={"bars": 1})[-1]["event"] == "done"
        assert "no jam" in ask(socket, type="jam.panic")[-1]["message"]
        racer.close_socket()

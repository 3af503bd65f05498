import base64
import json
import random

import pytest

import descant
from descant.protocol.handler import Handler, encode
from descant.protocol.live import LiveSession


@pytest.fixture
def ask():
    session = LiveSession(Handler())
    return lambda kind, **fields: json.loads(encode(session.answer({"type": kind, "id": 1, **fields})))


def test_a_jam_plays_what_the_library_does(ask):
    player = descant.Player(seed=1, key="Am")
    expected = player.advance(0) + player.feed(0.5, (0x90, 60, 90)) + player.advance(4)
    started = ask("jam.start", options={"seed": 1, "key": "Am"})
    played = ask("jam.play", beat=4, heard=[[0.5, [0x90, 60, 90]]])
    assert [track["name"] for track in started["tracks"]] == ["Bass", "Drums"]
    assert started["play"] + played["play"] == [[beat, list(data)] for beat, data in expected]
    assert played["next"] == player.next_due
    assert [track["name"] for track in ask("jam.steer", options={"add": "pad"})["tracks"]] == ["Pad"]
    saved = descant.from_bytes(base64.b64decode(ask("jam.save")["midi"]))
    assert [track.name for track in saved.tracks] == ["You", "Bass", "Drums"]


def test_a_query_can_feed_first_and_keep_its_answer(ask):
    feed = [{"instrument": "bass", "pitch": 36, "time": 0}, {"instrument": "flute", "pitch": 76, "time": 1}]
    note = ask("query", feed=feed, limits={"pitch": 38, "time": {"min": 2}}, keep=True)["note"]
    assert (note["instrument"], note["pitch"]) == ("bass", 38)
    times, chances = zip(*ask("query", distribution="time")["distribution"], strict=True)
    assert min(times) >= note["time"] >= 2
    assert sum(chances) == pytest.approx(1)


@pytest.mark.parametrize(
    ("kind", "fields", "field"),
    [
        ("jam.play", {"beat": 1}, "type"),
        ("jam.start", {"options": {"model": "/etc/passwd"}}, "options.model"),
        ("jam.start", {"options": {"mode": "duel"}}, "options.mode"),
        ("query", {"limits": {"pitch": "H9"}}, "limits.pitch"),
        ("query.feed", {"feed": [{"instrument": 0, "time": 0}]}, "feed.0.pitch"),
    ],
)
def test_an_error_names_the_field(ask, kind, fields, field):
    assert ask(kind, **fields)["field"] == field


def test_junk_gets_an_error_and_never_an_exception(ask):
    rng = random.Random(1)
    plain = [None, True, -1, 0, 3.5, 60, 1e300, float("nan"), "", "bass", "time", [], {}, [[]], [[0, [144, 60, 90]]]]
    plain += [[[0, "abc"]], [[0, [999]]], [[0, 5]], {"min": 2}, {"self": 1}]
    names = ["pitch", "time", "instrument", "velocity", "duration", "add", "mode", "key", "breadth", "self"]
    fields = {"jam.start": ["options", "beat"], "jam.play": ["beat", "heard"], "jam.steer": ["options"]}
    fields |= {"jam.locate": ["beat"], "query.start": ["options"], "query": ["feed", "limits", "distribution", "keep"]}

    def junk():
        nested = {name: rng.choice(plain) for name in rng.sample(names, rng.randint(1, 3))}
        return rng.choice([rng.choice(plain), nested, [{"instrument": 1, "pitch": 60, "time": 0} | nested]])

    ask("jam.start", options={"add": "bass"})
    kinds = [rng.choice(list(fields)) for _ in range(1500)]
    answers = [ask(kind, **{name: junk() for name in fields[kind] if rng.random() < 0.7}) for kind in kinds]
    assert {answer["event"] for answer in answers} == {"done", "error"}

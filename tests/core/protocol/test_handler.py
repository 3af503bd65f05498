import asyncio
import base64
import json

import pytest

import descant
from descant.model.engine import Engine
from descant.model.weights import shipped_models
from descant.options import declared_for
from descant.protocol.handler import Handler, encode
from support import EXAMPLES

DUET = descant.load(EXAMPLES / "duet.mid")
MIDI = base64.b64encode((EXAMPLES / "duet.mid").read_bytes()).decode()
NOTES = {"tracks": [{"notes": [[0, 1, 60, 90], [1, 1, 64, 90], [2, 2, 67, 90]]}]}
TASKS = [
    ("continue", descant.extend, {"bars": 3}),
    ("continue", descant.extend, {"bars": 2, "only_new": True, "takes": 3}),
    ("generate", lambda _, **options: descant.generate(**options), {"bars": 2, "meter": "5/4", "chords": "Am F"}),
    ("accompany", descant.accompany, {"add": "bass"}),
    ("fill", descant.fill, {"range": "3-4", "takes": 2}),
    ("vary", descant.vary, {"amount": 0.8}),
    ("humanize", descant.humanize, {}),
]


def events(handler=None, **request):
    """As a client would read them."""
    return [json.loads(encode(event)) for event in (handler or Handler()).events(request)]


def named(name, answer):
    return [event for event in answer if event["event"] == name]


def file_of(event):
    return descant.from_bytes(base64.b64decode(event["midi"]))


@pytest.mark.parametrize(("task", "call", "options"), TASKS)
def test_the_streamed_bars_and_the_take_are_what_the_library_writes(task, call, options):
    options = {"seed": 7, "takes": 1, **options}
    answer = events(type=task, id="a", midi=MIDI, options=options)
    start, takes = answer[0], named("take", answer)
    assert (start["event"], answer[-1]["event"]) == ("start", "done")
    assert {event["id"] for event in answer} == {"a"}
    for take, expected in zip(takes, call(DUET, **options), strict=True):
        assert base64.b64decode(take["midi"]) == expected.to_bytes()
        written = sorted(list(note) for track in expected.tracks for note in track.new)
        assert written and sorted(note for track in take["tracks"] for note in track["notes"]) == written
        bars = [bar for bar in named("bar", answer) if bar["take"] == take["take"]]
        assert [start["start"], *(bar["end"] for bar in bars)] == [*(bar["start"] for bar in bars), start["end"]]
        for track in take["tracks"]:
            parts = [part for bar in bars for part in bar["tracks"] if part["track"] == track["track"]]
            assert [note for part in parts for note in part["notes"]] == track["notes"]


def test_a_takes_changes_turn_the_clip_that_was_sent_into_the_result():
    clip = events(type="inspect", midi=MIDI)[-1]["clip"]
    [take] = named("take", events(type="vary", clip=clip, options={"amount": 0.7}, include=["clip"]))
    for change, before, after in zip(take["tracks"], clip["tracks"], take["clip"]["tracks"], strict=True):
        kept = [note for note in before["notes"] if note not in change["removed"]]
        assert change["removed"] and sorted(kept + change["notes"]) == after["notes"]


def test_the_seed_that_is_reported_makes_the_take_again():
    first = events(type="continue", clip=NOTES, options={"bars": 2})
    assert events(type="continue", clip=NOTES, options={"bars": 2, "seed": first[0]["seed"]}) == first


def test_a_loop_length_says_where_the_clip_ends():
    assert events(type="continue", clip=NOTES | {"beats": 16}, options={"bars": 1})[0]["start"] == 16


def test_inspect_and_score_agree_with_the_library():
    clip = events(type="inspect", midi=MIDI)[-1]["clip"]
    expected = descant.inspect(DUET)
    assert [track["notes"] for track in clip["tracks"]] == [track["notes"] for track in expected["tracks"]]
    assert (clip["bpm"], clip["key"]) == (expected["bpm"], expected["key"])
    assert events(type="score", midi=MIDI)[-1]["nats_per_note"] == descant.score(DUET)["nats_per_note"]


def test_describe_lists_every_option():
    described = events(type="describe")[-1]
    assert all(list(options) == list(declared_for(task)) for task, options in described["options"].items())
    assert described["options"]["vary"]["keep"]["choices"] == ["rhythm", "pitches"]
    assert len(described["instruments"]) == 128


def test_requests_name_models_never_paths():
    path = str(shipped_models()["small"])
    handler = Handler({"mine": path})
    assert events(handler, type="generate", options={"bars": 1})[-1]["event"] == "done"
    assert events(handler, type="generate", options={"model": path})[-1]["field"] == "options.model"


@pytest.mark.parametrize(
    ("field", "request_"),
    [
        ("type", {"type": "compose"}),
        ("version", {"version": 2}),
        ("id", {"id": [1]}),
        ("bars", {"bars": 4}),
        ("options", {"options": []}),
        ("options.bars", {"options": {"bars": 0}}),
        ("options.barz", {"options": {"barz": 4}}),
        ("options.key", {"options": {"key": "H sharp lydian-ish"}}),
        ("options.tracks", {"options": {"tracks": "9"}}),
        ("options.range", {"type": "fill", "options": {"range": "3-40"}}),
        ("options.role", {"type": "inspect", "options": {"role": "9=bass"}}),
        ("options.role", {"type": "score", "options": {"role": "9=bass"}}),
        ("include", {"include": ["wav"]}),
        ("midi", {"midi": "bm90IG1pZGk="}),
        ("clip", {"clip": None}),
        ("clip", {"clip": {"tracks": []}}),
        ("clip", {"type": "score", "clip": {"tracks": []}}),
        ("clip.bpm", {"clip": NOTES | {"bpm": -1}}),
        ("clip.tracks.0.channel", {"clip": {"tracks": [{"notes": [], "channel": 17}]}}),
        ("clip.tracks.0.notes.1", {"clip": {"tracks": [{"notes": [[0, 1, 60, 90], [1, 1, 128, 90]]}]}}),
    ],
)
def test_an_error_names_the_field(field, request_):
    [error] = events(**{"type": "continue", "clip": NOTES} | request_)
    assert (error["event"], error["field"]) == ("error", field)
    assert error["message"].startswith(f"{field}: ")


def test_an_asynchronous_engine_gives_the_same_events():
    class Later(Engine):
        async def run(self, *arguments):
            await asyncio.sleep(0)
            return super().run(*arguments)

    async def drive(responding):
        answer, result = [], None
        while not answer or answer[-1]["event"] != "done":
            item = responding.send(result)
            result = answer.append(item) if isinstance(item, dict) else await item
        return answer

    request = {"type": "continue", "midi": MIDI, "options": {"bars": 2, "takes": 2, "seed": 3}}
    assert asyncio.run(drive(Handler(make_engine=Later).respond(request))) == list(Handler().events(request))


def test_requests_may_be_interleaved():
    handler = Handler()
    requests = [{"type": "generate", "options": {"bars": 3, "seed": seed, "parts": "bass"}} for seed in (1, 2)]
    together = list(zip(*map(handler.events, requests), strict=False))
    for column, request in zip(zip(*together, strict=True), requests, strict=True):
        assert list(column) == list(handler.events(request))[: len(column)]

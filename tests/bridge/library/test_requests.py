import base64
import os

import pytest
from websockets import Headers, Request
from websockets.sync.client import connect

from descant_bridge.access import Access
from kept_takes import as_option, tune
from served import ask, serving
from support import EXAMPLES
from tiny_model import random_style

MELODY = base64.b64encode((EXAMPLES / "melody.mid").read_bytes()).decode()
TUNE = base64.b64encode(tune().to_bytes()).decode()
GENERATE = {"type": "generate", "options": {"bars": 1, "parts": "melody", "seed": 1}}


def answer(socket, verb, **fields):
    return ask(socket, type=f"library.{verb}", id=verb, **fields)[-1]


def keep(socket, **fields):
    return answer(socket, "keep", **fields)["take"]["number"]


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("continue", {"bars": 1, "only-new": True}),
        ("accompany", {"add": "bass"}),
        ("fill", {"range": 2}),
        ("vary", {}),
        ("humanize", {}),
        (
            "continue",
            {"bars": 1, "style": [as_option(random_style("me"), 0.7), as_option(random_style("you", seed=1))]},
        ),
    ],
)
def test_a_take_is_kept_and_made_again_byte_for_byte(socket, task, options):
    request = {"type": task, "midi": MELODY, "options": options | {"takes": 2}}
    start, *_, take, _ = ask(socket, **request)
    number = keep(socket, request=request, seed=start["seed"], take=2, midi=take["midi"])
    remade = answer(socket, "again", number=number)
    assert (remade["id"], remade["midi"], remade["differences"]) == ("again", take["midi"], [])

    kept = answer(socket, "get", number=number, request=True)
    assert [kept["take"][fact] for fact in ("seed", "model", "weights")] == [start["seed"], "small", start["weights"]]
    assert ask(socket, **kept["request"])[-2]["midi"] == kept["midi"] == take["midi"]


def test_a_request_alone_is_written_and_kept(socket):
    made = ask(socket, **GENERATE, include=["midi"])[-2]["midi"]
    assert answer(socket, "get", number=keep(socket, request=GENERATE))["midi"] == made


def test_making_again_says_what_differs_or_is_missing(socket):
    notes, cause = answer(socket, "again", number=keep(socket, request=GENERATE, midi=TUNE))["differences"]
    assert notes.startswith("the result lacks 4 of the 4 kept notes and has ")
    assert "edited or stopped" in cause
    reseeded = answer(socket, "again", number=keep(socket, request=GENERATE), seed=2)
    assert reseeded["differences"][1:] == ["the seed was 1 and is now 2"]

    number = keep(socket, request=GENERATE, midi=TUNE, weights="0123")
    assert "id 0123, and those weights are not here (small now" in answer(socket, "again", number=number)["message"]
    assert "id was 0123 and is now" in answer(socket, "again", number=number, model="small")["differences"][1]
    assert answer(socket, "again", number=keep(socket, request=GENERATE, model="renamed"))["differences"] == []
    assert "without a request" in answer(socket, "again", number=keep(socket, midi=TUNE))["message"]


def test_takes_are_renamed_starred_found_and_deleted(socket):
    number = keep(socket, clip={"tracks": [{"notes": [[0, 1, 60, 90]]}]})
    entry = answer(socket, "change", number=number, name=" Колыбельная ", starred=True)["take"]
    assert (entry["name"], entry["starred"]) == ("Колыбельная", True)
    assert answer(socket, "list", search="колыб", starred=True)["takes"] == [entry]
    assert answer(socket, "get", number=number)["file"] == f"{number}-Колыбельная.mid"
    assert answer(socket, "delete", number=number)["take"] == entry
    assert answer(socket, "list", search="колыб")["total"] == 0


@pytest.mark.parametrize(
    ("verb", "fields", "field"),
    [
        ("keep", {}, "clip"),
        ("keep", {"midi": "junk"}, "midi"),
        ("keep", {"clip": {"tracks": []}}, None),
        ("keep", {"midi": TUNE, "name": "x" * 201}, "name"),
        ("keep", {"request": []}, "request"),
        ("keep", {"request": {"type": "describe"}}, "request"),
        ("keep", {"request": {"type": "generate"}}, "seed"),
        ("keep", {"request": {"type": "generate", "options": {"model": "/etc/hosts"}}}, "request.options.model"),
        ("keep", {"request": GENERATE, "take": 2}, "take"),
        ("list", {"search": "x " * 2000}, "search"),
        ("list", {"limit": -1}, "limit"),
        ("get", {}, "number"),
        ("get", {"number": "1 OR 1"}, "number"),
        ("get", {"number": 2**70}, "number"),
        ("change", {"number": 1, "name": " "}, "name"),
        ("delete", {"number": 10**9}, None),
    ],
)
def test_a_bad_request_is_refused_and_keeps_nothing(socket, verb, fields, field):
    before = answer(socket, "list")
    refusal = answer(socket, verb, **fields)
    assert (refusal["event"], refusal["field"]) == ("error", field)
    assert "fault" not in refusal["message"]
    assert answer(socket, "list") == before


def test_a_model_is_named_and_never_a_path(socket):
    assert answer(socket, "again", number=keep(socket, request=GENERATE), model="x.npz")["field"] == "model"


@pytest.mark.parametrize("shared", [False, True])
def test_the_token_opens_the_library_only_if_it_is_shared(shared, tmp_path):
    arguments = ["--allow-origin", "https://example.org", *["--share-library"] * shared]
    with (
        serving(*arguments, env=os.environ | {"DESCANT_DATA": str(tmp_path)}) as served,
        connect(served.url) as own,
        connect(served.url, origin="https://example.org") as foreign,
    ):
        take = {"number": keep(own, request=GENERATE)}
        asked = {"list": {}, "keep": {"midi": TUNE}, **dict.fromkeys(("get", "change", "again", "delete"), take)}
        answers = [answer(foreign, verb, **fields) for verb, fields in asked.items()]
        assert {each["event"] for each in answers} == {"done" if shared else "error"}
        assert shared or all("--share-library" in each["message"] for each in answers)
        assert [entry["number"] for entry in answer(own, "list")["takes"]] == [2 if shared else 1]


def test_another_computer_is_not_trusted_whatever_host_it_claims():
    access, request = Access("long-enough-token", remote=True), Request("/", Headers(Host="127.0.0.1:7440"))
    assert [access.trusts(request, peer) for peer in ("127.0.0.1", "192.0.2.7")] == [True, False]

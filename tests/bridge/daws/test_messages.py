"""The files that a Lua script and Descant exchange."""

import json
import os
import random

import pytest
from lupa.lua54 import LuaError, LuaRuntime

from descant_cli.main import main
from support import ROOT, run_descant

JSON = LuaRuntime().globals().dofile(str(ROOT / "bridge/daws/descant_daws/lua/json.lua"))


def anything(rng, depth):
    text = "".join(rng.choices('a "\\/\n\t\x00\x1f[]{},:%é🎹', k=rng.randrange(6)))
    inner = [anything(rng, depth - 1) for _ in range(rng.randrange(4) * bool(depth))]
    numbers = rng.randrange(-(2**40), 2**40), rng.uniform(-1, 1) * 10 ** rng.randrange(-12, 12)
    return rng.choice([text, *numbers, True, False, inner, {text + str(n): v for n, v in enumerate([1, *inner])}])


def test_json_comes_through_lua_unchanged():
    rng = random.Random(0)
    for _ in range(500):
        value = anything(rng, 3)
        text = json.dumps(value, ensure_ascii=False, indent=rng.choice([None, 1]))
        assert json.loads(JSON.encode(JSON.decode(text))) == value


@pytest.mark.parametrize("text", ["", '"open', "[1,", '{"a" 1}', "[1 2]", "NaN"])
def test_lua_refuses_broken_json(text):
    with pytest.raises(LuaError):
        JSON.decode(text)


@pytest.mark.parametrize(
    ("request_", "answer"),
    [
        (b"{", "not JSON"),
        (b'{"type": "dance"}', "type: "),
        (b'{"type": "vary", "options": 3}', "options: "),
        (
            b'{"type": "continue", "clip": {"tracks": [{"name": "Fl\xfcgel", "notes": [[0, 1, 60, 90]]}]}}',
            "Fl\ufffdgel",
        ),
    ],
)
def test_every_request_gets_an_answer(tmp_path, request_, answer):
    (tmp_path / "request").write_bytes(request_)
    assert main(["request", str(tmp_path / "request"), str(tmp_path / "answer")]) == 0
    assert answer in (tmp_path / "answer").read_text(encoding="utf-8")


def test_a_link_ends_and_tidies_up_when_its_daw_has_fallen_silent(tmp_path, bridge):
    for name in ("daw.alive", "daw.call"):
        (tmp_path / name).touch()
    os.utime(tmp_path / "daw.alive", (0, 0))
    assert run_descant("link", "Ardour", tmp_path / "daw", "--port", bridge.port).returncode == 0
    assert not list(tmp_path.iterdir())

import base64
import io
import shutil
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pytest

import descant
from descant import DescantError, Player, Predictor
from descant.model.archive import pack, unpack
from descant.model.style import load_style, style_from_bytes
from descant.model.weights import load_weights
from descant.options import parse_options
from descant.protocol.handler import Handler
from descant.protocol.live import LiveSession
from support import EXAMPLES
from tiny_model import random_style, tiny_checkpoint

DUET = descant.load(EXAMPLES / "duet.mid")
TASKS = {
    "continue": lambda **options: descant.extend(DUET, bars=2, **options),
    "generate": lambda **options: descant.generate(bars=2, **options),
    "accompany": lambda **options: descant.accompany(DUET, add="bass", **options),
    "fill": lambda **options: descant.fill(DUET, range="3-4", **options),
    "vary": lambda **options: descant.vary(DUET, range="1-4", amount=0.6, **options),
    "humanize": lambda **options: descant.humanize(DUET, range="1-2", **options),
}
A, B = random_style("a", seed=1), random_style("b", rank=3, seed=2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("styles")
    for name, style in {"a": A, "b": B, "me, myself + I": A}.items():
        (folder / f"{name}.npz").write_bytes(style.to_bytes())
    return folder


def generated(**options):
    return descant.generate(bars=2, seed=1, **options).to_bytes()


@pytest.mark.parametrize("task", TASKS)
def test_a_style_changes_every_task_and_at_strength_0_changes_no_byte(task):
    plain, zero, styled = (TASKS[task](seed=1, style=style).to_bytes() for style in (None, (A, 0), A))
    assert plain == zero != styled


def test_styles_add_up():
    weights = load_weights("small")
    both = weights.styled(parse_options("score", {"style": {A: 0.7, B: 0.4}}).style).matrix("up0")
    effects = (strength * np.matmul(*style.factors["up0"]) for style, strength in ((A, 0.7), (B, 0.4)))
    np.testing.assert_allclose(both, weights.matrix("up0") + sum(effects), atol=1e-6)
    assert len({generated(style=style) for style in (None, A, B, [A, B])}) == 4


def test_the_dial_moves_the_score_step_by_step():
    nats = [descant.score(DUET, style=(A, strength))["nats_per_note"]["total"] for strength in (0, 1, 2)]
    assert nats[0] < nats[1] < nats[2]  # a random style can only do harm


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a.npz", [("a", 1)]),
        (" a.npz : 0.7 ", [("a", 0.7)]),
        ("a.npz:0,7", [("a", 0.7)]),
        ("a.npz=70%", [("a", 0.7)]),
        ("a.npz:.5,b.npz", [("a", 0.5), ("b", 1)]),
        ("a.npz:1, b.npz:0,25", [("a", 1), ("b", 0.25)]),
        ("a.npz + b.npz:2", [("a", 1), ("b", 2)]),
        ("me, myself + I.npz:0.3", [("me, myself + I", 0.3)]),
        ("Bach:0.5,b.npz", [("bach", 0.5), ("b", 1)]),
        (["a.npz:0.5", ("b.npz", 0.25)], [("a", 0.5), ("b", 0.25)]),
        ({"a.npz": 0.5}, [("a", 0.5)]),
        ("none", []),
        ("", []),
    ],
)
def test_styles_as_people_type_them(folder, monkeypatch, typed, meant):
    monkeypatch.chdir(folder)
    assert [(style.name, strength) for style, strength in parse_options("vary", {"style": typed}).style] == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("mozart", "no such style or file .shipped: bach"),
        ("a.npz:3", "from 0 to 2"),
        ("a.npz:-1", "from 0 to 2"),
        (["a.npz"] * 9, "at most 8"),
        (str(EXAMPLES / "duet.mid"), "not a Descant style file"),
    ],
)
def test_a_wrong_style_is_refused_with_its_cause(folder, monkeypatch, typed, cause):
    monkeypatch.chdir(folder)
    with pytest.raises(DescantError, match=cause):
        descant.generate(style=typed)


def test_weights_and_styles_are_not_taken_for_each_other(folder, tmp_path):
    with pytest.raises(DescantError, match="a style, not a model"):
        descant.generate(model=folder / "a.npz")
    with pytest.raises(DescantError, match="weights, not a style"):
        descant.generate(style=tiny_checkpoint(tmp_path / "tiny.npz"))


def test_a_style_selects_its_weights_and_refuses_others(tmp_path):
    model = tiny_checkpoint(tmp_path / "tiny.npz")
    style = replace(random_style("mine", model=str(model)), weights_name="tiny.npz")
    (path := tmp_path / "mine.npz").write_bytes(style.to_bytes())
    assert generated(style=path) == generated(style=path, model=model) != generated(model=model)
    with pytest.raises(DescantError, match=r"mine was learned on tiny\.npz .* does not fit"):
        generated(style=path, model="small")
    (tmp_path / "away").mkdir()
    with pytest.raises(DescantError, match="which is not here"):
        generated(style=shutil.copy(path, tmp_path / "away"))


def test_a_newer_or_damaged_style_file_is_refused():
    tensors, header = unpack(io.BytesIO(A.to_bytes()), 10**7)
    with pytest.raises(DescantError, match="newer Descant"):
        style_from_bytes(pack(tensors, header | {"style_version": 2}))
    with pytest.raises(DescantError, match="damaged"):
        style_from_bytes(pack({**tensors, "up0.a": tensors["up0.a"] * np.nan}, header))
    with pytest.raises(DescantError, match="damaged"):
        generated(style=style_from_bytes(pack({**tensors, "up0.a": tensors["up0.a"][1:]}, header)))


def test_a_changed_file_is_read_again(tmp_path):
    (path := tmp_path / "me.npz").write_bytes(A.to_bytes())
    assert load_style(path).factors["up0"][0].shape[1] == 2
    path.write_bytes(B.to_bytes())
    assert load_style(path).factors["up0"][0].shape[1] == 3


def request(style):
    return {"type": "generate", "options": {"bars": 2, "seed": 1, "style": style}, "include": ["midi"]}


def midi_of(events):
    return base64.b64decode(events[-2]["midi"])


def test_requests_that_take_turns_keep_their_own_styles(folder):
    handler = Handler(styles={"A": folder / "a.npz"})
    whole_file = {"data": base64.b64encode(B.to_bytes()).decode(), "strength": 0.5}
    sent = [None, "a", {"name": "A", "strength": 0.3}, whole_file, ["a:0.3", whole_file], "a:2"]
    meant = [None, A, (A, 0.3), (B, 0.5), {A: 0.3, B: 0.5}, (A, 2)]
    running = [handler.events(request(style)) for style in sent]
    answers = [[*filter(None, events)] for events in zip(*zip_longest(*running), strict=True)]
    assert list(map(midi_of, answers)) == [generated(style=style) for style in meant]


def test_a_request_cannot_name_a_path(folder):
    (error,) = Handler().events(request(str(folder / "a.npz")))
    assert (error["field"], "must be the name of a style" in error["message"]) == ("options.style", True)


def test_a_default_style_gives_way_to_the_request():
    handler = Handler(default_style=parse_options("generate", {"style": A}).style)
    assert midi_of([*handler.events(request(None))]) == generated(style=A)
    assert midi_of([*handler.events(request("none"))]) == generated()


def jam(start, steered):
    player = Player(mode="solo", seed=1, style=start)
    before = player.advance(4)
    return before, player.steer(style=steered) + player.advance(16)


def test_the_dial_turns_during_a_jam():
    plain, zero, turned, styled = jam(None, None), jam((A, 0), (B, 0)), jam(None, A), jam(A, A)
    assert plain == zero
    assert turned[0] == plain[0] != styled[0]
    assert turned[1] != plain[1]


def test_steering_a_jam_keeps_its_style_and_refuses_one_of_other_weights(tmp_path):
    def played(*steering):
        session = LiveSession(Handler(default_style=parse_options("jam", {"style": B}).style))
        data = base64.b64encode(A.to_bytes()).decode()
        session.answer({"type": "jam.start", "options": {"mode": "solo", "seed": 1, "style": {"data": data}}})
        told = [session.answer({"type": "jam.steer", "options": options})["event"] for options in steering]
        return told, session.answer({"type": "jam.play", "beat": 8})["play"]

    other = random_style("other", model=str(tiny_checkpoint(tmp_path / "tiny.npz")))
    told, notes = played({"style": {"data": base64.b64encode(other.to_bytes()).decode()}}, {})
    player = Player(mode="solo", seed=1, style=A)
    player.advance(player.start), player.steer()
    assert told == ["error", "done"]
    assert notes == [[beat, list(data)] for beat, data in player.advance(8)]


def test_queries_feel_a_style():
    def chances(style):
        predictor = Predictor(style=style)
        predictor.feed("melody", 60, 0)
        return predictor.distribution("pitch", time=1)

    assert chances(None) == chances((A, 0)) != chances(A)

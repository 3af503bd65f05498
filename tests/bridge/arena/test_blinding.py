"""Nothing that a client can get before the vote tells the sides apart."""

import asyncio
import json
from dataclasses import replace
from itertools import pairwise, repeat
from random import Random
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import urlopen

import numpy as np
import pytest
from websockets.sync.client import connect

import descant
from arena_rig import arena, performance, save_style
from descant import DescantError, Note
from descant.midi.folders import midi_files
from descant.model.fields import DURATIONS
from descant_bridge.arena import server
from descant_bridge.arena.briefs import Brief, folder_briefs
from descant_bridge.arena.contestants import Contestant, enter
from descant_bridge.arena.matches import Side, make_match
from descant_bridge.arena.sketches import MELODIES
from descant_bridge.arena.votes import Votes
from served import ask

BRIEF = Brief.of(MELODIES[0].clip(), 4, "A folk tune")


def stand_in(name, act):
    """A contestant that does something, and answers with silence."""
    return SimpleNamespace(id=name, name=name, options=True, answer=lambda brief, _: (act(), brief.whole)[1])


def fetched(address):
    try:
        with urlopen(address) as response:
            return f"{response.headers}{response.read().decode()}"
    except HTTPError as refusal:
        with refusal:
            return f"{refusal.code} {refusal.read().decode()}"


def test_no_response_log_or_file_names_a_side_before_the_vote(tmp_path, quagga, zebra):
    style, data = save_style(tmp_path / "narwhal.npz", model=zebra), tmp_path / "data"
    names = [f"{zebra} --style {style}:0.75 --mood dreamy", "real"]
    with (
        (log := tmp_path / "log").open("w") as errors,
        arena(data, *names, "--midi", quagga, "--bars", 4, stderr=errors) as served,
        connect(served.url) as socket,
    ):

        def stored():
            return b"".join(path.read_bytes() for path in data.iterdir()).decode("latin-1")

        (offer,) = ask(socket, type="arena.match")
        name = offer["match"]
        refused = [ask(socket, type="arena.vote", match=name, choice=choice) for choice in ("", "c", None, ["a"])]
        refused += [ask(socket, type=kind, match=name) for kind in ("describe", "score", "library.list", "arena.match")]
        assert {events[-1]["event"] for events in refused} == {"error"}
        for path in (name, f"{name}/a.mid", "a.mid", "arena.sqlite3", "../arena.sqlite3", "ratings", "matches"):
            assert fetched(served.page + path) == "404 Not found.\n"
        before = json.dumps([offer, refused]) + fetched(served.page) + stored()
        (verdict,) = ask(socket, type="arena.vote", match=name, choice="a")
        after = json.dumps(verdict) + stored()
        served.process.terminate()
        before += served.process.stdout.read()

    before += log.read_text()
    secrets = ["narwhal", "zebra", "dreamy", "quagga", "tapir", str(verdict["seed"])]
    secrets += [side["id"] for side in verdict["sides"]]
    assert [secret for secret in [*secrets, "Okapi"] if secret in before] == []
    assert [secret for secret in secrets if secret in after] == secrets
    assert [side["name"] for side in verdict["sides"]] in (
        pair := ["zebra + narwhal:0.75, mood dreamy", "real (quagga)"],
        pair[::-1],
    )


def test_what_is_sent_depends_on_the_notes_alone():
    match = make_match([stand_in(name, list) for name in "xy"], repeat(BRIEF), {}, Random(0))
    match = match._replace(sides=[side._replace(notes=[[Note(16, 1, 60 + n)]]) for n, side in enumerate(match.sides)])
    others = [Side(Contestant(f"id{n}", f"name{n}"), side.notes) for n, side in enumerate(match.sides)]
    assert match._replace(sides=others, seed=1, brief=replace(BRIEF, source="other")).blind() == match.blind()
    swapped = match._replace(sides=match.sides[::-1]).blind()
    assert swapped == match.blind() | {"sides": match.blind()["sides"][::-1]}


def test_a_side_follows_neither_the_listing_nor_the_order_of_the_work_nor_the_seed():
    worked, chance = [], Random(0)
    field = [stand_in(name, lambda name=name: worked.append(name)) for name in "xy"]
    matches = [make_match(field, repeat(BRIEF), {}, chance) for _ in range(200)]
    firsts = np.array([match.sides[0].contestant.name for match in matches])
    odd_seeds = np.array([match.seed % 2 for match in matches])
    for guesses in ("x", worked[::2], np.where(odd_seeds, "x", "y")):
        assert 0.38 < np.mean(firsts == guesses) < 0.62
    assert len({match.id for match in matches}) == 200


def test_a_failure_on_one_side_is_never_told(capsys):
    def fail():
        raise RuntimeError("zebra is broken")

    sound, broken, chance = [stand_in(name, list) for name in "xy"], stand_in("zebra", fail), Random(0)
    for _ in range(5):
        match = make_match([broken, *sound], repeat(BRIEF), {}, chance)
        assert {side.contestant.name for side in match.sides} == {"x", "y"}
    with pytest.raises(DescantError, match="no match could be made") as refusal:
        make_match([broken, sound[0]], repeat(BRIEF), {}, chance)
    assert "zebra" not in f"{refusal.value} {refusal.value.__context__} {capsys.readouterr()}"


def test_the_time_that_a_match_takes_does_not_say_who_made_it(tmp_path, monkeypatch):
    now, released = [0.0], []

    def spend(seconds):
        now[0] += seconds

    async def sleep(seconds):
        spend(seconds)

    async def put(_):
        released.append(now[0])
        if len(released) == 12:
            raise EOFError

    field = [stand_in(str(cost), lambda cost=cost: spend(cost)) for cost in (0.01, 0.13, 0.42)]
    host = server.Arena({"arena.html": tmp_path}, Votes(tmp_path), field, 4)
    monkeypatch.setattr(server, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(asyncio, "sleep", sleep)
    monkeypatch.setattr(host._ready, "put", put)
    with pytest.raises(EOFError):
        asyncio.run(host.keep_stocked())
    assert np.diff(released) == pytest.approx(server.PACE_SECONDS)


def tells(tracks, end=32):
    """What a person's recording has, and a model's answer does not."""
    tune, chords, hits = tracks
    notes = [*tune, *chords, *hits]
    stops = {round(note.onset, 6) for note in notes} | {end}
    found = {
        "fine timing": any(abs(note.onset * 12 - round(note.onset * 12)) > 1e-6 for note in notes),
        "fine velocities": any(note.velocity % 4 != 2 for note in notes),
        "fine lengths": any(
            not np.isclose(note.duration, DURATIONS).any() and round(note.end, 6) not in stops for note in notes
        ),
        "legato": any(note.end > following.onset + 1e-6 for note, following in pairwise(tune)),
        "long drum notes": any(note.duration > 0.25 for note in hits),
        "ringing on": any(note.end > end + 1e-6 for note in notes),
    }
    return [name for name, present in found.items() if present]


def test_the_real_continuation_has_none_of_a_recordings_fingerprints(quagga):
    raw = descant.load(quagga / "tapir-0.mid")
    assert len(tells([track.notes for track in raw.tracks])) == 6
    briefs = folder_briefs(midi_files(quagga), 4, True, chance := Random(0), set())
    for _ in range(4):
        match = make_match(enter(["small", "real"], quagga), briefs, {}, chance)
        offer = match.blind()
        assert offer.keys() == {"match", "bpm", "meter", "prompt_bars", "answer_bars", "tracks", "sides"}
        assert [track.keys() for track in offer["tracks"]] == [{"program", "drums", "notes"}] * 3
        assert tells([track["notes"] for track in offer["tracks"]], end=16) == []
        for side in offer["sides"]:
            assert tells(side) == []
            assert min(note.onset for notes in side for note in notes) >= 16
        (real,) = (side.notes for side in match.sides if side.contestant.options is None)
        played = descant.load(quagga / match.brief.source).tracks[0].notes[16:]
        assert [(note.onset, note.pitch) for note in real[0]] == [(round(note.onset), note.pitch) for note in played]
        assert {note.duration for note in real[1]} == {3.5}  # the pedal is heard, as length


def test_a_models_answer_and_a_loose_recording_of_it_are_sent_alike(tmp_path):
    small, real = enter(["small", "real"], tmp_path)
    brief, rng = Brief.of(performance(0), 4, ""), Random(0)
    take = small.answer(brief, 1)

    def loosely(note):
        return note._replace(onset=note.onset + rng.uniform(0, 0.03), velocity=note.velocity + rng.randint(-2, 1))

    tracks = [replace(track, name="Take 7", notes=list(map(loosely, track.notes))) for track in take.tracks]
    recorded = Brief.of(replace(take, tracks=tracks), 4, "")
    model = SimpleNamespace(id="model", answer=lambda *_: take)
    first, second = make_match([model, real], iter([recorded]), {}, rng).blind()["sides"]
    assert all(first)
    assert json.dumps(first) == json.dumps(second)

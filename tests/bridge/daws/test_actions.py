"""The actions that a musician runs from inside Ardour and REAPER."""

import json

import pytest

from studios import clip, project
from studios.music import CHORDS, NAME, TUNE, in_order, same_notes, written
from tiny_model import random_style

pytestmark = pytest.mark.parametrize("daw", ["ardour", "reaper"])


def test_continues_the_selected_clip_over_the_other_tracks(open_daw, daw):
    studio = open_daw(daw, project({NAME: [clip(4, 12, TUNE, channel=3)], "Pad": [clip(4, 20, CHORDS)]}))
    before = studio.snapshot()
    assert studio.act("continue", {"bars": "2", "seed": "5", "creativity": "0,7"}) == []

    after = studio.snapshot()
    new = after[NAME].pop()
    assert after == before
    assert (new["start"], new["stop"], new["channel"], new["muted"]) == (12, 20, 3, False)
    expected = written("continue", {NAME: TUNE, "Pad": CHORDS}, bars=2, seed=5, creativity=0.7, tracks=1)[0]
    assert in_order(new["notes"]) == same_notes(expected.new, shift=-8)
    assert studio.undo_steps() == ["Descant continue, seed 5"]


def test_adds_parts_on_new_tracks_in_one_undo_step(open_daw, daw):
    studio = open_daw(daw, project({"Keys": [clip(0, 8, TUNE)]}))
    assert studio.act("accompany", {"add": "bass, drums", "chords": "Am F", "seed": "1"}) == []

    after = studio.snapshot()
    _, *parts = written("accompany", {"Keys": TUNE}, add="bass,drums", chords="Am F", seed=1)
    for part, channel in zip(parts, (1, 10), strict=True):
        (new,) = after[f"{part.name} (Descant)"]
        assert (new["start"], new["stop"], new["channel"]) == (0, 8, channel)
        assert in_order(new["notes"]) == same_notes(part.notes)
    assert len(studio.undo_steps()) == 1


def test_a_style_and_its_strength_reach_the_notes(open_daw, daw, tmp_path):
    random_style("mine").save(path := tmp_path / "my style, 2.npz")
    studio = open_daw(daw, project({"Keys": [clip(0, 8, TUNE)]}))
    assert studio.act("continue", {"bars": "2", "seed": "5", "style": f"{path}:0.7"}) == []

    styled, *others = (
        written("continue", {"Keys": TUNE}, bars=2, seed=5, tracks=1, style={path: strength})[0].new
        for strength in (0.7, 0, 1)
    )
    assert styled not in others
    assert in_order(studio.snapshot()["Keys"][1]["notes"]) == same_notes(styled, shift=-8)


def test_a_mistake_is_explained_and_the_dialog_comes_back(open_daw, daw, tmp_path):
    studio = open_daw(daw, project({"Keys": [clip(0, 8, TUNE)]}))
    before, trap = studio.snapshot(), tmp_path / "ran"
    (message,) = studio.act("continue", {"chords": f"<Am&; touch {trap} '\"$(touch {trap})"})
    assert message.startswith("chords: ")
    assert not trap.exists()
    assert studio.snapshot() == before

    (message,) = studio.act("continue", {"bars": "many", "key": "Am"}, {"bars": "1"})
    assert message.startswith("bars: ")
    assert studio.act("continue", {}) == []  # one bar again, as last time
    after = studio.snapshot()
    assert after["Keys"][1]["stop"] == after["Keys (Descant)"][0]["stop"] == 12
    assert not list(tmp_path.glob("*/.local/share/descant/*/messages/*-*"))


def test_says_what_is_missing(open_daw, daw, home):
    drums_and_bass = [[0, 1, 36, 90, 10], [0, 1, 40, 90, 2]]
    studio = open_daw(daw, project({"Keys": [clip(0, 8, TUNE), clip(8, 12, []), clip(12, 16, drums_and_bass)]}))
    studio.select("Keys", 1)
    assert studio.act("fill", {"range": "1"}) == ["the selected clip has no notes to fill"]
    studio.select("Keys", 2)
    assert "mixes drums" in studio.act("vary", {})[0]
    studio.select()
    assert studio.act("vary", {})[0].startswith("select one MIDI")

    studio.select("Keys")
    (settings,) = home.glob(".local/share/descant/*/settings.json")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"command": [str(home / "moved")]}))
    assert f"descant install {daw}" in studio.act("vary", {})[0]

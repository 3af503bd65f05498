import json
import os
import shutil

import pytest

import descant
from midi_bytes import TUNE, name, simple
from saved_files import SAVED
from support import EXAMPLES, run_descant

FIELDS = ["pitch", "duration", "velocity", "offset", "position", "track"]


def test_inspect_prints_the_documented_json(cli, folder):
    (folder / "tune.mid").write_bytes(simple((0, name("旋律")), (0, b"\xc0\x49")))
    summary = json.loads(cli("inspect", "tune.mid", "--json").out)
    assert summary.items() >= {"bpm": 100, "meter": [4, 4], "bars": 4}.items()
    assert summary["key"] in ("C major", "A minor")
    (track,) = summary["tracks"]
    assert (
        track.items() >= {"name": "旋律", "instrument": "Flute", "drums": False, "notes": list(map(list, TUNE))}.items()
    )
    assert summary == descant.inspect(descant.load("tune.mid"))


def test_inspect_shows_facts_roles_and_a_roll(cli):
    out = cli("inspect", EXAMPLES / "duet.mid", "--role", "1=bass", "--role", "2=drums").out
    assert out.startswith("8 bars, 4/4, 100 BPM")
    assert [line.split()[3] for line in out.splitlines() if line[:2] in ("1 ", "2 ")] == ["bass", "drums"]
    assert "○─" in out


def test_inspect_mentions_a_pickup(cli, folder):
    (folder / "pickup.mid").write_bytes(SAVED["pickup bar"].data)
    assert "pickup of 0.5 quarter notes" in cli("inspect", "pickup.mid").out


def test_a_tracks_name_cannot_drive_the_terminal(cli, folder):
    (folder / "tune.mid").write_bytes(simple((0, name("a\x1b[2J\nb"))))
    out = cli("inspect", "tune.mid").out
    assert "a [2J b" in out
    assert "\x1b" not in out


def test_a_terminal_without_unicode_still_gets_an_answer(folder):
    (folder / "tune.mid").write_bytes(SAVED["name in utf-8"].data)
    done = run_descant("inspect", "tune.mid", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")
    assert "melody" in done.stdout


def test_score_prints_the_documented_json(cli):
    result = json.loads(cli("score", "idea.mid", "--json").out)
    nats = result["nats_per_note"]
    assert result["notes"] == len(descant.load("idea.mid").tracks[0].notes)
    assert list(nats) == [*FIELDS, "total"]
    assert nats["total"] == pytest.approx(sum(nats[field] for field in FIELDS), abs=0.01)
    assert nats == descant.score(descant.load("idea.mid"))["nats_per_note"]
    assert f"{nats['total']:.3f}" in cli("score", "idea.mid").out


def test_a_tune_scores_better_than_its_notes_scrambled(cli, folder):
    (folder / "tune.mid").write_bytes(simple())
    (folder / "noise.mid").write_bytes(
        simple(notes=[(t, d, 48 + p * (i + 5) % 37, v) for i, (t, d, p, v) in enumerate(TUNE)])
    )
    tune, noise = (json.loads(cli("score", file, "--json").out)["nats_per_note"] for file in ("tune.mid", "noise.mid"))
    assert tune["pitch"] < noise["pitch"] - 1


def test_score_walks_a_folder_and_says_what_it_skips(cli, folder):
    (folder / "old").mkdir()
    shutil.copy("idea.mid", "old/IDEA.MID")
    (folder / "broken.mid").touch()
    (folder / "notes.txt").touch()
    done = cli("score", ".", "--json")
    assert json.loads(done.out)["notes"] == 2 * len(descant.load("idea.mid").tracks[0].notes)
    assert (done.status, done.err) == (0, "descant: skipped broken.mid: the file is empty\n")

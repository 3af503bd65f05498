import json
import os
import subprocess
import time

import numpy as np
import pytest

import descant
from descant import Note
from descant.model.stream import GIVEN
from descant_cli.learn import verdict
from descant_cli.main import main
from descant_training.reading import song_of
from descant_training.styles.deadline import UntilDeadline
from descant_training.styles.material import draw_example, load_material
from sketches import example
from support import DESCANT
from tiny_model import tiny_checkpoint
from tunes import tune, write_tunes


@pytest.mark.timeout(600)
def test_a_style_is_learned_judged_as_score_does_and_keeps_the_folders_private(tmp_path):
    music = write_tunes(tmp_path / "diary", {f"secret {seed}.mid": tune(seed) for seed in range(20)})
    (music / "broken.mid").write_text("not music")
    model = tiny_checkpoint(tmp_path / "tiny.npz")
    result = subprocess.run(
        [DESCANT, "learn", music, "-o", "me.npz", "--model", model, "--steps", "6", "--credit", "Clara"],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | {"XLA_FLAGS": "--xla_backend_optimization_level=0"},
    )
    assert result.returncode == 0, result.stderr
    assert "skipped broken.mid" in result.stderr

    stored = (tmp_path / "me.npz").read_bytes()
    assert len(stored) <= 1_000_000
    assert not any(word.encode() in stored for word in ("diary", "secret", tmp_path.name))
    assert descant.load_style(tmp_path / "me.npz").about["credit"] == "Clara"

    files = json.loads((tmp_path / "me.learned/manifest.json").read_text())["files"]
    held_out = [descant.load(music / file["file"]) for file in files if file["side"] == "valid"]
    before, after = (
        descant.score(held_out, **options)["nats_per_note"]["total"]
        for options in ({"model": model}, {"style": tmp_path / "me.npz"})
    )
    assert after < 0.9 * before
    assert f"(3 pieces) is predicted {1 - after / before:.1%} better" in result.stdout
    assert "also chose the checkpoint" in result.stdout
    assert json.loads((tmp_path / "me.learned/ledger.json").read_text())["chosen"]["step"] > 0


@pytest.mark.parametrize(
    ("pitch", "velocity", "said"),
    [(2.1, 1, "is not predicted better"), (2, 0.4, "20.0% better; leaving out velocity and feel, no better")],
)
def test_the_verdict_does_not_flatter(pitch, velocity, said):
    held_out = {
        "pieces": 9,
        "chose_the_checkpoint": False,
        "without": {"pitch": 2, "velocity": 1, "total": 3},
        "with": {"pitch": pitch, "velocity": velocity, "total": pitch + velocity},
    }
    (line,) = verdict(held_out)
    assert said in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no such folder"),
        ([".", "-o", "tiny.npz"], "not a style, so it is never written over"),
        ([".", "-o", "song.mid"], "must end in .npz"),
        ([".", "--minutes", "soon"], "minutes: must be a number"),
        ([".", "--rank", "5000"], "rank: must be a whole number"),
        ([".", "--from", "bach", "--model", "tiny.npz"], "does not fit"),
    ],
)
def test_refusals_come_before_any_work(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiny_checkpoint("tiny.npz")
    assert main(["learn", *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["tiny.npz"]


@pytest.mark.parametrize("slowness", [1, 4])
def test_time_is_left_for_the_verdict_on_a_machine_of_any_speed(slowness, monkeypatch):
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    schedule, step = UntilDeadline(10_000, checks=6, deadline=300), 1
    now = 25 * slowness
    while schedule.checks_due(step, 0) < schedule.checks:
        rate = schedule.rate(step, 0)
        step, now = step + 1, now + 0.5 * slowness
    assert 300 - 20 * slowness < now < 300 - 10 * slowness
    assert rate < 0.05


def test_of_many_pieces_those_that_judge_chose_nothing_and_a_corpus_keeps_its_own_split(tmp_path):
    corpus = load_material(write_tunes(tmp_path / "many", {f"tune {n}.mid": tune(n, 6) for n in range(60)}))
    assert corpus.summary()["songs"] == {"train": 51, "valid": 3, "test": 6}
    sides = {
        f"{side}/{side} {n}.mid": tune([n, len(side), ord(side[0])], 6) for side in ("train", "test") for n in range(4)
    }
    corpus = load_material(write_tunes(tmp_path / "split", sides))
    assert [song.name for song in corpus.test] == [name for name in sides if name.startswith("test")]


def test_examples_keep_the_tasks_and_are_long_enough_to_hold_a_second_verse():
    rng = np.random.default_rng(0)
    duet = song_of(example("duet"))
    given = [any(step[0] == GIVEN for step in draw_example(duet, rng).steps) for _ in range(100)]
    assert 0.05 < np.mean(given) < 0.4
    long = song_of(descant.Clip.of([descant.Track([Note(beat, 1, 60) for beat in range(400)])]))
    assert np.median([len(draw_example(long, rng).steps) for _ in range(20)]) == 64 * 5 + 1

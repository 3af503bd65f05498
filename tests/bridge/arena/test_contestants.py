import os
import shutil
from collections import Counter
from itertools import islice, repeat
from random import Random
from types import SimpleNamespace

import pytest

from arena_rig import save_style
from descant import DescantError, Note
from descant.model.style import shipped_styles
from descant_bridge.arena.briefs import Brief, own_briefs
from descant_bridge.arena.contestants import enter
from descant_bridge.arena.matches import Match, Side, make_match, suits_ensembles
from descant_bridge.arena.sketches import ENSEMBLES, MELODIES
from recurrent_models import random_model
from tiny_model import tiny_checkpoint

BRIEF = Brief.of(MELODIES[0].clip(), 1, "")


def one(text):
    return enter([str(text), "small --mood tense --strict"], None)[0]


def rewrite(path, make):
    later = path.stat().st_mtime_ns + 10**9
    make(path)
    os.utime(path, ns=(later, later))


@pytest.mark.parametrize(
    "spellings",
    [
        ["small", "Small", " small ", "--model small", "small --creativity 0.5", "small min-p=0.02"],
        ["small --creativity 0.8", "small creativity=0,8", "--creativity=80%", "small, creativity=.8"],
        ["small --key 'A minor' --strict", "--strict --key Am", 'key="a min" --strict'],
        ["--density bass=2,melody=6 --chords Am F", 'small --chords "Am | F" density=melody=6,bass=2'],
    ],
)
def test_the_same_contestant_may_be_spelled_in_many_ways(spellings):
    assert len({one(text).id for text in spellings}) == 1


def test_whatever_changes_the_notes_changes_the_identity(tmp_path, zebra):
    style = save_style(tmp_path / "my own, best.npz")
    texts = ["small", zebra, style, f"{style}:0.5", "--creativity 0.6", "--top-p 0.9", "--mood calm", "--key G"]
    assert len({one(text).id for text in texts}) == len(texts)
    assert one(f"small --style {style}:0.5").id == one(f"{style}:0.5").id
    assert one(f"{style}:0.5 --mood calm").name == "small + my own, best:0.5, mood calm"


@pytest.mark.parametrize("save", [save_style, tiny_checkpoint])
def test_a_changed_file_is_a_new_contestant_and_a_renamed_one_is_not(tmp_path, save):
    first = one(path := save(tmp_path / "mine.npz"))
    assert one(shutil.copy(path, tmp_path / "renamed.npz")).id == first.id
    rewrite(path, lambda path: save(path, seed=1))
    assert one(path).id != first.id


def test_weights_that_change_while_the_arena_runs_play_no_more(tmp_path):
    contestant = one(path := tiny_checkpoint(tmp_path / "mine.npz"))
    rewrite(path, lambda path: tiny_checkpoint(path, seed=1))
    with pytest.raises(DescantError, match="have changed"):
        contestant.answer(BRIEF, 0)


def test_a_lone_contestant_joins_the_usual_ones(zebra, quagga):
    names = [contestant.name for contestant in enter([str(zebra)], quagga)]
    assert {"zebra", "small", "real (quagga)", *(f"small + {name}" for name in shipped_styles())} < set(names)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("smal", "no such model or file"),
        (".", "give it as --midi"),
        ("real", "give one with --midi"),
        ("small --seed 1", "not a contestant's setting"),
        ("small --creativity", "needs a value"),
        ("small --creativity 9", "from 0 to 1"),
        ("small --model small", "given twice"),
        ("small --strict --mood tense", "would write the same notes"),
    ],
)
def test_a_contestant_that_cannot_enter_is_told_why(text, cause):
    with pytest.raises(DescantError, match=cause):
        one(text)


def test_if_one_contestant_can_only_sing_nobody_gets_an_ensemble(tmp_path):
    (singer := tmp_path / "singer.npz").write_bytes(random_model("melody-rnn").to_bytes())
    assert suits_ensembles([one("small")])
    assert not suits_ensembles([one("small"), one(singer)])
    assert {len(brief.prompt.tracks) for brief in islice(own_briefs(8, False, Random(0)), 12)} == {1}


def test_every_sketch_fills_its_four_bars_and_comes_round():
    briefs = list(islice(own_briefs(8, True, Random(0)), len(MELODIES + ENSEMBLES)))
    assert {brief.source for brief in briefs} == {sketch.title for sketch in MELODIES + ENSEMBLES}
    for sketch in MELODIES + ENSEMBLES:
        assert {bars.count("|") for *_, bars in sketch.parts} == {3}
        kept = Brief.of(sketch.clip(), 8, "").prompt
        assert [len(track.notes) for track in kept.tracks] == [len(track.notes) for track in sketch.clip().tracks]


def test_both_sides_get_one_seed_and_a_newcomer_gets_more_matches():
    seeds, chance = [], Random(0)
    field = [SimpleNamespace(id=name, answer=lambda brief, seed: seeds.append(seed) or brief.whole) for name in "abcdn"]
    matches = [make_match(field, repeat(BRIEF), dict.fromkeys("abcd", 30), chance) for _ in range(100)]
    assert seeds == [match.seed for match in matches for _ in "ab"]
    met = Counter(side.contestant.id for match in matches for side in match.sides)
    assert 55 < met["n"] < 90


def test_the_figures_tell_an_echo_from_a_chromatic_run_and_from_silence():
    echo = [note._replace(onset=note.onset + 16) for note in BRIEF.prompt.tracks[0].notes]
    run = [Note(16 + step / 2, 0.5, 60 + step) for step in range(12)]
    sides = [Side(one("small"), [notes]) for notes in (echo, run, [])]
    figures = [(s["repetition"], s["corpus_divergence"]) for s in Match("", BRIEF, 0, sides).revealed()["sides"]]
    assert [repetition for repetition, _ in figures] == [1, 0, None]
    assert 0 < figures[0][1] < figures[1][1]
    assert figures[2][1] is None

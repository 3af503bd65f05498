"""Option values as people type them, and as programs pass them."""

import random

import pytest

from descant import DescantError, values
from descant.options import declared_for, parse_options

TASKS = ("generate", "vary", "jam")


def parsed(name, value):
    task = next(task for task in TASKS if name in declared_for(task))
    return getattr(parse_options(task, {name: value}), name)


@pytest.mark.parametrize(
    ("name", "spellings", "value"),
    [
        ("bars", ["8", " 08 ", "8.0", "8 bars", 8, 8.0], 8),
        ("bars", ["1,000"], 1000),
        ("length", ["1", "1 beat", "1.0 Beats"], {"": 1}),
        ("bpm", ["92.5", "92,5", "92.5bpm", "92.5 BPM", 92.5], 92.5),
        ("creativity", ["0.125", ".125", "0,125", "12.5%", "12.5 %"], 0.125),
        ("meter", ["6/8", "6 / 8", "6:8", (6, 8), [6, 8]], (6, 8)),
        ("meter", ["C|", "cut"], (2, 2)),
        ("range", ["5-6", "5 - 6", "5–6", "5..6", "5 to 6", "5-6 bars", (5, 6)], (5, 6)),
        ("range", ["5", 5], (5, 5)),
        ("tracks", ["1,3", "1, 3,", "1;3", [1, 3]], ("1", "3")),
        ("velocity", ["40-100", "100 to 40", (40, 100)], (40, 100)),
        ("keep", ["pitches", "Pitch"], "pitches"),
        ("register", ["C2-G3", "c2 to g3", "C2 - G3", "36-55", "G3-C2", (36, 55)], {"": (36, 55)}),
        ("register", ["C-1-G3"], {"": (0, 55)}),
        ("density", ["Sparse"], {"": "sparse"}),
        ("density", ["bass=2.5,melody=6", "bass = 2,5, melody = 6", "bass=2.5 melody=6"], {"bass": 2.5, "melody": 6}),
        ("density", ["4,bass=2", "bass=2;4", {"": 4, "bass": 2}], {"": 4, "bass": 2}),
        ("grid", ["1/16", "16", "16th", "16ths"], {"": 3}),
        ("grid", ["1/8t", "8T", "1/8 triplet"], {"": 4}),
    ],
)
def test_every_spelling_gives_the_value(name, spellings, value):
    assert [parsed(name, spelling) for spelling in spellings] == [value] * len(spellings)


@pytest.mark.parametrize(
    ("typed", "programs"),
    [
        *((typed, [33, 0]) for typed in ("bass,drums", "Bass & Drums", "bass and drums", "bass+drums", "bass drums")),
        (["bassline", "drum kit"], [33, 0]),
        ("double bass, Electric Piano 2, violins", [43, 5, 40]),
        ("Lead 8 (bass + lead)", [87]),
    ],
)
def test_parts_are_roles_or_instruments(typed, programs):
    assert [part.program for part in parsed("parts", typed)] == programs


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("bars", "0", "from 1 to 2,000"),
        ("bars", "2001", "from 1 to 2,000"),
        ("bars", 2.5, "whole number"),
        ("bars", True, "whole number"),
        ("takes", 33, "from 1 to 32"),
        ("creativity", "50", "from 0 to 1"),
        ("creativity", "nan", "from 0 to 1"),
        ("length", "1/8", "an eighth note is 0.5 beats"),
        ("length", "1 bar", "give it in beats"),
        ("bars", "16 beats", "give it in bars"),
        ("count_in", "4 beats", "give it in bars"),
        ("range", "5-8 beats", "a bar or a range"),
        ("density", "2 bars", "from 0.25 to 48, not"),
        ("meter", "7/6", "such as 3/4"),
        ("range", "6-5", "ends before it begins"),
        ("range", "0-2", "counted from 1"),
        ("register", "C2", "two pitches"),
        ("parts", "cellp", "did you mean 'cello'"),
        ("parts", "bass," * 13, "the limit is 12"),
        ("parts", ",", "at least one"),
        ("loop", "no", "true or false"),
        ("key", "A" * 100_001, "the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_option_and_the_cause(name, value, cause):
    with pytest.raises(DescantError, match=f"^{name}: .*{cause}"):
        parsed(name, value)


def test_any_text_is_read_or_refused():
    rng, refused = random.Random(0), 0
    pieces = [*"ABb#m/|%-–=,.:;()+ \n01479²٣", "sus", "add", "no", "bass", "e9", "inf", "to", "and", "\ud800"]
    for name in sorted({name for task in TASKS for name in declared_for(task)}):
        for _ in range(150):
            try:
                parsed(name, "".join(rng.choices(pieces, k=rng.randrange(6))))
            except DescantError as error:
                assert "\n" not in str(error)
                refused += 1
    assert refused > 1000


def test_a_whole_word_may_begin_another():
    parse = values.one_of(["lstm", "lstm-attention"])
    assert [parse("LSTM"), parse("lstm-a")] == ["lstm", "lstm-attention"]

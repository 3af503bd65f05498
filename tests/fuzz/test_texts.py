"""Option values: chords, keys, styles and the rest, well formed, nearly so, and as long as they may be."""

import pytest

import descant
from descant.options import LIVE, WRITING, declared_for, parse_options
from fuzzing import fuzz, nested, seeded
from tiny_model import random_style

TASK_OF = {name: task for task in (*WRITING, *LIVE) for name in declared_for(task)}
# One option for each parser.
PARSED = ["bars", "amount", "parts", "range", "tracks", "chords", "loop", "key", "scale", "mood", "density", "register"]
PARSED += ["grid", "style", "velocity", "meter"]
RUNS = [" ", "1", "1,", "1 ", "=", "a=1 ", "C", "C/", "b9", "(", "-", " -", "%|", ".npz", ":1", "and ", "\n", "\0"]
ROOTS = ["C", "F#", "Bb", "e♭", "G sharp", "A", "H", ""]
QUALITIES = [
    "m",
    "maj",
    "M",
    "dim",
    "aug",
    "+",
    "-",
    "°",
    "ø",
    "Δ",
    "sus",
    "add",
    "no",
    "omit",
    "alt",
    "b",
    "#",
    "(",
    ")",
]
QUALITIES += ["2", "3", "4", "5", "6", "7", "9", "11", "13", "6/9", "/E", "/", ","]
SCALE_WORDS = ["m", "M", " minor", " major", " harmonic", " pentatonic", " blues", " dorian", "-", ".", " ", "b", "#"]
STYLE_WORDS = ["none", "me.npz", "~", "~/", "~x/", "/", ":", "=", ",", "+", " ", "0", "1", ".", "%", "-", "\0", "\n"]


def parse(given):
    return parse_options(TASK_OF[next(iter(given))], given)


def chart(rng):
    symbols = [
        rng.choice(ROOTS) + "".join(rng.choices(QUALITIES, k=rng.randrange(4))) for _ in range(rng.randint(1, 2))
    ]
    return " ".join(rng.sample([*symbols, *rng.sample(["|", "|", "%", "/", "N.C."], rng.randrange(3))] * 2, 2))


def test_any_chart_or_key_that_is_read_can_be_written_in(tiny):
    def write(given):
        clip = descant.generate(parts="bass,chords", bars=1, density=2, model=tiny, seed=0, strict=True, **given)
        assert any(track.notes for track in clip.tracks)

    charts = [{"chords": chart(rng)} for rng in seeded(150)]
    keys = [{"key": rng.choice(ROOTS) + "".join(rng.choices(SCALE_WORDS, k=2))} for rng in seeded(60)]
    for texts in (charts, keys):
        assert fuzz(write, texts).keys() == {"used", "refused"}


def test_any_style_text_is_read_or_refused(tmp_path, monkeypatch, tiny):
    monkeypatch.chdir(tmp_path)
    random_style("me", tiny).save("me.npz")
    texts = ("".join(rng.choices(STYLE_WORDS, k=rng.randint(1, 6))) for rng in seeded(1500))
    assert fuzz(parse, ({"style": text, "model": tiny} for text in texts)).keys() == {"used", "refused"}


@pytest.mark.parametrize("name", PARSED)
def test_a_long_run_costs_no_more_than_its_length(name):
    """A pattern that backtracks would take minutes over these."""
    size = 3990 if name == "style" else 99_990
    runs = [("C", run) for run in RUNS] + [("1=", run) for run in RUNS[:4]]
    assert fuzz(parse, ({name: f"{start}{run * (size // len(run))}!"} for start, run in runs))["refused"]


@pytest.mark.parametrize("name", PARSED)
def test_a_value_that_is_very_deep_or_wide_is_refused(name):
    values = [nested(list), nested(dict), [1] * 5000, dict.fromkeys(map(str, range(5000)), 1)]
    outcomes = fuzz(parse, ({name: value} for value in values))
    assert outcomes["refused"] >= (2 if name == "tracks" else 3)  # what Python can print may be a track's name

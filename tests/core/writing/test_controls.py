import numpy as np
import pytest

import descant
from descant.moods import MOODS
from descant.music import statistics
from descant.music.events import note_table
from descant.music.keys import SCALES, parse_key
from sketches import example, most_at_once, new_notes
from support import run_descant

PITCHED = "melody,chords,bass"


@pytest.mark.parametrize("scale", SCALES)
def test_a_strict_key_allows_no_other_note(scale):
    take = descant.generate(parts=PITCHED, bars=2, key=f"F# {scale}", strict=True, creativity=1, seed=1)
    assert {note.pitch % 12 for note in new_notes(take)} <= {(6 + step) % 12 for step in SCALES[scale]}


@pytest.mark.parametrize("task", [descant.extend, descant.accompany, descant.fill, descant.vary])
def test_a_strict_key_holds_against_the_clip_and_the_chords(task):
    options = {descant.fill: {"range": "3-6"}, descant.vary: {"amount": 0.5}}.get(task, {"chords": "Am E/G#"})
    take = task(example("duet"), key="Db", strict=True, seed=1, **options)
    pitched = [note for track in take.tracks if not track.drums for note in track.new]
    assert pitched
    assert {note.pitch % 12 for note in pitched} <= parse_key("Db").classes


def test_a_key_is_a_lean_that_lets_passing_notes_through():
    takes = descant.generate(parts=PITCHED, key="A minor", creativity=0.7, takes=8, seed=1)
    notes = note_table(note for take in takes for note in new_notes(take))
    assert 0.95 <= statistics.scale_adherence(notes, parse_key("Am").classes) < 1


def test_a_chart_is_followed_and_left_out_of_the_result():
    chart = [{9, 0, 4}, {9, 0, 4}, {5, 9, 0}, {7, 11, 2}, {0, 4, 7}, {0, 4, 7}, {6, 9, 1, 4}, {6, 9, 1, 4}]
    for take in descant.generate(parts=PITCHED, chords="Am | F G | C/E | F#m7", takes=3, seed=1):
        assert [track.name for track in take.tracks] == ["Melody", "Chords", "Bass"]
        strong = [note for note in new_notes(take) if note.onset % 2 == 0]
        assert np.mean([note.pitch % 12 in chart[int(note.onset % 16 / 2)] for note in strong]) >= 0.8
        assert {note.pitch % 12 for note in take.tracks[2].notes if 8 <= note.onset % 16 < 12} == {4}


@pytest.mark.parametrize("density", [1, 3, 8, 16])
def test_density_is_met_by_part(density):
    take = descant.generate(parts="melody,bass,drums", density=f"melody={density},bass=2", seed=1)
    assert statistics.density(take.tracks[0].table, 8) == pytest.approx(density, rel=0.25)
    assert statistics.density(take.tracks[1].table, 8) == pytest.approx(2, rel=0.25)


def test_note_length_is_followed():
    short, long = (
        note_table(new_notes(descant.extend(example("melody"), length=x, seed=1))) for x in ("short", "long")
    )
    assert np.median(short[:, 1]) <= 0.5
    assert np.median(long[:, 1]) >= 1.25


def test_a_range_is_a_limit_and_a_register_a_lean():
    take = descant.generate(parts="melody,bass", register={"melody": "C3-G3", "bass": (36, 43)}, seed=1)
    assert {note.pitch for note in take.tracks[0].notes} <= set(range(48, 56))
    assert {note.pitch for note in take.tracks[1].notes} <= set(range(36, 44))
    low, high = (descant.generate(parts="melody", register=x, seed=1).tracks[0].table[:, 2] for x in ("low", "high"))
    assert low.mean() + 7 < high.mean()


@pytest.mark.parametrize("most", [1, 2, 3])
def test_polyphony_is_a_limit(most):
    assert most_at_once(new_notes(descant.extend(example("chords"), polyphony=most, seed=1))) == most


@pytest.mark.parametrize(("grid", "beats"), [("1/4", 1), ("8ths", 0.5), ("1/8t", 1 / 3), ("1/2", 2)])
def test_notes_begin_on_the_grid(grid, beats):
    onsets = note_table(new_notes(descant.generate(bars=4, grid=grid, seed=1)))[:, 0] / beats
    assert np.allclose(onsets, onsets.round())


def test_moods_differ_as_their_names_say_and_yield_to_options():
    calm, driving = (descant.generate(mood=mood, seed=1) for mood in ("calm", "driving"))
    assert len(new_notes(driving)) > 1.5 * len(new_notes(calm))
    assert descant.inspect(driving)["bpm"] > descant.inspect(calm)["bpm"]
    told = descant.generate(parts="melody", mood="calm", density=12, bpm=150, seed=1)
    assert descant.inspect(told)["bpm"] == 150
    assert len(new_notes(told)) > 72


def test_help_lists_the_moods():
    text = run_descant("generate", "--help").stdout
    assert all(f"  {name}  " in text for name in MOODS)


def test_creativity_runs_from_repeating_to_leaping():
    def figures(creativity):
        takes = descant.generate(parts="melody", bars=16, creativity=creativity, takes=8, seed=1)
        return np.mean(
            [[f(t.tracks[0].table) for f in (statistics.repetition, statistics.mean_leap)] for t in takes], 0
        )

    (repeats_low, leaps_low), (repeats, leaps), (repeats_high, leaps_high) = map(figures, (0, 0.5, 1))
    assert repeats_low > repeats > repeats_high
    assert max(leaps_low, leaps) < leaps_high


@pytest.mark.parametrize("greedy", [{"temperature": 0}, {"top_p": 0}, {"min_p": 1}])
def test_each_sampling_setting_can_make_the_draw_certain(greedy):
    first, second = (new_notes(descant.extend(example("melody"), bars=2, seed=seed, **greedy)) for seed in (1, 2))
    assert first == second

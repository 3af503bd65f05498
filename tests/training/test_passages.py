import sys
from contextlib import closing
from importlib import import_module
from itertools import islice

import numpy as np
import pytest

from descant import Clip, Note, Track
from descant.model.fields import CHART, DRAWN_FIELDS, STEP_FIELDS, TOLD_FIELDS
from descant.model.stream import CUE, GIVEN, NOT_DRAWN, NOTE
from descant.music.chords import parse_chord
from descant_exporters.shard import read_shard
from descant_training.batches import Batches
from descant_training.charts import fitted_chart
from descant_training.passages import draw_passage
from descant_training.posers import ahead
from descant_training.reading import song_of
from support import SHARED, needs_shared
from tunes import tune


@pytest.fixture(scope="module")
def batches():
    beat = Track([Note(at / 2, 0.1, 36 + at % 3) for at in range(160)], channel=9)
    extremes = Track([Note(at * 9, 40, pitch, 1 + 126 * (at % 2)) for at in range(9) for pitch in (0, 127)])
    clips = [
        Clip.of([Track(tune(1), "Melody"), Track(tune(2, shift=-24), program=33), beat, extremes]),
        Clip.of([Track(tune(3, bars=2))], 300, (7, 8)),
        Clip.of([Track(tune(seed, bars=6), channel=seed % 9) for seed in range(20)], 20, (5, 4)),
    ]
    return Batches([song_of(clip) for clip in clips], 2, 4096)


def test_every_value_is_within_its_table(batches):
    for batch in batches.first(8):
        for name, sizes in (("steps", STEP_FIELDS), ("told", TOLD_FIELDS), ("drawn", DRAWN_FIELDS)):
            values = batch[name][..., : len(sizes)]
            assert (((values >= 0) | (values == NOT_DRAWN) & (name == "drawn")) & (values < [*sizes.values()])).all()
        assert (batch["passage"] > 0).all()


@pytest.mark.parametrize("posers", [1, 3])
def test_a_batch_depends_on_its_number_alone(batches, posers):
    with closing(ahead(batches, 5, posers)) as coming:
        first, second = islice(coming, 2)
    np.testing.assert_equal([second, first], [batches(6), batches(5)])
    assert not np.array_equal(first["steps"], second["steps"])


def test_a_chart_follows_the_harmony():
    chords = [(0, 4, (45, 60, 64)), (4, 2, (41, 57, 60)), (6, 2, (43, 59, 62, 65))]
    song = song_of(Clip.of([Track([Note(at, beats, pitch) for at, beats, pitches in chords for pitch in pitches])]))
    expected = [(0, 48, parse_chord("Am")), (48, 72, parse_chord("F")), (72, 96, parse_chord("G7"))]
    assert fitted_chart(song.tracks[0], song.lines) == expected


@needs_shared
def test_the_mix_of_tasks_and_controls_is_the_references(monkeypatch):
    monkeypatch.syspath_prepend(SHARED / "model/reference")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    reference, path, rng = import_module("corpus"), SHARED / "model/corpus/valid.xz", np.random.default_rng(0)

    def shares(passages):
        """How many passages have each trait."""
        traits = []
        for steps in passages:
            field = dict(zip(STEP_FIELDS, steps.T, strict=False))
            kind, drums = field["kind"], field["pitch"] > 128
            live = (kind == NOTE) & (field["pitch"] > 0) & (field["duration"] == 0)
            controls = [field[name].any() for name in ("instrument", "density", "feel", "tempo", "key", "ending")]
            tasks = [(kind == GIVEN).any(), (field["instrument"] == 1 + CHART).any(), live.any()]
            sizes = [drums.any(), field["track"].max() == 1, len(steps) > 300, (kind == CUE).sum() > 8]
            traits.append([*controls, *tasks, *sizes])
        return np.mean(traits, 0)

    ours = (draw_passage(song, rng) for song in read_shard(path) * 5)
    theirs = (reference.passage(song, rng) for song in reference.load_shard(path) * 5)
    np.testing.assert_allclose(
        shares(np.array(passage.steps) for passage in ours if passage),
        shares(passage for passage in theirs if passage is not None),
        atol=0.045,
    )

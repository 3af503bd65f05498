import numpy as np
import pytest

from descant.model import fields
from descant.model.fields import NEXT_BAR, BarFields, GridNote, PartFields
from descant.model.stream import BAR, CUE, NOT_DRAWN, NOTE, Bar, encode
from descant_exporters.shard import read_shard
from support import SHARED, needs_shared


def test_a_note_step_stands_at_its_note_and_reports_the_one_before():
    notes = [GridNote(0, 0, 60, 13, 20, 4), GridNote(12, 0, 64, 7, 22, 5)]
    steps, _, drawn = encode([Bar(0, BarFields(48), [PartFields(1)], notes)])
    assert [step[0] for step in steps] == [CUE, BAR, NOTE, NOTE]
    assert steps[3][1:9] + steps[3][-2:] == (61, 14, 21, 5, 1, 13, 12, 1, 12, 0)
    assert drawn[2:] == [(60, 13, 20, 4, 12, 0), (64, 7, 22, 5, NEXT_BAR, NOT_DRAWN)]


@needs_shared
def test_random_passages_give_the_references_steps(reference, passage):
    for seed in range(100):
        ours, arguments = passage(seed, density=1 + seed % 12)
        theirs = reference.stream.encode(*arguments)
        told, drawn = theirs[:, reference.stream.TOLD_AT], theirs[:, reference.stream.DRAWN_AT]
        drawn[told[:, 1] == 0, 1] = NOT_DRAWN  # a held note's duration is not known here, so it is not asked for
        np.testing.assert_array_equal(np.hstack(ours), theirs, f"seed {seed}")


@needs_shared
def test_held_out_songs_give_the_references_steps(reference):
    path = SHARED / "model/corpus/valid.xz"
    pairs = list(zip(read_shard(path), reference.corpus.load_shard(path), strict=True))[::10]
    for ours, theirs in (pair for pair in pairs if pair[1]["bars"] >= 24):
        np.testing.assert_array_equal(np.hstack(encode(ours.passage(8, 24))), reference.corpus.plain(theirs, 8, 24))


@needs_shared
def test_the_vocabulary_is_the_references(reference):
    theirs = reference.stream
    for ours, table in zip(
        (fields.STEP_FIELDS, fields.DRAWN_FIELDS, fields.TOLD_FIELDS),
        (theirs.FIELDS, theirs.DRAWN, theirs.TOLD),
        strict=True,
    ):
        assert list(ours.items()) == list(table.items())
    assert pytest.approx(theirs.DURATIONS) == fields.DURATIONS * 96
    assert list(map(fields.tempo_field, range(20, 400))) == theirs.tempo_of(np.arange(20, 400)).tolist()


@needs_shared
def test_a_parts_controls_are_binned_as_the_reference_bins_them(reference):
    rng = np.random.default_rng(0)
    for count in range(1, 100):
        ticks = rng.integers(0, rng.choice([2, 8, 48]), count)
        pitches = rng.integers(0, 20, count) + rng.integers(108)
        notes = np.column_stack([ticks, pitches, np.full((count, 3), 4)])
        onsets = len(set(ticks))
        ours = (
            fields.density_field(onsets),
            fields.polyphony_field(count / onsets),
            fields.register_field(pitches.mean()),
        )
        assert reference.stream.describe(notes, 0, np.array([0, 48]))[1:] == [*ours, fields.feel_field(False, False)]

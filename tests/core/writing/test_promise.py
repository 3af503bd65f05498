"""Outside the cells asked for, the musician's notes and events are identical."""

import io
import math
from collections import Counter

import mido
import pytest

import descant
from sketches import messy, new_notes, reread

TASKS = {
    "continue": lambda clip, seed: descant.extend(clip, bars=2, seed=seed),
    "loop": lambda clip, seed: descant.extend(clip, bars=2, loop=True, chords="Am G", seed=seed),
    "ending": lambda clip, seed: descant.extend(clip, bars=2, ending=True, seed=seed),
    "accompany": lambda clip, seed: descant.accompany(clip, add="bass,pad", seed=seed),
    "fill": lambda clip, seed: descant.fill(clip, range="3-4", tracks=1, seed=seed),
    "vary": lambda clip, seed: descant.vary(clip, range="3-4", tracks=1, amount=0.2 + seed % 5 / 5, seed=seed),
    "humanize": lambda clip, seed: descant.humanize(clip, range="3-4", tracks=1, seed=seed),
}
REWRITING = ("fill", "vary", "humanize")
SEEDS = range(12)


def messages(clip):
    """As mido reads the saved file: each message with its track and beat."""
    file = mido.MidiFile(file=io.BytesIO(clip.to_bytes()))
    for number, track in enumerate(file.tracks):
        tick = 0
        for message in track:
            tick += message.time
            if message.type != "end_of_track":
                yield number, tick / file.ticks_per_beat, bytes(message.bytes())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task", TASKS)
def test_notes_and_events_outside_the_cells_are_identical(task, seed):
    clip, bar = messy(seed)
    result = TASKS[task](clip, seed)
    # A note played a hair before a bar line belongs to the bar after it.
    start, end = (2 * bar - 1 / 24, 4 * bar - 1 / 24) if task in REWRITING else (math.inf, math.inf)

    assert new_notes(result)
    for index, (before, after) in enumerate(zip(clip.tracks, result.tracks, strict=False)):
        kept = [note for note in before.notes if index or not start <= note.onset < end]
        assert not Counter(kept) - Counter(after.notes)
        assert (after.name, after.program, after.channel) == (before.name, before.program, before.channel)
        if task in REWRITING:
            assert all(index == 0 and start <= note.onset < 4 * bar for note in after.new)
        else:
            assert all(note.onset >= 6 * bar for note in after.new)

    lost = Counter(messages(clip)) - Counter(messages(result))
    if task in REWRITING:
        assert all(number == clip.tracks[0].chunk and data[0] < 0xA0 and beat >= start for number, beat, data in lost)
    else:
        assert not lost


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task", ["continue", "accompany", "fill", "vary"])
def test_no_new_note_cuts_off_an_old_one_on_the_same_key(task, seed):
    clip, _ = messy(seed)
    for track in TASKS[task](clip, seed).tracks:
        old = [note for note in track.notes if note not in track.new]
        for new in track.new:
            assert new.duration > 0
            for note in old:
                assert note.pitch != new.pitch or new.end <= note.onset + 1e-6 or note.end <= new.onset + 1e-6


@pytest.mark.parametrize("task", TASKS)
def test_a_seed_gives_one_file_and_leaves_the_input_alone(task):
    clip, _ = messy(3)
    before = clip.to_bytes()
    assert TASKS[task](clip, 1).to_bytes() == TASKS[task](clip, 1).to_bytes() != TASKS[task](clip, 2).to_bytes()
    assert clip.to_bytes() == before


@pytest.mark.parametrize("seed", SEEDS)
def test_new_notes_survive_saving(seed):
    result = TASKS["continue"](messy(seed)[0], seed)
    for written, read in zip(result.tracks, reread(result).tracks, strict=True):
        assert set(written.new) <= set(read.notes)

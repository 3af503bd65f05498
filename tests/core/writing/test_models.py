"""Every task on the recurrent models. The weights are random, so whatever holds is the decoder's doing."""

from itertools import pairwise

import numpy as np
import pytest

import descant
from descant import DescantError
from descant.live.player import Player
from descant.live.predictor import Predictor
from descant.model.weights import find_weights, load_weights
from descant.music.keys import parse_key
from descant.music.timing import Hints
from descant.protocol.clips import clip_json
from descant.protocol.handler import Handler
from recurrent_models import RECURRENT, random_model
from sketches import example, new_notes
from tiny_model import random_style

on_the_stream = pytest.mark.parametrize("kind", ["lstm", "lstm-attention"])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for kind in RECURRENT:
        (folder / f"{kind}.npz").write_bytes(random_model(kind).to_bytes())
    return {kind: str(folder / f"{kind}.npz") for kind in RECURRENT}


@pytest.fixture
def sing(models):
    """The notes of a melody from nothing."""
    return lambda **options: sorted(new_notes(descant.generate(model=models["melody-rnn"], seed=1, **options)))


@on_the_stream
@pytest.mark.parametrize(
    ("task", "options"),
    [
        (descant.extend, {"bars": 1}),
        (descant.accompany, {"add": "bass"}),
        (descant.fill, {"range": "3-3"}),
        (descant.vary, {"range": "3-4"}),
        (descant.humanize, {"range": "3-3"}),
    ],
)
def test_an_lstm_does_every_task(kind, task, options, models):
    first, second = map(new_notes, task(example("duet"), model=models[kind], seed=1, takes=2, **options))
    assert first
    assert first != second


@on_the_stream
def test_an_lstm_plays_live(kind, models):
    player = Player(model=models[kind], seed=1)
    messages = [message for beat in range(8) for message in player.feed(beat, [0x90, 60 + beat, 90])]
    assert any(message.data[0] & 0xF0 == 0x90 for message in messages)
    predictor = Predictor(model=models[kind], seed=1)
    predictor.feed(0, 60, 0)
    assert predictor.query(pitch={"min": 70, "max": 72}).pitch in (70, 71, 72)


@pytest.mark.parametrize("kind", RECURRENT)
def test_a_style_changes_the_score_by_its_strength(kind, models):
    style = random_style("odd", models[kind])
    plain, weak, full = (
        descant.score(example("melody"), model=models[kind], style=given)["nats_per_note"]["total"]
        for given in (None, (style, 0), style)
    )
    assert plain == weak != full


def test_melody_rnn_generates_one_line_on_sixteenths(sing):
    notes = sing(bars=4)
    assert notes[-1].onset >= 12
    assert all((4 * note.onset).is_integer() and (4 * note.duration).is_integer() for note in notes)
    assert all(note.onset + note.duration <= after.onset for note, after in pairwise(notes))


def test_melody_rnn_keeps_to_key_register_grid_and_density(sing):
    notes = sing(key="Eb minor", strict=True, register="C4-C5", grid="1/8", density=3)
    assert {note.pitch % 12 for note in notes} <= parse_key("Eb minor").classes
    assert all(60 <= note.pitch <= 72 and note.onset % 0.5 == 0 for note in notes)
    assert len(notes) == pytest.approx(24, abs=3)


def test_melody_rnn_follows_chords_lengths_and_an_ending(sing):
    assert np.mean([note.pitch % 12 in (6, 10, 1) for note in sing(chords="F#") if note.onset % 1 == 0]) > 0.7
    short, long = (np.mean([note.duration for note in sing(length=length, density=2)]) for length in (0.25, 2))
    assert long > 2 * short
    last = sing(key="D", ending=True, bars=4)[-1]
    assert (last.onset, last.duration, last.pitch % 12) == (12, 4, 2)


def test_melody_rnn_streams_the_notes_of_its_takes_and_leaves_the_clip_alone(models):
    clip, options = example("duet"), {"tracks": "melody", "takes": 2, "seed": 1, "length": 3, "bars": 4}
    request = {"type": "continue", "clip": clip_json(clip, Hints()), "options": options | {"model": "melody-rnn"}}
    events = list(Handler(models).events(request))
    takes = [event for event in events if event["event"] == "take"]
    assert len(takes) == 2
    for take in takes:
        bars = [event for event in events if event["event"] == "bar" and event["take"] == take["take"]]
        assert len(bars) == 4
        assert [note for bar in bars for note in bar["tracks"][0]["notes"]] == take["tracks"][0]["notes"]
        assert not take["tracks"][0]["removed"]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda **model: descant.accompany(example("melody"), **model), "cannot accompany; it can continue, generate"),
        (lambda **model: descant.fill(example("melody"), range="2-3", **model), "cannot fill"),
        (lambda **model: descant.vary(example("melody"), **model), "cannot vary"),
        (lambda **model: descant.humanize(example("melody"), **model), "cannot humanize"),
        (Player, "cannot play live"),
        (Predictor, "cannot play live"),
        (lambda **model: descant.extend(example("duet"), **model), "^tracks: .* one part"),
        (lambda **model: descant.extend(example("chords"), **model), "not chords"),
        (lambda **model: descant.extend(example("drums"), **model), "not drums"),
        (lambda **model: descant.score(example("drums"), **model), "scores melodies"),
        (lambda **model: descant.generate(parts="melody,bass", **model), "^parts: .* one part"),
        (lambda **model: descant.generate(loop=True, **model), "^loop: "),
        (lambda **model: descant.generate(polyphony=3, **model), "^polyphony: "),
        (lambda **model: descant.generate(grid="1/8t", **model), "^grid: "),
    ],
)
def test_melody_rnn_refuses_what_it_cannot_do(ask, cause, models):
    with pytest.raises(DescantError, match=cause):
        ask(model=models["melody-rnn"])


@pytest.mark.parametrize("kind", RECURRENT)
def test_a_shipped_model_is_small_calibrated_and_musical(kind):
    weights, clip = load_weights(kind), example("melody")
    assert find_weights(kind).stat().st_size <= 3_000_000
    assert (weights.kind, "by_temperature" in weights.header["creativity"]) == (kind, True)
    assert descant.score(clip, model=kind)["nats_per_note"]["pitch"] < np.log(12)  # a guess within an octave
    notes = [note for take in descant.extend(clip, model=kind, seed=1, takes=4) for note in new_notes(take)]
    assert np.mean([note.pitch % 12 in parse_key("C").classes for note in notes]) > 0.9

import math
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

from descant import DescantError, Predictor
from descant.model.fields import DRAWN_FIELDS, DURATIONS, NEXT_BAR, BarFields, GridNote, PartFields, tempo_field
from descant.model.network import load_network
from descant.model.stream import Bar, encode
from descant.model.surprise import predictions
from tiny_model import tiny_checkpoint

PROGRAMS = (33, 73)
FED = [GridNote(0, 0, 40, 13, 20, 4), GridNote(12, 1, 72, 7, 22, 4), GridNote(45, 0, 43, 7, 20, 4)]
TICKS, PITCHES, LENGTHS, VELOCITIES = (46, 47, 48, 50), (41, 70), (7, 13), (10, 25)
LIMITS = {
    "time": [tick / 12 for tick in TICKS],
    "pitch": PITCHES,
    "duration": DURATIONS[list(LENGTHS)].tolist(),
    "velocity": [4 * level + 2 for level in VELOCITIES],
}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    tiny_checkpoint(path := tmp_path_factory.mktemp("model") / "tiny.npz")
    return str(path)


def fed_predictor(model, **options):
    predictor = Predictor(model=model, temperature=1, min_p=0, seed=1, **options)
    for tick, slot, pitch, length, level, _ in FED:
        predictor.feed(PROGRAMS[slot], pitch, tick / 12, 4 * level + 2, DURATIONS[length])
    return predictor


def chance_of(network, note):
    """From the scoring path, which runs the whole passage afresh and shares nothing with the search."""
    parts, fields = [PartFields(1 + program) for program in PROGRAMS], BarFields(48, 0, tempo_field(120))
    notes = [*FED, note]
    bars = [Bar(at, fields, parts, [n for n in notes if at <= n.tick < at + 48]) for at in range(0, note.tick + 1, 48)]
    passage = encode(bars)
    kept = [row for row, step in enumerate(passage.steps) if step[0] != 3]  # fed notes get no cue
    passage = type(passage)(*([column[row] for row in kept] for column in passage))
    logs = {list(DRAWN_FIELDS)[field]: rows for field, rows, _ in predictions(network, passage)}

    def among(row, value, possible):
        return math.exp(row[value]) / np.exp(row[possible]).sum()

    chance = among(logs["track"][-1], note.slot, [0, 1])
    if note.tick < 48:
        chance *= among(logs["position"][-2], note.tick, [45, 46, 47, NEXT_BAR])
    else:
        chance *= among(logs["position"][-3], NEXT_BAR, [45, 46, 47, NEXT_BAR])
        chance *= among(logs["position"][-2], note.tick - 48, [*range(48), NEXT_BAR])
    return chance * math.exp(sum(logs[name][-1][getattr(note, name)] for name in ("pitch", "duration", "velocity")))


@pytest.fixture(scope="module")
def enumerated(tiny):
    chances = {
        (PROGRAMS[slot], pitch, tick / 12, 4 * level + 2, DURATIONS[length]): chance_of(
            load_network(tiny), GridNote(tick, slot, pitch, length, level, 4)
        )
        for tick, slot, pitch, length, level in product(TICKS, (0, 1), PITCHES, LENGTHS, VELOCITIES)
    }
    return {note: chance / sum(chances.values()) for note, chance in chances.items()}


def marginal(enumerated, column):
    shares = defaultdict(float)
    for note, chance in enumerated.items():
        shares[note[column]] += chance
    return dict(shares)


@pytest.mark.parametrize(("column", "field"), list(enumerate(["instrument", "pitch", "time", "velocity", "duration"])))
def test_each_field_is_conditioned_on_all_the_others_exactly(tiny, enumerated, column, field):
    found = fed_predictor(tiny, breadth=math.inf).distribution(field, **LIMITS)
    assert found == pytest.approx(marginal(enumerated, column), rel=1e-3)


@pytest.mark.parametrize(
    "limits", [LIMITS, {"instrument": 73, "time": {"max": 4.2}}, {"time": {"max": 4.1}, "pitch": {"min": 40}}]
)
def test_draws_follow_the_distribution(tiny, limits):
    predictor = fed_predictor(tiny)
    expected = fed_predictor(tiny, breadth=math.inf).distribution("time", **limits)
    counts = Counter(predictor.query(**limits).time for _ in range(500))
    assert {time: counts[time] / 500 for time in expected} == pytest.approx(expected, abs=0.07)


@pytest.fixture
def duet():
    predictor = Predictor(seed=1)
    for beat in range(8):
        predictor.feed("bass", 36 + beat % 3 * 2, beat, 90, 1)
        predictor.feed("flute", 72 + beat % 4, beat + (beat % 2) / 2, 80, 0.5)
    return predictor


def test_a_low_pitch_makes_the_bass_likelier_than_the_flute(duet):
    assert duet.distribution("instrument", pitch="D2")["bass"] > 0.95
    assert duet.distribution("instrument", pitch=range(70, 80))["flute"] > 0.95


def test_an_answer_is_within_its_limits(duet):
    assert duet.query(instrument="oboe", pitch=61, time=9.01, velocity=77, duration=0.3) == ("oboe", 61, 9.01, 77, 0.3)
    for _ in range(20):
        note = duet.query(pitch={"min": 60, "max": 64}, time={"min": 30, "max": 31}, velocity=[1, 127])
        assert (60 <= note.pitch <= 64, 30 <= note.time <= 31, note.velocity in (1, 127)) == (True,) * 3


def test_asking_leaves_no_trace(duet):
    before = duet.distribution("pitch")
    duet.query(time={"min": 13}, duration=2)
    duet.query()
    assert duet.distribution("pitch") == pytest.approx(before, abs=1e-5)


def test_feeding_an_answer_back_is_like_feeding_any_note():
    asked, told = Predictor(seed=1), Predictor(seed=1)
    for _ in range(30):
        note = asked.query(instrument="flute")
        asked.feed(*note)
        told.query(instrument="flute", pitch=60)
        told.feed(*note)
    assert asked.distribution("pitch") == pytest.approx(told.distribution("pitch"), abs=1e-4)


def test_it_goes_on_past_the_window_and_its_sixteen_slots():
    predictor = Predictor(seed=1)
    for number in range(2200):
        predictor.feed(number // 100, 60 + number % 7, number / 4, duration=0.25)
        if number % 97 == 0:
            assert predictor.query(pitch=range(60, 67)).time >= number / 4
    assert set(predictor.distribution("instrument")) == set(range(6, 22))


@pytest.mark.parametrize(
    ("limits", "field"),
    [
        ({"time": 1}, "time"),
        ({"pitch": 200}, "pitch"),
        ({"pitch": []}, "pitch"),
        ({"velocity": {"min": 90, "max": 10}}, "velocity"),
        ({"instrument": "kazooo"}, "instrument"),
        ({"colour": 1}, "colour"),
    ],
)
def test_a_refusal_names_the_field(duet, limits, field):
    with pytest.raises(DescantError, match=f"^{field}: "):
        duet.query(**limits)

"""The translation between Notochord's events and a Predictor's notes, with no socket in between."""

import random
import tracemalloc
from collections import Counter
from itertools import accumulate

import numpy as np
import pytest

import descant
from descant_bridge.osc.events import instrument_of
from descant_bridge.osc.packets import Message, messages_in
from descant_bridge.osc.session import Session
from osc_client import fields_of, pairs
from support import EXAMPLES
from tiny_model import tiny_checkpoint


def tell(session, address, *leading, **arguments):
    reply = session.answer(Message(f"/notochord/{address}", [*leading, *pairs(**arguments)]))
    return reply and fields_of(reply.arguments)


def played(session, count, **arguments):
    return [tell(session, "query_feed", **arguments) for _ in range(count)]


def draws(session, count=40, **arguments):
    return [tell(session, "query", **arguments) for _ in range(count)]


def notes_in(events):
    """As [inst, pitch, onset, end] in seconds. No key may be struck while it is held, or released while it is not."""
    notes, held = [], {}
    for event, now in zip(events, accumulate(event["time"] for event in events), strict=True):
        key = event["inst"], event["pitch"]
        assert (key in held) == (event["vel"] == 0)
        if event["vel"]:
            notes.append(held.setdefault(key, [*key, now, None]))
        else:
            held.pop(key)[-1] = now
    return notes


@pytest.fixture
def session():
    """A piano, a bass and a kit have each played a note."""
    session = Session({"seed": 1})
    for inst, pitch in ((1, 60), (34, 36), (129, 36)):
        tell(session, "feed", inst, pitch, 0, 90)
    return session


@pytest.mark.parametrize("bpm", [120, 75])
def test_the_notes_are_the_predictors_own_in_seconds(bpm):
    options = {"seed": 4, "bpm": bpm}
    notes = notes_in(played(Session(options), 120, next_inst=74))
    predictor, wanted = descant.Predictor(**options), []
    for _ in notes:
        wanted.append(predictor.query(instrument=instrument_of(74)))
        predictor.feed(*wanted[-1])
    for index, ((_, pitch, onset, end), note) in enumerate(zip(notes, wanted, strict=True)):
        assert (pitch, onset) == (note.pitch, pytest.approx(note.time * 60 / bpm))
        again = [later.time for later in wanted[index + 1 :] if later.pitch == pitch]
        assert end is None or end == pytest.approx(min([note.time + note.duration, *again]) * 60 / bpm)
    assert sum(end is not None for *_, end in notes) > 40


@pytest.mark.parametrize("lag", [0, 0.004])
def test_a_client_that_feeds_our_answers_back_late_gets_the_same_music(lag):
    session, fed = Session({"seed": 2}), []
    for _ in range(150):
        event = tell(session, "query")
        fed.append(event | {"time": float(np.float32(event["time"] + lag))})
        tell(session, "feed", *(fed[-1][name] for name in ("inst", "pitch", "time", "vel")))
    for late, prompt in zip(notes_in(fed), notes_in(played(Session({"seed": 2}), 150)), strict=True):
        assert late == pytest.approx(prompt, abs=1e-3 + 20 * lag)


def test_every_note_ends_and_note_offs_can_be_asked_for(session):
    events = [{"inst": i, "pitch": p, "time": 0, "vel": 90} for i, p in ((1, 60), (34, 36), (129, 36))]
    events += played(session, 200)
    held = sum(end is None for *_, end in notes_in(events))
    assert all(0 <= end - onset <= 8.01 for *_, onset, end in notes_in(events + played(session, held, next_vel=0)))
    assert tell(session, "query", next_vel=0, next_inst=5, next_pitch=70)["vel"] == 0


def test_a_musicians_note_is_not_ended_when_their_instrument_is_excluded():
    session = Session({"seed": 1})
    tell(session, "feed", 1, 60, 12345.6, 90)
    assert {event["inst"] for event in played(session, 100, exclude_inst=1)} <= {34, 129}
    assert tell(session, "query", next_vel=0, next_inst=1)["pitch"] == 60


def test_asking_again_draws_again(session):
    assert len({(event["inst"], event["pitch"], event["time"]) for event in draws(session)}) > 2


def test_any_mix_of_constraints_is_kept(session):
    rng = random.Random(0)
    for _ in range(250):
        insts, pitches = rng.sample(range(1, 321), rng.choice([1, 3, 40])), rng.sample(range(128), 30)
        wait, soft = rng.choice([0, 0.001, 0.13, 9]), rng.choice([0, 0.5, 1, 77])
        menu = {
            "include_inst": insts, "exclude_pitch": pitches[:5], "include_pitch": pitches, "include_drum": [36, 38],
            "min_time": wait, "max_time": wait + rng.choice([0, 0.01, 2]), "min_vel": soft, "max_vel": soft + 20,
            "pitch_temp": 0.5, "rhythm_temp": 0.3, "instrument_temp": 0, "velocity_temp": 0.2, "timing_temp": 0.1,
        }  # fmt: skip
        given = {name: value for name, value in menu.items() if rng.random() < 0.4}
        inst, pitch, time, vel, *_ = tell(session, "query_feed", **given).values()
        assert inst in given.get("include_inst", range(1, 321))
        if "include_drum" in given and (128 < inst <= 256 or inst > 288):
            assert pitch in given["include_drum"]
        else:
            assert pitch in given.get("include_pitch", range(128))
            assert pitch not in given.get("exclude_pitch", ())
        assert given.get("min_time", 0) <= time <= given.get("max_time", 3600)
        assert given.get("min_vel", 0) <= vel <= given.get("max_vel", 127)


def test_fixed_fields_come_back_exactly_even_for_a_key_just_struck(session):
    for time in (0, 0, 0.3217):
        event = tell(session, "query_feed", next_inst=1.0, next_pitch=60.0, next_time=time, next_vel=99, exclude_inst=1)
        assert list(event.values())[:4] == [1, 60, time, 99]


def test_a_low_pitch_makes_the_bass_likelier():
    session = Session({"seed": 1})
    for _ in range(4):
        tell(session, "feed", 34, 36, 0.5, 90), tell(session, "feed", 74, 79, 0, 90)
    for pitch, inst in ((36, 34), (79, 74)):
        assert Counter(event["inst"] for event in draws(session, 20, next_pitch=pitch, min_vel=1))[inst] > 15


def test_anonymous_instruments_can_be_left_out():
    session = Session({"seed": 1})
    tell(session, "feed", 257, 60, 0, 90)
    assert {event["inst"] for event in draws(session, 10)} == {257}
    assert all(event["inst"] < 257 for event in draws(session, 10, allow_anon=0))


def test_temperatures_ranks_and_quantiles_steer_their_fields(session):
    def drawn(field, **arguments):
        return [event[field] for event in draws(session, 15, min_vel=1, **arguments)]

    fixed = {"next_inst": 1, "next_time": 0.5}
    assert len(set(drawn("pitch", **fixed))) > 1
    assert len({*drawn("pitch", pitch_temp=0, **fixed), *drawn("pitch", index_pitch=0, **fixed)}) == 1
    assert len({*drawn("pitch", index_pitch=0, **fixed), *drawn("pitch", index_pitch=1, **fixed)}) == 2
    assert len(set(drawn("time", rhythm_temp=0))) == len(set(drawn("inst", instrument_temp=0))) == 1
    assert len(set(drawn("vel", velocity_temp=0, next_pitch=64, **fixed))) == 1
    for field, given in (("pitch", fixed), ("time", {})):
        low, high = (drawn(field, **{f"truncate_quantile_{field}": ends}, **given) for ends in ([0, 0.1], [0.97, None]))
        assert max(low) < min(high)


def test_steps_are_counted_as_notochord_counts_them(session):
    assert [tell(session, address)["step"] for address in ("query", "query_feed", "query")] == [4, 4, 5]
    assert tell(session, "feed_query", 1, 60, 0.1, 0)["step"] == 6
    tell(session, "reset")
    assert tell(session, "query")["step"] == 1
    tell(session, "reset", start=False), tell(session, "feed", 0, 128, 0, 0)
    assert tell(session, "query")["step"] == 1


def test_a_prompt_sets_instruments_and_tempo_and_is_what_reset_returns_to(session):
    clip = descant.load(EXAMPLES / "melody.mid")
    tell(session, "prompt", str(EXAMPLES / "melody.mid"))
    first = played(session, 40)
    assert first[0]["step"] == 0
    assert {event["inst"] for event in first} == {clip.tracks[0].program + 1}
    ticks = np.diff([onset for *_, onset, _ in notes_in(first)]) * clip.bpm_at(0) / 5
    assert ticks == pytest.approx(ticks.round(), abs=1e-3)
    tell(session, "reset")
    assert played(session, 40) == first


def test_another_model_can_be_loaded(session, tmp_path):
    path = tiny_checkpoint(tmp_path / "tiny.npz")
    tell(session, "load", str(path))
    assert played(session, 20) == played(Session({"seed": 1, "model": path}), 20) != played(Session({"seed": 1}), 20)


def test_the_last_beat_is_as_good_as_the_first_and_beyond_it_a_reset_is_asked_for(session):
    def wait(hours):
        for _ in range(hours):
            tell(session, "feed", 1, 60, 1e9, 0)

    wait(1249)
    assert max(event["time"] for event in played(session, 60, min_vel=1)) < 10
    with pytest.raises(descant.DescantError, match="reset it"):
        wait(2)


def test_options_last_through_a_reset(session):
    session.answer(Message("/descant/options", ["bpm", 90.0, "key", "F# minor", "seed", 7.0]))
    tell(session, "reset")
    assert played(session, 30) == played(Session({"bpm": 90, "key": "F# minor", "seed": 7}), 30)


@pytest.mark.parametrize(
    ("address", "arguments", "cause"),
    [
        ("feed", [1, 60, 0], "vel: is missing"),
        ("feed", [321, 60, 0, 90], "inst: must be from 1 to 320"),
        ("feed", [1, 60, float("nan"), 90], "time: must be a number"),
        ("feed_query", [1, 60, 0, 90, "fix_pitch", 60], "fix_pitch: is not an argument"),
        ("query", ["include_inst", 1, 2, 3], "send a list as an array"),
        ("query", ["include_inst", "%JSON:[1,"], "not valid JSON"),
        ("query", ["include_pitch", 60, "exclude_pitch", 60], "has been excluded"),
        ("query", ["sweep_time", True], "sweep_time: is not supported"),
        ("prompt", [__file__], "MIDI"),
        ("prompt", [str(EXAMPLES)], "no such file"),
        ("load", ["notochord-latest.ckpt"], "checkpoints cannot be loaded"),
        ("load", [__file__], "test_session.py"),
        ("predict", [], "no such address"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(session, address, arguments, cause):
    with pytest.raises(descant.DescantError, match=f"^/notochord/{address}: .*{cause}"):
        tell(session, address, *arguments)
    assert tell(session, "query")["step"] == 4


def test_damaged_packets_are_answered_or_refused(session):
    rng, answered = random.Random(0), 0
    arguments = [1, 60, 0.25, 90, "min_time", 0.1, "include_pitch", "%JSON:[60,62]", "exclude_inst", [3], "handle", 1.5]
    whole = Message("/notochord/feed_query", arguments).datagram()
    bundle = b"#bundle\0" + bytes(8) + len(whole).to_bytes(4) + whole
    for _ in range(1500):
        packet = bytearray(rng.choice([whole, bundle]))
        for _ in range(rng.randint(1, 3)):
            packet[rng.randrange(len(packet))] = rng.choice([0, 127, 255, rng.randrange(256)])
        try:
            for message in messages_in(bytes(packet[: rng.choice([None, None, rng.randrange(len(packet))])])):
                answered += bool(session.answer(message).datagram())
        except descant.DescantError:
            pass
    assert answered > 30


def test_memory_stays_flat_for_a_client_that_never_ends_a_note(session):
    def memory_after(first):
        for index in range(first, first + 1500):
            tell(session, "feed", 1 + index % 320, index % 127, 0.05, 90)
        tell(session, "query", min_vel=1)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = memory_after(0), memory_after(1500)
    finally:
        tracemalloc.stop()
    assert late - early < 50_000

"""Small files that are well formed, with extreme values, and then with lying chunks."""

import pytest

import descant
from descant import limits
from descant.music.timing import Hints, free_time
from descant_bridge.osc.prompt import prompt_from
from fuzzing import capped, fuzz, seeded
from midi_bytes import END, at_start, chunk, meta, meter, midi_file, played, quantity, sysex, tempo, track

DIVISIONS = (1, 2, 24, 96, 480, 480, 480, 32767, -6360, -7423, -32767, -1)
TEMPOS = (1, 1000, 60_000, 500_000, 500_000, 2_000_000, 0xFFFFFF)
GAPS = ((0, 1), (0, 120, 240), (0, 113, 257, 391), (0, 7, 240, 100_000), (0, 331, 2**21), (480, 2**28 - 1))


def odd_event(rng, channel):
    byte = rng.choice([0, 1, 63, 64, 127])
    return rng.choice(
        [
            meta(0x51, rng.choice(TEMPOS).to_bytes(3)),
            meta(0x58, bytes([rng.choice([1, 3, 4, 7, 255]), rng.choice([0, 2, 2, 3, 6]), 24, 8])),
            meta(rng.choice([0, 3, 9, 0x20, 0x21, 0x2F, 0x51, 0x54, 0x59, 0x7F]), rng.randbytes(rng.randrange(6))),
            sysex(rng.choice(["41 10 42 12 40 11 15 02 18", "43 10 4c 08 7f 07 01", "43 10 4c 08 00 07", ""])),
            bytes([0xB0 | channel, rng.choice([0, 6, 7, 11, 64, 64, 66, 100, 101]), byte]),
            bytes([0xC0 | channel, rng.choice([0, 33, 73, 120, 127])]),
            bytes([0xE0 | channel, byte, byte]),
        ]
    )


def odd_track(rng):
    gaps, channels = rng.choice(GAPS), rng.choice([[0], [9], [0, 1, 2, 3, 9]])
    pitches, body = rng.choice([[60], [0, 127], range(55, 72), range(128)]), []
    for _ in range(rng.choice([1, 3, 12, 30])):
        channel, pitch = rng.choice(channels), rng.choice(pitches)
        events = [odd_event(rng, channel)] * (rng.random() < 0.25) + [
            bytes([0x90 | channel, pitch, rng.randrange(128)])
        ]
        events += [bytes([0x80 | channel, pitch, 0])] * (rng.random() < 0.9)
        body += (quantity(rng.choice(gaps)) + event for event in events)
    return chunk(b"MTrk", b"".join(body) + b"\0" + END)


def odd_file(rng):
    tracks = [odd_track(rng) for _ in range(rng.choice([1, 1, 2, 3]))]
    return midi_file(*tracks, file_type=rng.randrange(3), division=rng.choice(DIVISIONS))


def lying_file(rng):
    data = bytearray(odd_file(rng))
    for _ in range(rng.randint(1, 2)):
        at = rng.choice([at for at in range(len(data)) if data[at : at + 4] in (b"MThd", b"MTrk")])
        size = max(int.from_bytes(data[at + 4 : at + 8]) + rng.randint(-9, 9), 0) % 2**32
        data[at + 4 : at + 8] = rng.choice([0, 1, size, size, 2**31, 2**32 - 1]).to_bytes(4)
    data[10:12] = rng.choice([0, 1, 2, 65535]).to_bytes(2)
    return bytes(data)


def count(clip):
    return sum(len(track.notes) for track in clip.tracks)


def test_a_file_with_extreme_values_is_read_continued_and_saved_or_else_refused(tiny):
    def use(data):
        descant.inspect(clip := descant.from_bytes(data))
        prompt_from(clip, merge=False)
        take = descant.extend(clip, bars=1, model=tiny, seed=0, density=2)
        assert all(set(old.notes) <= set(new.notes) for old, new in zip(clip.tracks, take.tracks, strict=True))
        assert count(descant.from_bytes(take.to_bytes())) == count(take)

    outcomes = fuzz(use, map(odd_file, seeded(20)))
    assert outcomes.keys() == {"used", "refused"}


def test_a_file_whose_chunks_lie_about_their_size_is_read_and_saved_or_else_refused():
    def use(data):
        clip = descant.from_bytes(data)
        assert count(descant.from_bytes(clip.to_bytes())) == count(clip)

    outcomes = fuzz(use, map(lying_file, seeded(60)))
    assert outcomes.keys() == {"used", "refused"}


@pytest.mark.parametrize(("signature", "bpm", "rest"), [((32, 1), 120, 0), ((255, 1), 120, 0), ((4, 4), 4, 190_000)])
def test_finding_the_bars_of_a_free_take_costs_no_more_for_long_bars_or_long_rests(signature, bpm, rest):
    notes = [((0.583 * step + 0.1) * bpm / 60 + rest * (step > 30), 0.02, 60 + step % 5, 80) for step in range(40)]
    clip = descant.from_bytes(midi_file(track(at_start(tempo(bpm), meter(*signature))), track(played(notes))))
    with capped():
        table = clip.tracks[0].table
        assert free_time(clip, table, table[:, 2] < 0, Hints(bpm=103)).bpm == pytest.approx(103, rel=0.05)


NOTE = b"\0\x90\x3c\x40\x60\x80\x3c\0"
HEADER = midi_file()
LARGE = {
    "junk that nearly names a track": lambda: HEADER + b"MTr\xff" * 1_999_000,
    "tracks that all claim to be empty": lambda: HEADER + (b"MTrk\0\0\0\0" + NOTE) * 499_000,
    "tracks that each claim to end in the same long junk": lambda: (
        HEADER + (b"MTrk\0\1\0\0" + NOTE + b"\0" + END) * limits.TRACKS + b"MT" * 3_900_000
    ),
    "one endless number": lambda: HEADER + chunk(b"MTrk", NOTE + b"\xff" * 7_990_000),
}


@pytest.mark.parametrize("kind", LARGE)
def test_a_file_of_the_largest_size_is_searched_once(kind):
    assert fuzz(descant.from_bytes, [LARGE[kind]()]).total() == 1

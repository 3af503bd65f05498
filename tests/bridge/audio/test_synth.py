"""MIDI files in, measured sound out."""

import random
import tracemalloc
from contextlib import closing

import numpy as np
import pytest

import descant
from descant import DescantError
from descant.midi.reader import from_bytes
from descant_bridge.audio.parts import parts_of
from descant_bridge.audio.sound import CEILING
from descant_bridge.audio.soundfont import Key, SoundFont
from descant_bridge.audio.synth import render
from descant_cli.render import SOUNDS
from listening import RATE, between, level, onset, pitch
from midi_bytes import BEAT, at_start, meta, midi_file, name, played, tempo, track
from support import SHARED, needs_shared

FONT = SoundFont(SOUNDS)
FLUTE = bytes([0xC0, 73])
A4 = [(0, 1, 69, 100)]


def cc(controller, value, channel=0):
    return bytes([0xB0 | channel, controller, value])


def bend(share, channel=0):
    high, low = divmod(8192 + round(share * 8191), 128)
    return bytes([0xE0 | channel, low, high])


def clip_of(*tracks):
    """At 60 BPM, so that beats are seconds."""
    return from_bytes(midi_file(track(at_start(tempo(60))), *map(track, tracks)))


def heard(*tracks, font=FONT):
    with closing(render(clip_of(*tracks), font)) as sound:
        return np.pad(sound.read(0, sound.frames) / 32768, ((0, 5 * RATE), (0, 0)))


def test_notes_have_their_pitches_and_follow_the_tempo():
    notes = [(beat, 0.2, key, 100) for beat, key in enumerate([69, 72, 76, 79, 81])]
    audio = heard([(2, tempo(100)), (3.5, tempo(40)), *played(notes)])
    for second, (_, _, key, _) in zip([0, 1, 2, 2.6, 3.65], notes, strict=True):
        assert onset(audio, max(second - 0.1, 0)) == pytest.approx(second, abs=0.012)
        assert pitch(audio, second, second + 0.12) == pytest.approx(key, abs=0.15)


@pytest.mark.parametrize(
    ("pedalling", "held"),
    [
        ([], False),
        ([(0.1, cc(64, 127)), (3, cc(64, 0))], True),
        ([(0.1, cc(64, 127))], True),
        ([(0.1, cc(64, 63))], False),
        ([(0.1, cc(64, 127)), (0.5, cc(64, 0)), (0.5, cc(64, 127))], False),  # changed on one tick, as in a score
        ([(0.1, cc(64, 127)), (0.5, cc(121, 0))], False),
        ([(0.25, cc(64, 127))], False),  # as the key rises
        ([(0.1, cc(66, 127)), (3, cc(66, 0))], True),
    ],
)
def test_the_pedals_hold_a_note(pedalling, held):
    audio = heard([*played([(0, 0.25, 60, 100)]), *pedalling])
    assert (level(audio, 1.8, 2.2) > -48) if held else (level(audio, 1.8, 2.2) < -70)


def test_the_sostenuto_holds_no_later_note_and_one_pedal_serves_both_staves():
    (part,) = parts_of(clip_of([(0.5, cc(66, 127)), (4, cc(66, 0)), *played([(0, 1, 48, 90), (1, 1, 60, 90)])]))
    assert part.notes[:, 1].tolist() == [4, 2]
    piano = at_start(bytes([0xC0, 0]))
    (part,) = parts_of(
        clip_of([*piano, *played(A4)], [*piano, (0, cc(64, 127)), (3, cc(64, 0)), *played([(0, 1, 48, 9)])])
    )
    assert part.notes[:, 1].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("setting", "semitones"),
    [
        ([], 2),
        ([cc(101, 0), cc(100, 0), cc(6, 7)], 7),
        ([cc(101, 0), cc(100, 0), cc(6, 5), cc(99, 1), cc(98, 8), cc(6, 64)], 5),  # then a synth's own parameter
    ],
)
def test_a_bend_moves_a_sounding_note_by_its_range(setting, semitones):
    audio = heard([*at_start(FLUTE, *setting), (1, bend(1)), *played([(0, 2, 76, 100)])])
    assert pitch(audio, 1.4, 2) - pitch(audio, 0.4, 1) == pytest.approx(semitones, abs=0.15)


def test_each_note_of_an_mpe_track_bends_alone():
    events = at_start(FLUTE)
    for member in (1, 2, 3):
        events += [(member, bend(member / 48, member)), *played([(member, 0.8, 76, 100)], member)]
    audio = heard(events)
    assert [pitch(audio, at + 0.3, at + 0.8) for at in (1, 2, 3)] == pytest.approx([77, 78, 79], abs=0.2)


def test_velocity_volume_expression_and_pan_count():
    full = level(heard([(0, cc(7, 100)), *played(A4)]), 0, 1)
    assert level(heard([(0, cc(7, 50)), *played(A4)]), 0, 1) == pytest.approx(full - 12, abs=0.5)
    assert level(heard([(0, cc(11, 64)), *played(A4)]), 0, 1) == pytest.approx(full - 12, abs=0.5)
    assert level(heard(played([(0, 1, 69, 50)])), 0, 1) < full - 9
    left, right = heard([(0, cc(10, 0)), *played(A4)]).T
    assert level(left, 0, 0.5) > level(right, 0, 0.5) + 10


def test_drums_are_a_kit_on_any_channel_and_however_short():
    kit = heard(played(BEAT, 9))
    assert np.array_equal(kit, heard([*at_start(name("Drums")), *played(BEAT, 0)]))
    assert np.array_equal(kit, heard([*at_start(cc(0, 120, 9), bytes([0xC9, 25])), *played(BEAT, 9)]))
    kick, hat, crash = (heard(played([(0, 0, key, 100)], 9)) for key in (36, 42, 49))
    assert pitch(kick, 0, 0.2) < 45 < 95 < pitch(hat, 0, 0.1)
    assert level(crash, 0.5, 1) > -50


def test_a_track_without_a_program_is_a_piano_beside_any_other():
    flute = [*at_start(FLUTE), *played([(3, 1, 76, 100)])]
    piano = heard([*at_start(bytes([0xC0, 0])), *played(A4)])
    assert np.array_equal(between(heard(flute, [*at_start(name("Keys")), *played(A4, 1)]), 0, 1), between(piano, 0, 1))


def test_a_program_change_is_heard_from_the_next_note():
    changed = heard([(0.5, FLUTE), *played([(0, 0.1, 40, 1), (1, 1, 76, 100)])])
    flute = heard([(0, FLUTE), *played([(1, 1, 76, 100)])])
    assert level(between(changed, 1, 2) - between(flute, 1, 2), 0, 1) < level(flute, 1, 2) - 40


def test_forty_tracks_each_keep_their_own_settings():
    tracks = []
    for n in range(40):
        port, channel = divmod(n, 8)
        setting = at_start(meta(0x21, bytes([port])), bytes([0xC0 | channel, 73]), bend(n % 3 / 2, channel))
        tracks.append(setting + played([(n / 2, 0.4, 76, 100)], channel))
    audio = heard(*tracks)
    found = [pitch(audio, n / 2 + 0.2, n / 2 + 0.4) for n in range(40)]
    assert found == pytest.approx([76 + n % 3 for n in range(40)], abs=0.25)


def test_programs_of_every_family_sound_and_no_note_of_a_hundred_is_dropped():
    for drums, program in [(True, 0), *((False, program) for program in range(0, 128, 9))]:
        channel = 9 * drums
        assert level(heard([(0, bytes([0xC0 | channel, program])), *played([(0, 1, 60, 100)], channel)]), 0, 1) > -60
    chord = [(0, 1, key, 20) for key in range(60, 70)]
    parts = [played(chord, channel) for channel in (*range(9), 10)]
    assert level(heard(*parts), 0, 1) == pytest.approx(level(heard(parts[0]), 0, 1) + 20, abs=0.3)


def test_a_loud_clip_is_turned_down_whole_and_never_clips():
    def organs(count):
        chord = [(0, 1, key, 127) for key in (48, 60)]
        return heard(*([*at_start(bytes([0xC0 | n, 16]), cc(7, 127, n)), *played(chord, n)] for n in range(count)))

    loud, soft = between(organs(9), 0, 1), between(organs(1), 0, 1)
    assert np.abs(loud).max() == pytest.approx(CEILING, abs=1e-3)
    assert np.abs(soft).max() * 9 > 4  # so the synthesiser itself would have clipped
    assert np.corrcoef(loud.ravel(), soft.ravel())[0, 1] > 0.9999


def test_settings_and_notes_cross_from_one_minute_to_the_next():
    def phrase(at):
        setting = at_start(FLUTE, cc(101, 0), cc(100, 0), cc(6, 4), cc(11, 20), cc(121, 0), cc(7, 80), bend(1))
        return heard([*setting, (at + 2.5, bend(-1)), *played([(at, 4, 72, 100), (at + 2, 1.5, 79, 60)])])

    early, late = between(phrase(1), 1, 6), between(phrase(119), 119, 124)
    assert [level(late, t, t + 1) for t in range(4)] == pytest.approx(
        [level(early, t, t + 1) for t in range(4)], abs=0.5
    )
    assert [pitch(late, 0.5, 2), pitch(late, 3.5, 4)] == pytest.approx(
        [pitch(early, 0.5, 2), pitch(early, 3.5, 4)], abs=0.1
    )


def test_memory_does_not_grow_with_the_length():
    def peak(minutes):
        clip = clip_of(played([(60 * minute, 1, 60, 90) for minute in range(minutes + 1)]))
        tracemalloc.start()
        try:
            render(clip, FONT).close()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(8) < 1.2 * peak(2)


def test_a_clip_of_days_is_refused_at_once():
    with pytest.raises(DescantError, match=r"lasts 27\.8 hours; the limit for audio is 3"):
        render(clip_of(played([(100_000, 1, 60, 90)])), FONT)


@needs_shared
def test_awkward_files_render():
    for path in sorted((SHARED / "music/awkward").glob("[cdhps]*.mid")):
        try:
            clip = descant.load(path)
        except DescantError:
            continue
        with closing(render(clip, FONT)) as sound:
            assert 300 < np.abs(sound.read(0, sound.frames)).max() < 32767, path.name


def test_an_sf2_sounds_as_the_sf3_that_it_was_unpacked_from(tmp_path):
    (tmp_path / "plain.sf2").write_bytes(FONT.cut([Key(False, 73, 76)]))
    note = [*at_start(FLUTE), *played([(0, 4, 76, 100)])]  # long enough to loop
    assert np.array_equal(heard(note, font=SoundFont(tmp_path / "plain.sf2")), heard(note))


def test_a_damaged_soundfont_is_refused_or_played(tmp_path):
    whole, rng, refused = FONT.cut([Key(False, 73, 76)]), random.Random(1), 0
    tables = whole.rindex(b"pdta")
    for number in range(24):
        data = bytearray(whole[: rng.randrange(len(whole))] if number < 6 else whole)
        for _ in range(3 * (number - 5)):
            data[rng.randrange(tables, len(data))] = rng.randrange(256)
        (path := tmp_path / f"{number}.sf2").write_bytes(data)
        try:
            heard([*at_start(FLUTE), *played([(0, 0.2, 76, 100)])], font=SoundFont(path))
        except DescantError as error:
            assert str(error).startswith(f"{path}: ")
            refused += 1
    assert 6 <= refused < 24

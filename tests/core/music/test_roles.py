import pytest

import descant
from descant import Clip, DescantError, Note, Track
from descant.music.events import note_table
from descant.music.roles import keyswitches
from midi_bytes import BASS, BEAT, TUNE, shifted


def eighths(*steps):
    """Two rounds of short notes; a step is a pitch or several."""
    stacks = [step if isinstance(step, tuple) else (step,) for step in steps * 2]
    return [(number / 2, 0.25, pitch, 90) for number, stack in enumerate(stacks) for pitch in stack]


NOTES = {
    "tune": TUNE,
    "legato tune": [(onset, duration * 1.15, *rest) for onset, duration, *rest in TUNE],
    "low line": BASS,
    "triads": [(bar * 4, 4, pitch, 80) for bar in range(4) for pitch in (57, 60, 64)],
    "beat": BEAT,
    "linear beat": eighths(35, 42, 38, 42, 35, 35, 38, 46) + shifted(eighths(35, 42, 38, 42), 8),
    "hats": eighths(42, 42, 42, 46),
    "bossa": eighths((35, 42, 70), (42, 69), (37, 42, 54), (42, 62), (42, 70), (37, 42), (35, 42, 63), (42, 64)),
    "riff on the kit's pitches": eighths(40, 40, 35, 38, 40, 42, 38, 35),
    "power chords": eighths((35, 42), (35, 42), (37, 44), (39, 46)),
    "oom-pah": eighths(35, (), 40, (), 35, (), 40, ()),
    "one pad": eighths(60, (), 60, 60),
}


@pytest.mark.parametrize(
    ("notes", "name", "program", "channel", "role"),
    [
        ("tune", "", None, 0, "melody"),
        ("legato tune", "", None, 0, "melody"),
        ("low line", "", None, 0, "bass"),
        ("triads", "", None, 0, "chords"),
        ("beat", "", None, 0, "drums"),
        ("beat", "MIDI Out", 0, 4, "drums"),
        ("linear beat", "", None, 0, "drums"),
        ("hats", "", None, 0, "drums"),
        ("bossa", "", None, 0, "drums"),
        ("riff on the kit's pitches", "", None, 0, "bass"),
        ("oom-pah", "", None, 0, "bass"),
        ("power chords", "", None, 0, "chords"),
        ("one pad", "Kick_03", None, 0, "drums"),
        ("one pad", "ClosedHiHat", None, 0, "drums"),
        ("one pad", "ドラム", None, 0, "drums"),
        ("one pad", "Bass Drum", None, 0, "drums"),
        ("one pad", "", None, 9, "drums"),
        ("tune", "Little Drummer Boy", None, 0, "melody"),
        ("tune", "Steel Drums", None, 0, "melody"),
        ("tune", "Flute", None, 9, "melody"),
        ("beat", "Piano", None, 9, "drums"),
        ("tune", "Bassoon", None, 0, "melody"),
        ("tune", "Arp 2", None, 0, "chords"),
        ("low line", "Vocal", None, 0, "melody"),
        ("low line", "M\ufffdlodie", None, 0, "melody"),
        ("power chords", "", 33, 0, "bass"),
    ],
)
def test_a_role_comes_from_name_program_channel_and_notes(notes, name, program, channel, role):
    assert Track([Note(*note) for note in NOTES[notes]], name, program, channel).role == role


@pytest.mark.parametrize(
    ("extra", "program", "switches"),
    [
        ([(0, 4, 12, 90), (8, 4, 14, 90)], None, True),
        ([(0, 0.1, 26, 90), (8, 0.1, 28, 90)], None, True),
        ([(0, 4, 30, 90), (8, 4, 31, 90)], 40, True),
        ([(0, 0.1, 110, 90)], None, True),
        ([(0, 4, 33, 90), (8, 4, 29, 90)], 0, False),  # a pianist's left hand
    ],
)
def test_keyswitches_are_told_from_low_notes(extra, program, switches):
    assert keyswitches(note_table(extra + TUNE), program).tolist() == [switches] * len(extra) + [False] * len(TUNE)


def test_keyswitches_count_for_neither_key_nor_bars_and_are_kept():
    switches = [(bar * 4, 4, 13, 90) for bar in range(6)]
    summary = descant.inspect(Clip.of([Track([Note(*note) for note in TUNE + switches])]))
    plain = descant.inspect(Clip.of([Track([Note(*note) for note in TUNE])]))
    assert (summary["key"], summary["bars"], summary["tracks"][0]["role"]) == (plain["key"], 4, "melody")
    assert len(summary["tracks"][0]["notes"]) == len(TUNE + switches)


@pytest.mark.parametrize(
    ("role", "roles"),
    [
        ("drums", "drums drums"),
        ("2=chords", "melody chords"),
        ("top=bass,chords", "bass chords"),
        ("bass=drum", "melody drums"),
    ],
)
def test_the_musician_overrides_roles(role, roles):
    clip = Clip.of([Track([Note(*n) for n in TUNE], "Top"), Track([Note(*n) for n in BASS], channel=1)])
    assert [track["role"] for track in descant.inspect(clip, role=role)["tracks"]] == roles.split()
    with pytest.raises(DescantError, match="role: there is no track '3'; the tracks are 1 Top, 2 bass"):
        descant.inspect(clip, role="3=bass")

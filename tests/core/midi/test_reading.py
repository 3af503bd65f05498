import json

import pytest

import descant
from descant import DescantError, limits
from midi_bytes import BASS, CONDUCTOR, TUNE, chunk, meta, midi_file, name, played, shifted, simple, tempo, track
from other_readers import rounded, symusic_notes
from saved_files import PLAIN, SAVED
from support import SHARED, needs_shared

MUSIC = SHARED / "music"


def all_notes(clip):
    return rounded(note for track in clip.tracks for note in track.notes)


@pytest.mark.parametrize("kind", SAVED)
def test_each_kind_of_file_reads_right(kind):
    saved = SAVED[kind]
    summary = descant.inspect(descant.from_bytes(saved.data))
    assert [rounded(track["notes"]) for track in summary["tracks"]] == list(map(rounded, saved.tracks))
    assert [track["role"] for track in summary["tracks"]] == saved.roles.split()
    assert (summary["bpm"], tuple(summary["meter"]), summary["bar_lines"][-1]) == (saved.bpm, saved.meter, saved.end)
    assert summary["remarks"] == []


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Мелодия 旋律".encode(), "Мелодия 旋律"),
        ("Flöte".encode("utf-8-sig"), "Flöte"),
        (b" Lead  \0\0junk", "Lead"),
        ("Flöte".encode("cp1252"), "Fl\ufffdte"),
    ],
)
def test_a_name_is_shown_as_utf8_and_saved_as_it_was(stored, shown):
    clip = descant.from_bytes(simple((0, name(stored))))
    assert clip.tracks[0].name == shown
    assert name(stored) in clip.to_bytes()


def test_a_name_over_several_channels_is_the_title_only_in_the_first_track():
    both = [(0, name("Guitar")), *played(TUNE), *played(BASS, 1)]
    assert [t.name for t in descant.from_bytes(midi_file(track(both))).tracks] == ["", ""]
    assert [t.name for t in descant.from_bytes(midi_file(CONDUCTOR, track(both))).tracks] == ["Guitar", "Guitar"]


def test_a_program_comes_from_the_track_itself_or_else_from_its_channel_and_port():
    set_up = track([(0, b"\xc0\x18")])
    own, elsewhere = track([(0, b"\xc0\x49"), *played(TUNE)]), track([(0, meta(0x21, b"\1")), *played(TUNE)])
    assert descant.from_bytes(midi_file(set_up, track(played(TUNE)))).tracks[0].program == 24
    assert [t.program for t in descant.from_bytes(midi_file(set_up, own, elsewhere)).tracks] == [73, None]


def test_voices_on_several_channels_that_only_reset_their_bends_are_not_mpe():
    voices = [[(0, bytes([0xE0 | c, 0, 64])), *played(shifted(TUNE, semitones=-c), c)] for c in range(4)]
    assert len(descant.from_bytes(midi_file(track([event for voice in voices for event in voice]))).tracks) == 4


def test_smpte_time_follows_tempo_changes():
    seconds = [(0, tempo(120)), (1, tempo(60)), *played([(0.5, 1.5, 60, 90), (3, 1, 62, 90)])]
    clip = descant.from_bytes(midi_file(track(seconds, ppq=2400), division=-30 << 8 | 80))
    assert clip.tracks[0].notes == ((1, 2, 60, 90), (4, 1, 62, 90))


def test_a_file_cut_in_a_track_gives_what_is_there_and_says_so():
    clip = descant.from_bytes(PLAIN[:-40])
    assert clip.tracks[0].notes[:8] == tuple(TUNE[:8])
    assert clip.remarks == ("the file is cut short in track 2; what is there was read",)


def test_a_damaged_track_spares_the_others_and_is_named():
    clip = descant.from_bytes(midi_file(chunk(b"MTrk", b"\x00\x3c\x40\x00"), track(played(TUNE))))
    assert all_notes(clip) == rounded(TUNE)
    assert clip.remarks[0].startswith("track 1 is damaged at byte 23")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the file is empty"),
        (b"\r\n", "the file is empty"),
        (PLAIN[:10], "the file is cut short"),
        (PLAIN[: -len(track(played(TUNE)))], "holds 1 of its 2 tracks"),
        (midi_file(CONDUCTOR), "the file has no notes"),
        (midi_file(CONDUCTOR, division=0), "header is damaged"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><title>404</title>", "a web page, not MIDI"),
        (b'<?xml version="1.0"?><score-partwise/>', "MusicXML"),
        (b"PK\3\4" + PLAIN, "compressed archive"),
        (b"RIFF\0\0\0\0WAVEfmt ", "audio, not MIDI"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        (b"shopping list", "the file is not MIDI"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, data, cause):
    (path := tmp_path / "clip.mid").write_bytes(data)
    with pytest.raises(DescantError, match=rf"^.*clip\.mid: .*{cause}.*$"):
        descant.load(path)


@pytest.mark.parametrize(("path", "cause"), [("gone.mid", "No such file"), (".", "Is a directory")])
def test_an_unreadable_path_is_refused(tmp_path, path, cause):
    with pytest.raises(DescantError, match=f"cannot read: {cause}"):
        descant.load(tmp_path / path)


PAST_LIMITS = {
    "larger than 8,000,000 bytes": lambda: PLAIN.ljust(limits.FILE_BYTES + 1, b"\0"),
    "500,001 notes; the limit is 500,000": lambda: midi_file(chunk(b"MTrk", b"\0\x90<@" + b"\1<@" * limits.NOTES)),
    "more than 1,000 tracks": lambda: midi_file(*[track(played(TUNE[:1]))] * (limits.TRACKS + 1)),
    "than 1,000 tracks": lambda: midi_file(*[track([e for c in range(16) for e in played(TUNE[:1], c)])] * 63),
    "1,000 tracks": lambda: simple(*((0, meta(9, b"%d" % number)) for number in range(limits.TRACKS + 1))),
    "20,004 bars; the limit is 20,000": lambda: simple(notes=shifted(TUNE, 4 * limits.CLIP_BARS)),
    "200,016 beats; the limit is 200,000": lambda: simple(notes=shifted(TUNE, limits.CLIP_BEATS)),
}


@pytest.mark.parametrize("cause", PAST_LIMITS)
def test_a_file_past_a_limit_is_refused(cause):
    with pytest.raises(DescantError, match=cause):
        descant.inspect(descant.from_bytes(PAST_LIMITS[cause]()))


@needs_shared
def test_the_awkward_files_read_as_expected():
    for file, expected in json.loads((MUSIC / "awkward/expected.json").read_text()).items():
        if "refuse" in expected:
            with pytest.raises(DescantError, match=expected["refuse"]):
                descant.load(MUSIC / "awkward" / file)
        else:
            summary = descant.inspect(clip := descant.load(MUSIC / "awkward" / file))
            assert all_notes(clip) == rounded(expected["notes"]), file
            assert (summary["bpm"], summary["meter"]) == (expected["bpm"], expected["meter"]), file


@needs_shared
@pytest.mark.parametrize(
    ("file", "bpm", "bars", "roles"),
    [
        ("ableton_bossa_drums", 120, 1, "drums"),
        ("ableton_played_chords", 120, 2, "chords"),
        ("dorico_trio", 54, 22, "melody melody chords"),
        ("flstudio_tempo_in_track1", 140, 5, "chords"),
        ("logic_piano_pedal", 120, 8, "chords"),
        ("logic_two_tracks", 120, 1, "melody melody"),
        ("reaper_pickup", 120, 4, "melody"),
    ],
)
def test_real_exports_have_their_bars_and_roles(file, bpm, bars, roles):
    summary = descant.inspect(descant.load(MUSIC / f"exports/{file}.mid"))
    assert (summary["bpm"], summary["bars"], summary["free_time"]) == (bpm, bars, False)
    assert [track["role"] for track in summary["tracks"]] == roles.split()


@needs_shared
def test_real_files_have_the_notes_that_symusic_finds():
    for path in [*MUSIC.glob("exports/*.mid"), *MUSIC.glob("songs/*.mid")]:
        assert all_notes(descant.load(path)) == symusic_notes(path.read_bytes()), path.name

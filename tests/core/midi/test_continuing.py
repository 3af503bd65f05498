"""`descant continue` on every kind of file, with its output read by mido and symusic."""

import pytest

import descant
from descant_cli.main import main
from other_readers import added_events, is_note_on, mido_tracks, rounded, symusic_notes
from saved_files import SAVED
from support import SHARED, needs_shared

FOLDERS = ("awkward", "exports", "smf-suite", "songs")
REAL_FILES = [path for folder in FOLDERS for path in sorted(SHARED.glob(f"music/{folder}/*.mid"))]
# mido or symusic refuses or misreads these, so what Descant saves of them stands for the original.
BEYOND_OTHERS = {
    "controller_over_127", "key_out_of_range", "last_byte_missing", "meter_two_bytes", "riff_rmid", "smpte_division",
    "running_status_after_sysex", "type2_patterns", "unknown_chunk", "test-2-tracks-type-2", "test-non-midi-track",
    "test-running-status-sysex", "hanging_note",
}  # fmt: skip


def continued(path, folder, bars):
    assert main(["continue", str(path), f"--bars={bars}", "--seed=1", "-qo", str(folder / "out.mid")]) == 0
    return (folder / "out.mid").read_bytes()


def check_continuation(before, after, start, end):
    """Nothing is lost or moved, and new notes lie in the new bars, on the tracks and channels of the old."""
    old, both = symusic_notes(before), symusic_notes(after)
    assert not old - both
    added = sum(is_note_on(data) for events in added_events(before, after) for _, data in events)
    onsets = [onset for onset, *_ in (both - old).elements()]
    assert len(onsets) == added > 0
    assert start - 1e-3 <= min(onsets) <= max(onsets) < end
    routes = [{(track.chunk, track.channel) for track in descant.from_bytes(data).tracks} for data in (before, after)]
    assert routes[0] == routes[1]


# Other readers take an off before its on for the end of the note before.
@pytest.mark.parametrize("kind", [kind for kind in SAVED if kind != "hits of no length, off first"])
def test_each_kind_of_file_is_continued_at_its_bar_line(kind, tmp_path):
    saved = SAVED[kind]
    (source := tmp_path / "in.mid").write_bytes(saved.data)
    after = continued(source, tmp_path, 2)
    check_continuation(descant.load(source).to_bytes(), after, saved.end, saved.end + 8)
    old = rounded(note for notes in saved.tracks for note in notes)
    assert rounded(note for note in symusic_notes(after).elements() if note[0] < saved.end) == old


def test_a_short_last_bar_is_made_up_and_the_meter_resumed(tmp_path):
    (source := tmp_path / "in.mid").write_bytes(SAVED["short last bar"].data)
    events = [event for track in mido_tracks(continued(source, tmp_path, 2)) for event in track]
    assert sorted((beat, data[3]) for beat, data in events if data[:2] == b"\xff\x58")[-3:] == [
        (13, 3),
        (16, 1),
        (17, 4),
    ]


@needs_shared
@pytest.mark.parametrize("path", REAL_FILES, ids=lambda path: path.name)
def test_real_files_are_continued_or_have_no_notes(path, tmp_path, capsys):
    try:
        clip = descant.load(path)
    except descant.DescantError:
        assert main(["continue", str(path), "-o", str(tmp_path / "out.mid")]) == 1
        assert capsys.readouterr().err.count("\n") == 1
        assert not list(tmp_path.iterdir())
        return
    after = continued(path, tmp_path, 1)
    *_, last_bar, start = descant.inspect(clip)["bar_lines"]
    before = clip.to_bytes() if path.stem in BEYOND_OTHERS else path.read_bytes()
    check_continuation(before, after, start, start + 1.2 * (start - last_bar))

import pytest

import descant
from descant import DescantError
from descant.music.editing import excerpt, find_tracks, with_parts
from descant.music.parts import find_part
from midi_bytes import BASS, TUNE, meta, meter, midi_file, name, played, shifted, simple, tempo, track
from other_readers import mido_tracks, rounded, symusic_notes
from saved_files import SAVED


def saved(kind):
    return descant.from_bytes(SAVED[kind].data)


@pytest.mark.parametrize(
    ("wanted", "found"), [("2", [1]), ("1-3", [0, 1, 2]), ("1 3", [0, 2]), ("BASS", [1]), ("drums", [2])]
)
def test_tracks_are_found_by_number_or_role(wanted, found):
    assert find_tracks(saved("type 0 band"), wanted) == found


@pytest.mark.parametrize("wanted", ["0", "4", "2-4", "3-1", "oboe", "9" * 5000])
def test_an_unknown_track_is_refused_with_the_list(wanted):
    with pytest.raises(DescantError, match="the tracks are 1 melody, 2 bass, 3 Drums"):
        find_tracks(saved("type 0 band"), wanted)


def test_an_excerpt_opens_with_the_settings_in_force():
    events = [(0, b"\xc0\x05"), (2, b"\xb0\x07\x10"), (3, b"\xb0\x07\x60"), (3, meta(5, b"la")), (4, meter(3, 4))]
    clip = descant.from_bytes(simple(*events, (8, tempo(80)), (8, meter(2, 4)), (9, b"\xb0\x01\x20"), (13, tempo(60))))
    data = excerpt(clip, 8, 12).to_bytes()
    assert symusic_notes(data) == rounded(shifted(TUNE[8:12], -8))
    others = [event for event in mido_tracks(data)[1] if event[1][0] >= 0xA0]
    assert others == [(0, b"\xc0\x05"), (0, b"\xb0\x07\x60"), (0, tempo(80)), (0, meter(2, 4)), (1, b"\xb0\x01\x20")]
    assert descant.inspect(descant.from_bytes(data))["bpm"] == 80


def test_split_gives_each_track_the_tempo_and_its_own_name():
    data = midi_file(track([(0, name("Top")), *played(TUNE)]), track([(0, name("Low")), (0, tempo(75)), *played(BASS)]))
    pieces = [descant.from_bytes(piece.to_bytes()) for piece in descant.split(descant.from_bytes(data))]
    found = [([(t.name, t.notes) for t in piece.tracks], piece.tempos) for piece in pieces]
    assert found == [([("Top", tuple(TUNE))], {0: 75}), ([("Low", tuple(BASS))], {0: 75})]


def test_new_parts_take_free_channels_and_names():
    clip = with_parts(saved("plain"), list(map(find_part, ["bass", "bass", "drums"])))
    assert [(t.name, t.channel, t.port) for t in clip.tracks[1:]] == [
        ("Bass", 1, b""),
        ("Bass 2", 2, b""),
        ("Drums", 9, b""),
    ]


@pytest.mark.parametrize("kind", ["twenty tracks on two ports", "mpe"])
def test_a_new_part_goes_to_a_further_port_when_every_channel_is_taken(kind):
    clip = with_parts(saved(kind), [find_part("bass")])
    assert clip.tracks[-1].port == b"\xff\x21\x01"
    assert "further MIDI port" in clip.remarks[0]

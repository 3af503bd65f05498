"""A clip that is sent back with its file, as the page sends its edits."""

import base64
import io

import mido
import pytest

import descant
from descant.protocol.handler import Handler

Message, Meta = mido.Message, mido.MetaMessage


def part(channel, pitch):
    return [
        Message("program_change", channel=channel, program=5),
        Message("control_change", channel=channel, control=64, value=127),
        Message("note_on", channel=channel, note=pitch),
        Message("pitchwheel", channel=channel, pitch=100, time=240),
        Message("note_off", channel=channel, note=pitch, time=240),
    ]


def saved(*tracks):
    buffer = io.BytesIO()
    mido.MidiFile(tracks=list(map(mido.MidiTrack, tracks))).save(file=buffer)
    return base64.b64encode(buffer.getvalue()).decode()


def last(**request):
    return list(Handler().events(request))[-1]


FILES = {
    "a track each": saved(
        [], [Meta("track_name", name="A"), *part(0, 72)], [Meta("track_name", name="B"), *part(1, 48)]
    ),
    "one track": saved([*part(0, 72), *part(1, 48)]),
    "one channel": saved([], part(0, 72), part(0, 48)),
    "programs apart": saved([part(0, 72)[0]], part(0, 72)[1:], part(1, 48)),
    "no programs": saved([], part(0, 72)[1:], part(1, 48)[1:]),
}


@pytest.mark.parametrize("midi", FILES.values(), ids=FILES)
def test_a_clip_that_comes_back_unchanged_gives_the_same_file(midi):
    clip = last(type="inspect", midi=midi)["clip"]
    assert all([64, 127] in [row[1:] for row in track["controls"]] for track in clip["tracks"])
    assert last(type="convert", midi=midi, clip=clip)["midi"] == last(type="convert", midi=midi)["midi"]


@pytest.mark.parametrize("edit", [{"name": "Flûte"}, {"program": 73}, {"name": "Flûte", "program": 73}])
@pytest.mark.parametrize("midi", FILES.values(), ids=FILES)
def test_a_track_takes_a_new_name_or_instrument_and_keeps_the_rest(midi, edit):
    clip = last(type="inspect", midi=midi)["clip"]
    clip["tracks"][0] |= edit
    result = descant.from_bytes(base64.b64decode(last(type="convert", midi=midi, clip=clip)["midi"]))
    for sent in clip["tracks"]:
        [track] = [track for track in result.tracks if list(map(list, track.notes)) == sent["notes"]]
        assert (track.name, track.program) == (sent["name"], sent["program"])
        assert {0xB0, 0xE0} <= {event.data[0] & 0xF0 for event in track.events}


def test_notes_become_a_file():
    tracks = [{"notes": [[0, 1 / 3, 60, 90]], "name": "Keys", "program": 4}, {"notes": [[1, 1, 36, 99]], "drums": True}]
    midi = last(type="convert", clip={"tracks": tracks, "bpm": 100, "meter": [3, 4]})["midi"]
    summary = descant.inspect(descant.from_bytes(base64.b64decode(midi)))
    assert (summary["bpm"], summary["meter"]) == (100, [3, 4])
    for sent, found in zip(tracks, summary["tracks"], strict=True):
        assert found.items() >= sent.items()


def test_bends_are_given_in_semitones_of_the_range_that_the_file_sets():
    def controls(*pairs):
        return [Message("control_change", control=control, value=value) for control, value in pairs]

    def bend(pitch, channel=0):
        return Message("pitchwheel", channel=channel, pitch=pitch, time=480)

    octave, vibrato = controls((101, 0), (100, 0), (6, 12)), controls((99, 1), (98, 8), (6, 70))
    events = [Message("note_on", note=60), bend(4096), *octave, bend(-8192), *vibrato, bend(2048), bend(99, channel=1)]
    clip = last(type="inspect", midi=saved([*events, Message("note_off", note=60)]))["clip"]
    assert clip["tracks"][0]["bends"] == [(1, 1), (2, -12), (3, 3)]

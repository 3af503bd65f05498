"""What mido and symusic find in a file, to check Descant's files against."""

import io
from collections import Counter

import mido
import symusic


def rounded(notes):
    return Counter((round(onset, 4), round(duration, 4), *rest) for onset, duration, *rest in notes)


def symusic_notes(data):
    """Onset and duration in beats, pitch and velocity, with how often each occurs."""
    score = symusic.Score.from_midi(data)
    columns = (track.notes.numpy() for track in score.tracks)
    rows = (
        zip(c["time"] / score.tpq, c["duration"] / score.tpq, c["pitch"], c["velocity"], strict=True) for c in columns
    )
    return rounded((float(t), float(length), int(p), int(v)) for track in rows for t, length, p, v in track)


def mido_tracks(data):
    """Each track's events as (beat, bytes), without its end."""
    file = mido.MidiFile(file=io.BytesIO(data), clip=True)
    tracks = []
    for track in file.tracks:
        tick, events = 0, []
        for message in track:
            tick += message.time
            if message.type != "end_of_track":
                events.append((tick / file.ticks_per_beat, bytes(message.bytes())))
        tracks.append(events)
    return tracks


def added_events(before, after):
    """By track, what `after` has beyond `before`, all of which it must hold on the same beats and in the same order."""
    added = []
    for number, (old, new) in enumerate(zip(mido_tracks(before), mido_tracks(after), strict=True)):
        waiting, extra = old[::-1], []
        for event in new:
            if waiting and event == waiting[-1]:
                waiting.pop()
            else:
                extra.append(event)
        assert not waiting, f"track {number} lost {waiting[-1]}"
        added.append(extra)
    return added


def is_note_on(data):
    return data[0] & 0xF0 == 0x90 and data[2] > 0

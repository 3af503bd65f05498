"""MIDI files put together byte by byte, with no help from the code under test."""

import struct

PPQ = 480
END = b"\xff\x2f\x00"
# Four bars, as onset, duration, pitch and velocity. Pitch 67 is struck again just as it ends, at beat 5.
TUNE = [
    (0, 1, 64, 90), (1, 0.5, 62, 70), (1.5, 0.5, 60, 74), (2, 2, 69, 84),
    (4, 1, 67, 92), (5, 1, 67, 76), (6, 1.5, 72, 88), (7.5, 0.5, 71, 68),
    (8, 1.5, 69, 96), (9.5, 0.5, 65, 72), (10, 1, 64, 80), (11, 1, 62, 78),
    (12, 0.75, 64, 86), (12.75, 0.25, 62, 66), (13, 1, 59, 74), (14, 2, 60, 90),
]  # fmt: skip
BASS = [(4 * bar, 3.5, pitch, 80) for bar, pitch in enumerate((36, 43, 41, 36))]
BEAT = sorted(
    [(eighth / 2, 0.25, 42, 70) for eighth in range(32)] + [(beat, 0.25, 36 + beat % 2 * 2, 100) for beat in range(16)]
)


def quantity(value):
    groups = [value >> shift & 0x7F for shift in range((max(value.bit_length(), 1) - 1) // 7 * 7, -1, -7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def meta(kind, data=b""):
    return bytes([0xFF, kind]) + quantity(len(data)) + data


def sysex(text):
    data = bytes.fromhex(text) + b"\xf7"
    return b"\xf0" + quantity(len(data)) + data


def name(text):
    return meta(3, text if isinstance(text, bytes) else text.encode())


def tempo(bpm):
    return meta(0x51, round(60e6 / bpm).to_bytes(3))


def meter(top, bottom):
    return meta(0x58, bytes([top, bottom.bit_length() - 1, 24, 8]))


def at_start(*events):
    return [(0, event) for event in events]


def played(notes, channel=0, off=lambda channel, pitch: [0x80 | channel, pitch, 40]):
    """Events as (beat, bytes). On one tick, offs come first."""
    offs = [(onset + duration, bytes(off(channel, pitch))) for onset, duration, pitch, _ in notes]
    return offs + [(onset, bytes([0x90 | channel, pitch, velocity])) for onset, _, pitch, velocity in notes]


def shifted(notes, beats=0, semitones=0):
    return [(onset + beats, duration, pitch + semitones, velocity) for onset, duration, pitch, velocity in notes]


def track(events, ppq=PPQ, end=0, closing=END, running_status=False):
    body, now, status = bytearray(), 0, None
    for beat, data in sorted(events, key=lambda event: event[0]):
        tick = round(beat * ppq)
        body += quantity(tick - now) + (data[1:] if running_status and data[0] == status else data)
        now, status = tick, data[0] if data[0] < 0xF0 else status
    return chunk(b"MTrk", body + (quantity(max(round(end * ppq) - now, 0)) + closing if closing else b""))


def chunk(kind, body):
    return kind + len(body).to_bytes(4) + body


def midi_file(*tracks, file_type=1, division=PPQ):
    count = sum(track.startswith(b"MTrk") for track in tracks)
    return chunk(b"MThd", struct.pack(">HHh", file_type, count, division)) + b"".join(tracks)


CONDUCTOR = track(at_start(tempo(100), meter(4, 4)))


def simple(*events, notes=TUNE, **keywords):
    """A conductor track, and a track of notes with some other events."""
    return midi_file(CONDUCTOR, track([*events, *played(notes)], **keywords))

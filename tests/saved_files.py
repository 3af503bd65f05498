"""Files of each kind that DAWs, notation programs and old sequencers save, with the right reading of each."""

from typing import NamedTuple

from midi_bytes import (
    BASS,
    BEAT,
    CONDUCTOR,
    END,
    TUNE,
    at_start,
    chunk,
    meta,
    meter,
    midi_file,
    name,
    played,
    shifted,
    simple,
    sysex,
    tempo,
    track,
)


class Saved(NamedTuple):
    data: bytes
    tracks: tuple = (TUNE,)  # the notes of each
    roles: str = "melody"
    bpm: float = 100
    meter: tuple = (4, 4)
    end: float = 16  # the bar line at which a continuation starts


def _riff(data):
    body = b"RMIDdata" + len(data).to_bytes(4, "little") + data + b"\0" * (len(data) % 2) + b"LIST\4\0\0\0INFO"
    return b"RIFF" + len(body).to_bytes(4, "little") + body


def _claiming(length, data):
    return data[:4] + length.to_bytes(4) + data[8:]


def _mpe(notes):
    """Each note on the next of channels 2 to 16, with a bend of its own."""
    events = []
    for number, note in enumerate(notes):
        channel = 1 + number % 15
        events += [(note[0], bytes([0xE0 | channel, 0, 66])), *played([note], channel)]
    return events


def _port(number):
    return meta(0x21, bytes([number]))


PLAIN = simple()
_NOTES = track(played(TUNE))
_HALVES = TUNE[:8], shifted(TUNE[8:], -8)
_OVERLAPPING = [*TUNE[:4], (4, 1.5, 67, 92), *TUNE[5:]]
_CLICKS = [(onset, 0, pitch, velocity) for onset, _, pitch, velocity in BEAT]
_TICK_SHORT = [(onset, duration - 1 / 480, pitch, velocity) for onset, duration, pitch, velocity in TUNE]
_TRIPLETS = [*TUNE[:3], *((2 + third / 3, 1 / 3, 69 + third, 80) for third in range(3)), *TUNE[4:]]
_HYMN = [(0, 1, 55, 70), *shifted(TUNE[:-1], 1), (15, 1, 60, 90)]
_ORCHESTRA = [shifted(TUNE, semitones=12 * (number % 2)) for number in range(20)]
_CHANNELS = [channel for channel in range(16) if channel != 9]
_PEDAL = [(beat + lag, bytes([0xB0, 64, value])) for beat in (0, 4, 8, 12) for lag, value in ((0.25, 127), (3.9, 0))]
_LYRICS = [(onset, meta(5, "la-é ".encode("cp1252"))) for onset, *_ in TUNE]
_KEYSWITCHED = sorted([*TUNE, (0, 0.1, 24, 1), (8, 0.1, 26, 1)])
_SOLO = {"tracks": (BEAT,), "roles": "drums"}

SAVED = {
    "plain": Saved(PLAIN),
    # Containers
    "riff wrapper": Saved(_riff(PLAIN)),
    "macbinary wrapper": Saved(b"\0\x08tune.mid".ljust(65, b"\0") + b"Midi".ljust(63, b"\0") + PLAIN),
    "long header": Saved(chunk(b"MThd", PLAIN[8:14] + b"\0\0") + PLAIN[14:]),
    "unknown chunk": Saved(midi_file(CONDUCTOR, chunk(b"XFIH", b"MTrk, in passing"), _NOTES)),
    "padding between tracks": Saved(midi_file(CONDUCTOR, b"\0\0\0", _NOTES)),
    "padding at the end": Saved(PLAIN + b"\x1a" * 77),
    "saved over a longer file": Saved(PLAIN + _NOTES[20:] + track(played(BASS))),
    "more tracks than announced": Saved(midi_file(CONDUCTOR) + _NOTES),
    "type 0 with two tracks": Saved(midi_file(CONDUCTOR, _NOTES, file_type=0)),
    "length overstated": Saved(midi_file(_claiming(len(CONDUCTOR), CONDUCTOR), _NOTES)),
    "length understated": Saved(midi_file(_claiming(40, _NOTES), CONDUCTOR)),
    "length left at 0": Saved(midi_file(CONDUCTOR, _claiming(0, _NOTES))),
    "length left at its largest": Saved(midi_file(CONDUCTOR, _claiming(2**32 - 1, _NOTES))),
    "no end of track": Saved(simple(closing=b"")),
    "an early end of track": Saved(simple((8, END))),
    "last byte missing": Saved(PLAIN[:-1]),
    # Events
    "running status across other events": Saved(
        midi_file(
            CONDUCTOR,
            track(
                [(5, meta(6, b"B")), (9, sysex("7e 7f 06 01")), *played(TUNE, off=lambda c, pitch: [0x90, pitch, 0])],
                running_status=True,
            ),
        )
    ),
    "impossible key signature": Saved(simple((0, meta(0x59, b"\x0c\xff")))),
    "tempo of zero": Saved(simple((4, meta(0x51, b"\0\0\0")))),
    "meter of zero": Saved(simple((4, meta(0x58, b"\0\0\0\0")))),
    "meter of two bytes": Saved(simple((0, meta(0x58, b"\2\1"))), meter=(2, 2)),
    "sequencer's own events": Saved(simple((0, meta(0x7F, b"\0\0\x77\x0e")), (3, meta(0x4B, b"\xff" * 200)))),
    "controller past 127": Saved(simple((0, b"\xb0\x07\xff"))),
    "high byte in a system-exclusive": Saved(simple((0, sysex("43 90 ff 01")))),
    "clock and song position": Saved(simple((0, b"\xf2\0\0"), (1, b"\xf8"), (2, b"\xfe"))),
    "pedal, bends and pressure": Saved(simple(*_PEDAL, (2, b"\xe0\0\x50"), (3, b"\xe0\0\x40"), (6, b"\xd0\x30"))),
    "program change under a note": Saved(simple((0, b"\xc0\x49"), (3, b"\xc0\x47"))),
    # Notes
    "on before off": Saved(midi_file(CONDUCTOR, track(played(TUNE)[::-1]))),
    "one pitch overlapping": Saved(simple(notes=_OVERLAPPING), (_OVERLAPPING,)),
    "doubled notes": Saved(simple(notes=TUNE * 2), (sorted(TUNE * 2),), "chords"),
    "stray note-offs": Saved(simple(*((beat, b"\x80\x43\0") for beat in (0, 4, 7)))),
    "last note never released": Saved(midi_file(CONDUCTOR, track(played(TUNE)[:15] + played(TUNE)[16:], end=16))),
    "hits of no length": Saved(midi_file(CONDUCTOR, track(played(_CLICKS, 9)[::-1])), (_CLICKS,), "drums"),
    "hits of no length, off first": Saved(midi_file(CONDUCTOR, track(played(_CLICKS, 9))), (_CLICKS,), "drums"),
    "triplets": Saved(simple(notes=_TRIPLETS), (_TRIPLETS,)),
    "keyswitches": Saved(simple((0, b"\xc0\x28"), notes=_KEYSWITCHED), (_KEYSWITCHED,)),
    # Time
    "24 ticks a beat": Saved(midi_file(track([(0, tempo(100)), *played(TUNE)], ppq=24), file_type=0, division=24)),
    "15360 ticks a beat": Saved(midi_file(track([(0, tempo(100)), *played(TUNE)], ppq=15360), division=15360)),
    "smpte time": Saved(midi_file(track([(0, tempo(100)), *played(TUNE)], ppq=600), division=-25 << 8 | 40)),
    "tempo in the last track": Saved(midi_file(_NOTES, CONDUCTOR)),
    "tempo change": Saved(simple((8, tempo(80)))),
    "tempo and meter a few ticks in": Saved(
        midi_file(track([(0.025, tempo(100)), (0.025, meter(3, 4))]), _NOTES), meter=(3, 4), end=18
    ),
    "six-eight": Saved(simple((0, meter(6, 8))), meter=(6, 8), end=18),
    "meter changes": Saved(simple((8, meter(3, 4)), (11, meter(7, 8))), end=18),
    "pickup bar": Saved(
        simple((0, meter(1, 8)), (0.5, meter(4, 4)), notes=shifted(TUNE, 0.5)), (shifted(TUNE, 0.5),), end=16.5
    ),
    "short last bar": Saved(
        simple((0, meter(1, 4)), (1, meter(4, 4)), (13, meter(3, 4)), notes=_HYMN), (_HYMN,), end=17
    ),
    "silent bars first": Saved(simple(notes=shifted(TUNE, 64)), (shifted(TUNE, 64),), end=80),
    "end of track minutes later": Saved(midi_file(track([(0, tempo(100))], end=900), track(played(TUNE), end=600))),
    # Layouts
    "type 0 band": Saved(
        midi_file(
            track(
                [(0, name("Bass and Drum Song")), (0, tempo(100)), *played(TUNE), *played(BASS, 1), *played(BEAT, 9)]
            ),
            file_type=0,
        ),
        (TUNE, BASS, BEAT),
        "melody bass drums",
    ),
    "type 2 patterns": Saved(midi_file(*(track(played(half), end=8) for half in _HALVES), file_type=2), bpm=120),
    "every track on channel 1": Saved(
        midi_file(CONDUCTOR, _NOTES, track(played(BASS)), track(played(BEAT))), (TUNE, BASS, BEAT), "melody bass drums"
    ),
    "twenty tracks on two ports": Saved(
        midi_file(
            CONDUCTOR,
            *(track([(0, _port(n // 15)), *played(notes, _CHANNELS[n % 15])]) for n, notes in enumerate(_ORCHESTRA)),
        ),
        tuple(_ORCHESTRA),
        "melody " * 20,
    ),
    "ports switched within a track": Saved(
        simple(*(event for b, data in played(BASS) for event in ((b, _port(1)), (b, data), (b, _port(0))))),
        (BASS, TUNE),
        "bass melody",
    ),
    "mpe": Saved(midi_file(CONDUCTOR, track(_mpe(TUNE)))),
    "clip with no tempo": Saved(
        midi_file(
            track([*at_start(name("Lead\0"), meter(4, 4), meter(4, 4)), *played(TUNE)], 96), file_type=0, division=96
        ),
        bpm=120,
    ),
    "score with notes a tick short": Saved(
        midi_file(track([*at_start(tempo(100), b"\xb0\x79\0", b"\xc0\x34", _port(0)), *played(_TICK_SHORT)])),
        (_TICK_SHORT,),
    ),
    "karaoke": Saved(midi_file(CONDUCTOR, track([(0, meta(1, b"@KMIDI KARAOKE FILE")), *_LYRICS]), _NOTES)),
    "name in utf-8": Saved(simple((0, name("Мелодия 旋律")))),
    "name in shift-jis": Saved(simple((0, name("メロディ".encode("shift_jis"))))),
    "name in windows-1252": Saved(simple((0, name("Flöte".encode("cp1252"))))),
    # Drums away from channel 10, and a tune on it
    "named drums with a kit's program": Saved(simple((0, name("Drums")), (0, b"\xc0\x10"), notes=BEAT), **_SOLO),
    "gs rhythm part": Saved(simple(*at_start(sysex("41 10 42 12 40 11 15 01 19"), b"\xc0\x08"), notes=BEAT), **_SOLO),
    "xg drum bank": Saved(simple(*at_start(b"\xb0\0\x7f", b"\xc0\x08"), notes=BEAT), **_SOLO),
    "xg part mode": Saved(simple(*at_start(sysex("43 10 4c 08 00 07 02"), b"\xc0\x08"), notes=BEAT), **_SOLO),
    "tenth track of a daw": Saved(midi_file(CONDUCTOR, track([(0, name("Violin 2")), *played(TUNE, 9)]))),
}

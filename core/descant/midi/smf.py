"""Splits a standard MIDI file into timed events.

This is written by hand because mido's reader refuses or misreads files that players accept: wrappers, unknown
chunks and meta events, short or impossible meta events, high data bytes, SMPTE time and missing last bytes.
"""

import struct
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from mido.midifiles.meta import KeySignatureError, build_meta_message

from descant import limits
from descant.arrays import Ints
from descant.errors import DescantError
from descant.music.events import END_OF_TRACK, META, METER, SYSEX, TEMPO

Listed = tuple[int, int, bytes]  # a tick, and an Event's order and data
TICK, ORDER, STATUS, PITCH, VELOCITY = range(5)  # the columns of RawTrack.keys
LONGEST_DELTA = (1 << 28) - 1  # ticks
TOO_MANY_TRACKS = f"the file has more than {limits.TRACKS:,} tracks, the limit"

_OTHER_FORMATS = {
    (b"<!doctype", b"<html", b"<head", b"<body", b"<script", b"<!--"): "a web page",
    (b"<?xml", b"<score-"): "XML (perhaps MusicXML)",
    (b"pk\x03\x04", b"\x1f\x8b", b"rar!", b"7z\xbc"): "a compressed archive or project",
    (b"id3", b"oggs", b"flac", b"form", b"\xff\xfb"): "audio",
    (b"%pdf",): "a PDF",
    (b"smf2clip",): "a MIDI 2.0 clip",
    (b"version https://git-lfs",): "a Git LFS pointer",
}
_WIRE_ONLY_LENGTHS = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # data bytes of messages that have no place in a file
_CLOSING = END_OF_TRACK + b"\0"
_TEXTS = range(1, 16)  # meta events that may hold anything


class RawTrack(NamedTuple):
    """An event's order is its place in the file."""

    keys: Ints  # a row for each note-on and note-off
    events: list[Listed]  # all the others, closed by an end-of-track event


@dataclass
class RawFile:
    file_type: int
    division: int  # ticks a beat; if negative, minus the frame rate in its high byte and ticks a frame in its low one
    tracks: list[RawTrack] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def split(data: bytes) -> RawFile:
    data = _unwrapped(data)
    if len(data) < 22:
        raise DescantError("the file is cut short")
    size, file_type, announced, division = struct.unpack_from(">IHHh", data, 4)
    if size < 6 or file_type > 2 or not (division if division >= 0 else division & 0xFF):
        raise DescantError("the file's MIDI header is damaged")
    file = RawFile(file_type, division)
    at = 8 + size
    while 0 <= at <= len(data) - 8:
        kind, size = struct.unpack_from(">4sI", data, at)
        end = at + 8 + size
        if kind != b"MTrk" and len(file.tracks) >= announced > 0:
            break  # the tail of a longer file that this one was saved over may hold tracks too
        if kind != b"MTrk":  # an unknown chunk is skipped by its length, junk by searching
            at = end if kind.isalnum() and end <= len(data) else data.find(b"MTrk", at + 1)
        elif len(file.tracks) == limits.TRACKS:
            raise DescantError(TOO_MANY_TRACKS)
        else:
            end = _true_end(data, at + 8, end)
            stop = _read_track(file, data, at + 8, min(end, len(data)))
            at = stop if data.startswith(b"MTrk", stop) else end  # some writers overstate the length
            if end - len(data) > 4 and at == end and not data.endswith(_CLOSING):
                file.remarks.append(f"the file is cut short in track {len(file.tracks)}; what is there was read")
    if len(file.tracks) < announced:
        file.remarks.append(f"the file is cut short: it holds {len(file.tracks)} of its {announced} tracks")
    return file


def _unwrapped(data: bytes) -> bytes:
    """From the MIDI header on, past any RIFF or MacBinary wrapper."""
    if not data.strip():
        raise DescantError("the file is empty")
    if b"MThd".startswith(data[:4]):
        return data
    opening = data[:256].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    other = "audio" if data[8:12] == b"WAVE" else ""
    if other := other or next((name for marks, name in _OTHER_FORMATS.items() if opening.startswith(marks)), ""):
        raise DescantError(f"the file is {other}, not MIDI")
    if (header := data.find(b"MThd\0\0\0", 0, 4096)) < 0:
        raise DescantError("the file is not MIDI")
    return data[header:]


def _true_end(data: bytes, start: int, stated: int) -> int:
    """Where a track ends. Some writers understate its length, and a recorder that never went back leaves it at 0."""
    if data.endswith(_CLOSING, 0, stated):
        return stated
    following = data.find(b"MTrk", start)  # not from `stated`, or many tracks might search the same stretch
    following = len(data) if following < 0 else following
    return following if following > stated and data.endswith(_CLOSING, 0, following) else stated


def _read_track(file: RawFile, data: bytes, at: int, end: int) -> int:
    """Add a track to `file`, and return where its events stop in `data`."""
    body = memoryview(data)[:end]
    keys: list[int] = []
    events: list[Listed] = []
    tick = status = 0
    try:
        while True:
            if (delta := body[at]) < 0x80:
                at += 1
            else:
                delta, at = _quantity(body, at)
            tick += delta
            if (byte := body[at]) < SYSEX:
                if byte >= 0x80:
                    status = byte
                    at += 1
                elif not status:
                    raise _Damaged
                if status < 0xA0:
                    keys += tick, at, status, body[at], body[at + 1]
                    at += 2
                elif 0xC0 <= status < 0xE0:
                    events.append((tick, at, bytes((status, min(body[at], 127)))))
                    at += 1
                else:
                    first, second = body[at], body[at + 1]
                    if first | second > 127:
                        first, second = min(first, 127), min(second, 127)
                    events.append((tick, at, bytes((status, first, second))))
                    at += 2
            elif byte in (META, SYSEX, 0xF7):
                kind = data[at : at + (2 if byte == META else 1)]
                size, at = _quantity(body, at + len(kind))
                if kind == END_OF_TRACK:
                    # Tracks that were joined carelessly hold an earlier one, and go on to a last.
                    if data.startswith(b"MTrk", at) or not data.endswith(_CLOSING, at, end):
                        break
                elif at + size > end:
                    break
                else:
                    event = kind + data[at : at + size]
                    if event := _mended(event) if byte == META else event:
                        events.append((tick, at - 1, event))
                    at += size
            else:
                at += 1 + _WIRE_ONLY_LENGTHS.get(byte, 0)
    except IndexError:
        pass  # the chunk's end closes the track as well as an end-of-track event would
    except _Damaged:
        file.remarks.append(f"track {len(file.tracks) + 1} is damaged at byte {at}; the rest of it is left out")
    table = np.array(keys, np.int64).reshape(-1, 5)
    table[:, PITCH:] = table[:, PITCH:].clip(max=127)
    file.tracks.append(RawTrack(table, [*events, (tick, at, END_OF_TRACK)]))
    return at


class _Damaged(Exception):
    pass


def _quantity(body: memoryview, at: int) -> tuple[int, int]:
    """A variable-length number, and where it ends."""
    value = 0
    for end in (at + 1, at + 2, at + 3, at + 4, at + 5):
        byte = body[end - 1]
        value = value << 7 | byte & 0x7F
        if byte < 0x80 and value <= LONGEST_DELTA:
            return value, end
    raise _Damaged


def _mended(meta: bytes) -> bytes:
    """A meta event that other programs can read. Empty if it says something impossible."""
    if meta[1] in _TEXTS:
        return meta
    if meta.startswith(METER):
        if len(meta) < 4 or not meta[2] or meta[3] > 6:
            return b""
        return meta + b"\x18\x08"[len(meta) - 4 :]  # the metronome bytes may be missing
    if meta.startswith(TEMPO) and not any(meta[2:5]):
        return b""
    try:
        build_meta_message(meta[1], meta[2:])
    except (ValueError, LookupError, KeySignatureError):
        return b""
    return meta

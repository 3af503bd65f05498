"""Remembers what the musician has played, so that they need not decide beforehand to record it."""

import math
from collections import deque
from dataclasses import dataclass

from descant.music.events import NOTE_OFF, NOTE_ON
from descant.music.grid import EARLY
from descant.protocol.handler import Event
from descant_bridge import limits

_REST_BARS = 2  # a silence this long begins a new idea


@dataclass
class _Played:
    channel: int
    pitch: int
    velocity: int
    onset: float
    end: float = math.inf


class Capture:
    def __init__(self) -> None:
        self._notes = deque[_Played](maxlen=limits.CAPTURED_NOTES)
        self._held: dict[tuple[int, int], _Played] = {}
        self._over = False

    def receive(self, message: bytes, beat: float) -> None:
        kind, channel = message[0] & 0xF0, message[0] & 0x0F
        if kind not in (NOTE_ON, NOTE_OFF):
            return
        _, pitch, velocity = message
        if held := self._held.pop((channel, pitch), None):
            held.end = beat
        if kind == NOTE_ON and velocity:
            if self._over:
                self._notes.clear()
                self._over = False
            self._held[channel, pitch] = note = _Played(channel, pitch, velocity, beat)
            self._notes.append(note)

    def close(self, beat: float) -> None:
        """Ends the take. It can still be asked for until the next one begins."""
        for note in self._held.values():
            note.end = beat
        self._held.clear()
        self._over = True

    def latest(self, bars: int, bar: float, beat: float) -> Event | None:
        """The last `bars` bars of the latest idea, at most: their `tracks`, their `beats`, and the beat they are `at`.

        A bar is `bar` beats long. The one that holds `beat` counts once half of it has gone by.
        """

        def first_bar(note: _Played) -> int:
            return int((note.onset + EARLY) // bar)

        def bar_after(note: _Played) -> int:
            return max(first_bar(note) + 1, round(min(note.end, beat) / bar))

        notes, first, last = list[_Played](), 0, 0
        current = math.floor(beat / bar + 0.5)
        for note in [note for note in self._notes if first_bar(note) < current] or self._notes:
            if not notes or first_bar(note) >= last + _REST_BARS:
                notes, first = [], first_bar(note)
            notes.append(note)
            last = max(last, bar_after(note))
        first = max(first, last - bars)
        start, by_channel = first * bar, dict[int, list[list[float]]]()
        for note in notes:
            if bar_after(note) > first:
                onset = max(note.onset, start)
                duration = max(min(note.end, beat) - onset, 0)
                by_channel.setdefault(note.channel, []).append([onset - start, duration, note.pitch, note.velocity])
        tracks = [{"channel": channel + 1, "notes": by_channel[channel]} for channel in sorted(by_channel)]
        return {"tracks": tracks, "beats": (last - first) * bar, "at": start} if tracks else None

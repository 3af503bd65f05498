"""Runs core's live player by a clock. Like the stage it has no I/O: messages and times go in, and messages come out."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from descant.live.hands import Message
from descant.live.player import Player
from descant.music.events import NOTE_OFF, NOTE_ON, SYSEX
from descant_bridge.ports.clocks import AHEAD_SECONDS, MidiClock, OwnClock

_SETTLING_BEATS = 4  # between two looks at a followed tempo
_TEMPO_CHANGE = 0.01  # less is the clock's jitter


class Jam:
    def __init__(self, player: Player, clock: MidiClock | OwnClock, send: Callable[[bytes], object]) -> None:
        self.player = player
        self._clock, self._send = clock, send
        self._moving = isinstance(clock, OwnClock)  # which begins at the player's start, so that the count-in sounds
        self._tempo_due = 0.0
        self._sounding: set[tuple[int, int]] = set()  # by channel and pitch
        self._unplaced = deque[tuple[float, bytes]](maxlen=128)

    @property
    def wake_at(self) -> float:
        """When `advance` is next needed, if no message comes first."""
        return self._clock.time_of(self.player.next_due) if self._moving else math.inf

    def receive(self, message: bytes, now: float) -> None:
        if message[0] < SYSEX:
            self._unplaced.append((now, message))
        elif isinstance(self._clock, MidiClock):
            self._clock.receive(message, now)
        self.advance(now)

    def advance(self, now: float) -> None:
        if (beat := self._clock.beat(now)) is None:
            self.silence()
            return
        if not self._moving:
            self._moving, self._tempo_due = True, beat + _SETTLING_BEATS / 2
            self._play(self.player.locate(beat))
        while self._unplaced:
            time, message = self._unplaced.popleft()
            if now - time < AHEAD_SECONDS:
                self._play(self.player.feed(beat, message))
        self._play(self.player.advance(beat + 1e-9))  # so that rounding never leaves a note just short of due
        if beat >= self._tempo_due:
            self._tempo_due = beat + _SETTLING_BEATS
            if abs(self._clock.bpm / self.player.bpm - 1) > _TEMPO_CHANGE:
                self._play(self.player.steer(bpm=round(self._clock.bpm)))

    def steer(self, options: Mapping[str, Any], now: float) -> None:
        messages = self.player.steer(**options)
        self._play(message for message in messages if self._moving or message.data[0] & 0xF0 != NOTE_ON)
        if isinstance(self._clock, OwnClock):
            self._clock = OwnClock(self.player.bpm, now, self._clock.beat(now))

    def panic(self) -> None:
        self._play(self.player.panic())

    def silence(self) -> None:
        """Ends the notes and no more: a DAW may stop at every loop, and would record a panic's controllers."""
        if self._moving:
            self._moving = False
            self.player.panic()
        self._play(Message(0, bytes((NOTE_OFF | channel, pitch, 0))) for channel, pitch in list(self._sounding))

    def _play(self, messages: Iterable[Message]) -> None:
        for _, data in messages:
            if data[0] & 0xF0 == NOTE_ON:
                self._sounding.add((data[0] & 0x0F, data[1]))
            elif data[0] & 0xF0 == NOTE_OFF:
                self._sounding.discard((data[0] & 0x0F, data[1]))
            self._send(data)

"""Joins the clock, the player and the capture.

Its beats only go forward. Where the DAW loops or jumps they go on at the same place in the bar, so neither the player
nor the capture has to know.
"""

import math
from collections import deque
from collections.abc import Callable

from descant.errors import DescantError
from descant.music.clip import DEFAULT_METER
from descant.music.events import Meter, bar_length
from descant.protocol.handler import Event
from descant_bridge.ports.capture import Capture
from descant_bridge.ports.clocks import AHEAD_SECONDS, MidiClock, OwnClock
from descant_bridge.ports.player import EPSILON, Player

_PAUSE_SECONDS = 0.5  # a DAW that loops may stop for an instant
_OVERSHOOT = 0.25  # beats that it may run past the end of its loop
_TOO_LATE = 4  # beats after which a note that a stall has held up is left out


class Stage:
    def __init__(self, send: Callable[[bytes], object], tell: Callable[[Event], object]) -> None:
        self.player = Player(send, tell)
        self._tell = tell
        self._capture = Capture()
        self._followed = MidiClock()
        self._clock: MidiClock | OwnClock = self._followed
        self._meter = DEFAULT_METER
        self._beat = self._shift = 0.0  # the shift from the clock's beats to ours is always whole bars
        self._moving = self._rolling = False  # it stays rolling through a jump
        self._stopped_at = math.inf
        self._unplaced = deque[tuple[float, bytes]](maxlen=128)  # the latest messages while the clock stands

    @property
    def status(self) -> Event:
        return {
            "clock": "midi" if self._clock is self._followed else "own",
            "rolling": self._rolling,
            "beat": self._beat - self._shift,
            "bpm": round(self._clock.bpm, 1),
            "meter": self._meter,
        }

    @property
    def wake_at(self) -> float:
        """When `advance` is next needed, if no message comes first."""
        if self._moving:
            return self._clock.time_of(self.player.next_beat - self._shift)
        return self._stopped_at + _PAUSE_SECONDS if self._rolling else math.inf

    def set_clock(self, bpm: float | None, meter: Meter, now: float) -> None:
        """Without a tempo it follows MIDI clock. Only a change from one own tempo to another lets a phrase play on."""
        if bpm and isinstance(self._clock, OwnClock) and meter == self._meter:
            self._clock = OwnClock(bpm, now, self._clock.beat(now))
        elif bpm or self._clock is not self._followed or meter != self._meter:
            self._clock = OwnClock(bpm, now) if bpm else self._followed
            self._pause()
            self._capture, self._meter, self._moving = Capture(), meter, False
        self.advance(now)

    def receive(self, message: bytes, now: float) -> None:
        self._followed.receive(message, now)
        self.advance(now)
        self._unplaced.append((now, message))
        while self._rolling and self._unplaced:
            time, message = self._unplaced.popleft()
            if now - time < AHEAD_SECONDS:
                self._capture.receive(message, self._beat)

    def advance(self, now: float) -> None:
        if (position := self._clock.beat(now)) is None:
            self._stand(now)
            return
        if jumped := not self._moving:
            self._shift = self._line_from(self._beat - _OVERSHOOT - position)
        self._beat, self._moving, self._stopped_at = position + self._shift, True, math.inf
        self.player.advance(self._beat, self._beat - (0 if jumped else _TOO_LATE), self._line_from(self._beat))
        if not self._rolling:
            self._rolling = True
            self._tell({"event": "transport", "rolling": True})

    def captured(self, bars: int) -> Event:
        if not (found := self._capture.latest(bars, self._bar, self._beat)):
            hint = "" if self._rolling else "; notes count only while the DAW plays and sends MIDI clock"
            raise DescantError(f"nothing has been played into the MIDI input yet{hint}")
        at = found.pop("at")
        if self._clock is not self._followed:
            del found["beats"]  # nobody hears our own clock, so the pulse may have to be found in the playing
        return {"clip": {"bpm": self.status["bpm"], "meter": self._meter, **found}, "at": at}

    @property
    def _bar(self) -> float:
        return bar_length(self._meter)

    def _line_from(self, beat: float) -> float:
        return math.ceil((beat - EPSILON) / self._bar) * self._bar

    def _stand(self, now: float) -> None:
        self.player.silence()
        self._moving = False
        self._stopped_at = min(self._stopped_at, now) if self._followed.stopped else math.inf
        if now >= self._stopped_at + _PAUSE_SECONDS:
            self._pause()

    def _pause(self) -> None:
        if self._rolling:
            self._rolling = False
            self.player.silence()
            self.player.rewind()
            self._capture.close(self._beat)
            self._tell({"event": "transport", "rolling": False})

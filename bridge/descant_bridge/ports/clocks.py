"""Where the music is at a given time: by a DAW's MIDI clock, or by a tempo of our own. Times are in seconds."""

from collections import deque

from descant.music.clip import DEFAULT_BPM, nearest_bpm

TICK, START, CONTINUE, STOP, SONG_POSITION = 0xF8, 0xFA, 0xFB, 0xFC, 0xF2
TICKS_A_BEAT = 24
AHEAD_SECONDS = 0.1  # by which a DAW's first notes may come before its first tick
_LOST_SECONDS = 1.0
_ALMOST_A_TICK = 0.999


class OwnClock:
    def __init__(self, bpm: float, now: float, beat: float = 0) -> None:
        self.bpm, self._zero = bpm, now - beat * 60 / bpm

    def beat(self, now: float) -> float:
        return (now - self._zero) * self.bpm / 60

    def time_of(self, beat: float) -> float:
        return self._zero + beat * 60 / self.bpm


class MidiClock:
    """It never runs past a tick that has not come, so nothing drifts and nothing sounds after the DAW has stopped."""

    def __init__(self) -> None:
        self.bpm = DEFAULT_BPM
        self.stopped = True
        self._tick = -1  # the latest; after a jump, the one before the first to come
        self._ticked_at: float | None = None  # None until the first tick after a start or jump
        self._times = deque[float](maxlen=2 * TICKS_A_BEAT + 1)

    def receive(self, message: bytes, now: float) -> None:
        if message[0] == TICK:
            self._measure(now)
            if not self.stopped:  # many devices tick while they stand still
                self._tick, self._ticked_at = self._tick + 1, now
        elif message[0] == SONG_POSITION:
            self._tick, self._ticked_at = (message[1] | message[2] << 7) * TICKS_A_BEAT // 4 - 1, None
        elif message[0] in (START, CONTINUE, STOP):
            self._tick = -1 if message[0] == START else self._tick
            self.stopped, self._ticked_at = message[0] == STOP, None
            self._times.clear()

    def beat(self, now: float) -> float | None:
        """None while the DAW stands still, or its clock is lost."""
        if self._ticked_at is None or now >= self._ticked_at + _LOST_SECONDS:
            return None
        ticks = (now - self._ticked_at) * self.bpm / 60 * TICKS_A_BEAT
        return (self._tick + min(ticks, _ALMOST_A_TICK)) / TICKS_A_BEAT

    def time_of(self, beat: float) -> float:
        """For a beat that must wait for a tick, the time at which the clock would count as lost."""
        assert self._ticked_at is not None
        ticks = beat * TICKS_A_BEAT - self._tick
        return self._ticked_at + (ticks / TICKS_A_BEAT * 60 / self.bpm if ticks < _ALMOST_A_TICK else _LOST_SECONDS)

    def _measure(self, now: float) -> None:
        if self._times and now - self._times[-1] > _LOST_SECONDS:
            self._times.clear()
        self._times.append(now)
        if (seconds := now - self._times[0]) > 0:
            self.bpm = nearest_bpm((len(self._times) - 1) / TICKS_A_BEAT / seconds * 60)

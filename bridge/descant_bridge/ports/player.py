"""Plays one phrase at a time, from a bar line, and answers for the end of every note that it has begun."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from descant.music.events import NOTE_OFF, NOTE_ON
from descant.protocol.handler import Event

EPSILON = 1e-6  # beats
_RELEASE_VELOCITY = 64


class Phrase(NamedTuple):
    number: int  # names it in the `launched` and `ended` events
    notes: Sequence[tuple[float, float, int, int, int]]  # onset, duration, pitch, velocity and channel, in order
    beats: float
    loop: bool = False
    at: float | None = None  # a loop joins in as if it had been going since this beat


class Player:
    def __init__(self, send: Callable[[bytes], object], tell: Callable[[Event], object]) -> None:
        self._send, self._tell = send, tell
        self._cued: Phrase | None = None
        self._line = math.inf  # where the cued phrase begins, once the clock runs
        self._playing: Phrase | None = None
        self._origin, self._next = 0.0, 0  # the beat at which this round of it began, and its next note
        self._ends: dict[tuple[int, int], float] = {}  # by channel and pitch, where each sounding note ends

    @property
    def next_beat(self) -> float:
        """Where there is next something to do."""
        return min(self._line, self._next_in_phrase(), *self._ends.values())

    def cue(self, phrase: Phrase) -> None:
        """It takes over at the next bar line."""
        self._end(self._cued, "replaced")
        self._cued, self._line = phrase, math.inf

    def advance(self, beat: float, since: float, line: float) -> None:
        """Sends what is due at `beat`, passing over notes before `since`. `line` is the next bar line."""
        if self._cued and self._line == math.inf:
            self._line = line
        while (due := self.next_beat) <= beat + EPSILON:
            # Ends come first, or a note would be cut off by the end of the one before it.
            if ended := [key for key, end in self._ends.items() if end <= due + EPSILON]:
                self._release(ended)
            elif self._line <= due + EPSILON:
                self._launch()
                since = max(since, due)
            else:
                self._step(audible=due >= since - EPSILON)

    def silence(self) -> None:
        self._release(list(self._ends))

    def rewind(self) -> None:
        """A phrase that was under way waits to begin again, unless another is waiting."""
        if self._cued:
            self._end(self._playing, "replaced")
        phrase = self._cued or self._playing
        self._cued, self._line, self._playing = phrase and phrase._replace(at=None), math.inf, None

    def stop(self, number: int | None = None) -> None:
        """One phrase, or all."""
        if self._cued and number in (None, self._cued.number):
            self._end(self._cued, "stopped")
            self._cued, self._line = None, math.inf
        if self._playing and number in (None, self._playing.number):
            self.silence()
            self._end(self._playing, "stopped")
            self._playing = None

    def _launch(self) -> None:
        phrase, line = self._cued, self._line
        assert phrase
        self.silence()
        self._end(self._playing, "replaced")
        self._cued, self._line, self._playing = None, math.inf, phrase
        self._origin, self._next = line - (0 if phrase.at is None else (line - phrase.at) % phrase.beats), 0
        self._tell({"event": "launched", "phrase": phrase.number})

    def _next_in_phrase(self) -> float:
        if not (phrase := self._playing):
            return math.inf
        if self._next < len(phrase.notes):
            return self._origin + phrase.notes[self._next][0]
        end = self._origin + phrase.beats
        return end if phrase.loop else max([end, *self._ends.values()])

    def _step(self, audible: bool) -> None:
        phrase = self._playing
        assert phrase
        if self._next < len(phrase.notes):
            onset, duration, pitch, velocity, channel = phrase.notes[self._next]
            self._next += 1
            if audible:
                self._release([(channel, pitch)] * ((channel, pitch) in self._ends))
                self._ends[channel, pitch] = self._origin + onset + duration
                self._send(bytes((NOTE_ON | channel, pitch, velocity)))
        elif phrase.loop:
            self._origin, self._next = self._origin + phrase.beats, 0
        else:
            self._end(phrase, "finished")
            self._playing = None

    def _release(self, keys: Sequence[tuple[int, int]]) -> None:
        for channel, pitch in keys:
            self._send(bytes((NOTE_OFF | channel, pitch, _RELEASE_VELOCITY)))
            del self._ends[channel, pitch]

    def _end(self, phrase: Phrase | None, how: str) -> None:
        if phrase:
            self._tell({"event": "ended", "phrase": phrase.number, "how": how})

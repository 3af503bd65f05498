"""What the musician is playing: the keys and pedal that are down, and the harmony that they imply."""

import numpy as np

from descant.arrays import Floats
from descant.music.chords import triad_roots
from descant.music.keys import fitted_scale

_OUTSIDE_SCALE, _OFF_CHORD, _OFF_ROOT = 2.5, {"bass": 3.0, "chords": 3.0, "melody": 0.7}, 2.5
_FADING = 0.97  # of the evidence for a scale, with each note
_LINGERS = 1.0  # beats for which a note that was let go still counts as the harmony
_ROLLED = 0.15  # beats within which notes are one chord


class Ear:
    def __init__(self) -> None:
        self._down: dict[int, float] = {}  # the keys, with when they were struck
        self._sustained: dict[int, float] = {}  # those let go while the pedal is down
        self.pedal = False
        self.latest = -np.inf
        self._recent: dict[int, tuple[float, float]] = {}  # by pitch, when it was struck and when it stopped
        self._weights = np.zeros(12)
        self._scale: Floats | None = None

    def strike(self, pitch: int, beat: float) -> None:
        self._sustained.pop(pitch, None)
        self._down[pitch] = self.latest = beat
        self._recent[pitch] = beat, np.inf
        self._weights *= _FADING
        self._weights[pitch % 12] += 1
        self._scale = None

    def release(self, pitch: int, beat: float) -> list[int]:
        """Returns the pitches that stop sounding."""
        if (struck := self._down.pop(pitch, None)) is None:
            return []
        self._sustained[pitch] = struck
        return [] if self.pedal else self.set_pedal(False, beat)

    def set_pedal(self, down: bool, beat: float) -> list[int]:
        """Returns the pitches that stop sounding."""
        self.pedal, stopped = down, [] if down else list(self._sustained)
        for pitch in stopped:
            self._recent[pitch] = self._sustained.pop(pitch), beat
        return stopped

    def scale_bias(self) -> Floats:
        """By pitch class: against those that the musician neither plays nor has in their scale."""
        if self._scale is None:
            welcome = self._weights > 0.3
            if welcome.sum() >= 3:
                welcome[list(fitted_scale(self._weights))] = True
            self._scale = np.asarray(_OUTSIDE_SCALE * min(self._weights.sum() / 6, 1) * (welcome - 1.0), np.float32)
        return self._scale

    def chord_bias(self, role: str, beat: float, since: float) -> Floats:
        """By pitch class: toward the chord at a beat, unless nothing was struck `since` it was likely to change."""
        bias = np.zeros(12, np.float32)
        if self.latest < since:
            return bias
        # What stopped before the latest strike was let go for it.
        kept_until = max(beat - _LINGERS, self.latest + _ROLLED / 2)
        pitches = [
            pitch
            for pitch, (struck, stopped) in self._recent.items()
            if stopped > kept_until or struck > self.latest - _ROLLED
        ]
        classes = {pitch % 12 for pitch in pitches}
        bias[:] = -_OFF_CHORD[role] * (1 if len(classes) > 1 else 0.5 if role == "bass" else 0.2)
        bias[list(classes)] = 0
        if role == "bass":
            bias[triad_roots(bias == 0)] += _OFF_ROOT
        return bias

"""Harmonizing: each played note gets companions, which last as long as it does."""

import math
from collections.abc import Collection, Iterable

import numpy as np

from descant.arrays import Floats
from descant.live.conductor import Conductor
from descant.live.hands import Hands
from descant.music.events import Note
from descant.writing.plan import AVOID

_PITCHES = np.arange(128)
# By semitones between two notes, within an octave.
_CONSONANCE = np.array([-3, -14, -8, 0, 0, -1.5, -8, -1, 0, 0, -8, -14], np.float32)
_BASS_CONSONANCE = np.array([0, -14, -8, 0, 0, -5, -8, 0, -2, -2, -8, -14], np.float32)
_USUAL, _MOST = 2, 4  # companions in one part


class Companions:
    def __init__(self, conductor: Conductor, hands: Hands) -> None:
        self._conductor, self._hands = conductor, hands
        self._of: dict[int, list[tuple[int, int]]] = {}  # by played pitch, their channels and pitches

    def add(self, played: Note, down: Collection[int]) -> None:
        conductor, lineup = self._conductor, self._conductor.lineup
        softest, loudest = lineup.options.velocity
        velocity = min(max(round(played.velocity * 0.85), softest), loudest)
        chosen: list[int] = []
        for slot in lineup.ours:
            track, voice, pitch = lineup.tracks[slot], lineup.plan.voices[slot], -1
            count = min(voice.stack, _MOST if lineup.options.polyphony else _USUAL)
            for left in reversed(range(count)):
                if pitch < voice.top:
                    pitch = conductor.companion(slot, pitch, _bias(track.role, played.pitch, chosen, left, down))
                    chosen.append(pitch)
                    self._hands.strike(track, Note(conductor.now, math.inf, pitch, velocity))
                    self._of.setdefault(played.pitch, []).append((track.channel, pitch))

    def release(self, played: Iterable[int]) -> None:
        for pitch in played:
            keys = self._of.pop(pitch, ())
            shared = {key for others in self._of.values() for key in others}
            self._hands.release([key for key in keys if key not in shared], self._conductor.now)


def _bias(role: str, played: int, chosen: Iterable[int], left: int, down: Collection[int]) -> Floats:
    """Close below the played note if the part reaches there, with room for the `left` that are still to come."""
    if role == "bass":
        bias = _BASS_CONSONANCE[(played - _PITCHES) % 12]
    else:
        outside = np.maximum(played - 9 - 3 * left - _PITCHES, _PITCHES - played + 3 + 3 * left).clip(0)
        bias = _CONSONANCE[(played - _PITCHES) % 12] - 3 * outside.astype(np.float32)
    for pitch in chosen:
        bias += _CONSONANCE[np.abs(_PITCHES - pitch) % 12]
    bias[[played, *down]] += AVOID
    return np.asarray(bias, np.float32)

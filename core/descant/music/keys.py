"""Pitch names, scales and keys: as people type them, and as a passage implies them."""

import re
from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles
from descant.errors import DescantError

SCALES = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "harmonic minor": (0, 2, 3, 5, 7, 8, 11),
    "melodic minor": (0, 2, 3, 5, 7, 9, 11),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "locrian": (0, 1, 3, 5, 6, 8, 10),
    "major pentatonic": (0, 2, 4, 7, 9),
    "minor pentatonic": (0, 3, 5, 7, 10),
    "blues": (0, 3, 5, 6, 7, 10),
    "major blues": (0, 2, 3, 4, 7, 9),
}
_SCALE_WORDS = {
    "m": "minor", "mi": "minor", "min": "minor", "moll": "minor", "aeolian": "minor", "maj": "major", "ma": "major",
    "dur": "major", "ionian": "major", "pent": "pentatonic", "penta": "pentatonic", "harm": "harmonic",
    "mixo": "mixolydian", "natural": "", "scale": "", "mode": "",
}  # fmt: skip
_SCALE_NAMES = {frozenset(name.split()): name for name in SCALES} | {
    frozenset(): "major",
    frozenset({"pentatonic"}): "major pentatonic",
    frozenset({"minor", "blues"}): "blues",
}
_LETTERS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
PITCH_CLASS = r"[A-Ga-g](?:[ -]?(?i:sharp|flat)|[#♯♭]|b(?!lues))?"

# How much each degree is used in a major and in a minor key.
_PROFILES = np.array([[5, 0, 3, 0, 4, 3, 0.3, 4.5, 0, 3, 0.4, 2.4], [5, 0.2, 2.8, 4, 0, 3, 0, 4.5, 2.4, 0.4, 2.4, 1.2]])
_ALL_KEYS = np.array([np.roll(p - p.mean(), tonic) / p.std() for p in _PROFILES for tonic in range(12)])
_DIATONIC = np.array([np.isin((np.arange(12) - tonic) % 12, SCALES["major"]) for tonic in range(12)])


class Key(NamedTuple):
    tonic: int  # a pitch class; 0 is C
    scale: str = "major"

    @property
    def classes(self) -> frozenset[int]:
        return frozenset((self.tonic + step) % 12 for step in SCALES[self.scale])

    @property
    def minor(self) -> bool:
        return 4 not in SCALES[self.scale]

    def __str__(self) -> str:
        name = {(1, False): "Db", (8, True): "G#"}.get((self.tonic, self.minor), _NAMES[self.tonic])
        return f"{name} {self.scale}"


def pitch_class(text: str) -> int:
    """Of text that matches PITCH_CLASS."""
    return _semitones(text) % 12


def parse_pitch(text: str) -> int:
    """A MIDI number, or a name such as C4 (60) or F#2."""
    if named := re.fullmatch(rf"({PITCH_CLASS})(-1|\d)", text.strip()):
        pitch = _semitones(named[1]) + 12 * (int(named[2]) + 1)
    else:
        pitch = int(text) if re.fullmatch(r"\d{1,3}", text.strip()) else -1
    if not 0 <= pitch < 128:
        raise DescantError(f"{text!r} is not a pitch; use a name such as C4 or a number from 0 to 127")
    return pitch


def pitch_name(pitch: int) -> str:
    return f"{_NAMES[pitch % 12]}{pitch // 12 - 1}"


def parse_scale(text: str) -> str:
    words = {_SCALE_WORDS.get(word, word) for word in re.split(r"[\s_.()-]+", text.lower())} - {""}
    if (scale := _SCALE_NAMES.get(frozenset(words))) is None:
        raise DescantError(f"{text.strip()!r} is not a scale; use one of {', '.join(SCALES)}")
    return scale


def parse_key(text: str) -> Key:
    """From "Am", "a minor", "F# dorian", "B♭", "E flat major" and the like."""
    spelled = re.sub(r"^([A-G])B(?!LUES)", r"\1b", text.strip())
    spelled = re.sub(r"^(.) (?=[#♯♭]|b\b)", r"\1", re.sub(r"^(..?)-$", r"\1m", spelled))  # "E b"; in jazz, "A-"
    if found := re.fullmatch(rf"({PITCH_CLASS})(.*)", spelled):
        try:
            return Key(pitch_class(found[1]), "major" if found[2] == "M" else parse_scale(found[2]))
        except DescantError:
            pass
    raise DescantError(f'{text!r} is not a key; use a note and a scale, as in "A minor" ({", ".join(SCALES)})')


def class_weights(notes: Doubles) -> Doubles:
    """How much a table of notes dwells on each pitch class."""
    return np.bincount(notes[:, 2].astype(int) % 12, np.sqrt(notes[:, 1].clip(0.1, 4)), 12).astype(float)


def estimate_key(weights: Doubles) -> Key | None:
    """The major or minor key that best fits `class_weights`."""
    if not weights.any():
        return None
    minor, tonic = divmod(int(np.argmax(_ALL_KEYS @ weights)), 12)
    return Key(tonic, "minor" if minor else "major")


def fitted_scale(weights: Doubles) -> frozenset[int]:
    """The seven diatonic pitch classes that hold the most of `weights`."""
    tie_break = (_ALL_KEYS[:12] @ weights) * 1e-6
    return Key(int(np.argmax(_DIATONIC @ weights + tie_break))).classes


def _semitones(text: str) -> int:
    accidental = text[1:].strip(" -").lower()
    return _LETTERS[text[0].lower()] + (accidental in ("#", "♯", "sharp")) - (accidental in ("b", "♭", "flat"))

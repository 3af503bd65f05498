"""The parts that can be asked for by name: roles, and General MIDI instruments."""

import re
from typing import NamedTuple

from descant.errors import DescantError
from descant.music.instruments import BASSES, ONE_VOICE, PROGRAM_NAMES, SOUND_EFFECTS, playable_range


class NewPart(NamedTuple):
    name: str
    role: str
    program: int
    pitches: tuple[int, int]  # lowest and highest
    density: float  # the usual onsets in four beats
    voices: int  # the most notes at once


_SUSTAINED = frozenset([44, *range(48, 55), *range(88, 96)])
_NAMED = {
    "melody": NewPart("Melody", "melody", 73, (60, 84), 4.5, 1),
    "chords": NewPart("Chords", "chords", 0, (45, 79), 3, 5),
    "bass": NewPart("Bass", "bass", 33, (28, 55), 4.5, 1),
    "drums": NewPart("Drums", "drums", 0, (35, 81), 8, 4),
    "pad": NewPart("Pad", "chords", 89, (48, 81), 1.2, 5),
    "lead": NewPart("Lead", "melody", 81, (57, 86), 6, 1),
    "arp": NewPart("Arp", "chords", 46, (52, 86), 8, 1),
}
PART_NAMES = tuple(_NAMED)
_SYNONYMS = {
    "tune": "melody", "vocal": "melody", "chord": "chords", "harmony": "chords", "bassline": "bass",
    "bassguitar": "bass", "drum": "drums", "drumkit": "drums", "kit": "drums", "beat": "drums", "percussion": "drums",
    "pads": "pad", "arpeggio": "arp",
}  # fmt: skip
_NICKNAMES = {
    "piano": 0, "keys": 4, "rhodes": 4, "epiano": 4, "electricpiano": 4, "clavi": 7, "vibes": 11, "bells": 14,
    "organ": 16, "guitar": 25, "acousticguitar": 25, "electricguitar": 27, "uprightbass": 32, "doublebass": 43,
    "harp": 46, "strings": 48, "horn": 60, "brass": 61, "sax": 65, "saxophone": 65, "synth": 90, "synthlead": 81,
    "synthpad": 89,
}  # fmt: skip
_PLURALS = frozenset(
    f"{word}s" for word in ("vocal", "guitar", "violin", "viola", "cello", "flute", "horn", "trumpet", "synth", "arp")
)


def find_part(text: str) -> NewPart:
    words = _words(text)
    if words and words[-1] in _PLURALS:
        words[-1] = words[-1].removesuffix("s")
    spelled = "".join(words)
    if part := _NAMED.get(_SYNONYMS.get(spelled, spelled)):
        return part
    if spelled in _NICKNAMES:
        return _instrument(_NICKNAMES[spelled])._replace(name=text.strip().title())
    names = [_words(name) for name in PROGRAM_NAMES[: SOUND_EFFECTS.start]]
    exact = [program for program, name in enumerate(names) if "".join(name) == spelled]
    if found := exact or [program for program, name in enumerate(names) if words and set(words) <= set(name)]:
        return _instrument(found[0])

    from difflib import get_close_matches

    close = get_close_matches(text.lower(), [*_NAMED, *_NICKNAMES, *map(" ".join, names)], 1)
    advice = f"did you mean {close[0]!r}?" if close else f"use {', '.join(_NAMED)} or a General MIDI instrument"
    raise DescantError(f"{text!r} is not a part that can be written; {advice}")


def _instrument(program: int) -> NewPart:
    role = "bass" if program in BASSES else "melody" if program in ONE_VOICE else "chords"
    like = _NAMED["pad" if program in _SUSTAINED else role]
    return like._replace(name=PROGRAM_NAMES[program], program=program, pitches=playable_range(program))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())

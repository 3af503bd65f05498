"""Chord symbols and charts, as people type them."""

import re
from typing import NamedTuple

import numpy as np

from descant.arrays import Flags
from descant.errors import DescantError
from descant.music.keys import PITCH_CLASS, pitch_class

MOST_IN_A_BAR = 8

_SPELLINGS = (
    ("♭", "b"), ("♯", "#"), (r"[Δ∆△^](?=\d)", "maj"), (r"[Δ∆△^]", "maj7"), (r"[øØ]7?", "m7b5"), (r"[°º]|^o", "dim"),
    (r"^7M$|^j7", "maj7"), (r"^dom", ""), (r"^\(9\)$", "add9"), (r"^sus9", "9sus"),
    (r"(?i:major|maj)|[Mm]a(?=\d)|M(?![Ii])", "maj"), (r"(?i:minor|min|mi(?!t))|^[-−–]", "m"),
    (r"6/9|69", "6add9"), (r"\+(?=\d)(?!7)", "#"), (r"\+", "aug"), (r"-(?=\d)", "b"), (r"[(),]|(?<=7)/", ""),
    (r"^2$", "add2"), (r"^4$", "sus4"),
)  # fmt: skip
_QUALITY = re.compile(
    r"(?P<triad>m(?!aj)|dim|aug)?(?P<major>maj)?(?P<top>5|6|7|9|11|13)?"
    r"(?P<rest>(?:sus[24]?|aug|alt|(?:add|no|omit)?[b#]?(?:2|3|4|5|6|9|11|13))*)"
)
_DEGREES = {"2": 2, "3": 4, "4": 5, "5": 7, "6": 9, "9": 2, "11": 5, "13": 9}
_TRIADS = {None: {0, 4, 7}, "m": {0, 3, 7}, "dim": {0, 3, 6}, "aug": {0, 4, 8}}


class Chord(NamedTuple):
    root: int  # a pitch class
    intervals: frozenset[int]  # semitones above the root, within an octave
    bass: int | None = None  # the pitch class after a slash

    @property
    def classes(self) -> frozenset[int]:
        return frozenset((self.root + interval) % 12 for interval in self.intervals)


Chart = tuple[tuple[Chord | None, ...], ...]  # for each bar, the chords that share it; None is no chord


def parse_chord(symbol: str) -> Chord:
    found = re.fullmatch(rf"({PITCH_CLASS})(.*?)(?:/({PITCH_CLASS}))?", symbol)
    spelled = found[2] if found else ""
    for pattern, plain in _SPELLINGS:
        spelled = re.sub(pattern, plain, spelled)
    if not found or len(spelled) > 24 or not (quality := _QUALITY.fullmatch(spelled.lower())):
        raise DescantError(f"{symbol!r} is not a chord symbol; these are: Am, F#m7, Bb, Cmaj7, Gsus4, C/E")

    tones, top = set(_TRIADS[quality["triad"]]), quality["top"]
    if top == "5":
        tones -= {3, 4}
    elif top == "6":
        tones.add(9)
    elif top:
        tones.add(11 if quality["major"] else 9 if quality["triad"] == "dim" else 10)
        tones |= {"7": set(), "9": {2}, "11": {2, 5}, "13": {2, 9}}[top]
    for word, accidental, degree in re.findall(r"(?=.)(sus|aug|alt|add|no|omit)?([b#]?)(13|11|\d)?", quality["rest"]):
        if word == "sus":
            tones = tones - {3, 4} | {2 if degree == "2" else 5}
        elif word in ("aug", "alt"):
            tones = tones - {7} | {8}
        elif word in ("no", "omit"):
            tones -= {3, 4} if degree == "3" else {_DEGREES[degree]}
        else:
            tones -= {_DEGREES[degree]} if accidental else set()
            tones.add(_DEGREES[degree] + (accidental == "#") - (accidental == "b"))
    return Chord(pitch_class(found[1]), frozenset(tones), pitch_class(found[3]) if found[3] else None)


def parse_chart(text: str) -> Chart:
    """A chord a bar ("Am F C G"), or with bar lines, any number in each ("Am F | C | % | G / / G7")."""
    # Commas and dashes part chords, except inside a symbol: C7(b9,#11), C-7.
    text = re.sub(r",(?![^(]{0,12}\))|\s[-–—]+(?=\s)|[-–—](?=[A-Ga-g])(?!b\d|ad)|->|→|[;:>\[\]]", " ", text)
    # With no bar lines, the slashes after a chord are the rest of its bar.
    bars = re.split(r"[|\n]", text) if "|" in text else [word for word in text.split() if word != "/"]
    chart: list[tuple[Chord | None, ...]] = []
    latest: list[Chord | None] = []
    for symbols in filter(None, (bar.split() for bar in bars)):
        if len(symbols) > MOST_IN_A_BAR:
            raise DescantError(f"a bar has {len(symbols)} chords; the limit is {MOST_IN_A_BAR}")
        if symbols == ["%"] and chart:
            chart.append(chart[-1])
            continue
        for symbol in symbols:
            if symbol in ("/", ".", "%") and latest:
                latest.append(latest[-1])
            else:
                latest.append(None if symbol.upper().replace(".", "") == "NC" else parse_chord(symbol))
        chart.append(tuple(latest[-len(symbols) :]))
    if not any(latest):
        raise DescantError('no chords given; write them as in "Am F C G"')
    return tuple(chart)


def triad_roots(sounding: Flags) -> Flags:
    """Which of the twelve pitch classes, on the last axis, sound with their fifth and a third."""
    minor, major, fifth = (sounding.take((np.arange(12) + step) % 12, -1) for step in (3, 4, 7))
    return np.asarray(sounding & (minor | major) & fifth)

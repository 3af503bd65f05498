"""Descant's own openings, of four bars each.

The words of a bar share it equally. + joins a chord, - holds what sounds, and . is a rest.
"""

from typing import NamedTuple

from descant import Clip, Note, Track
from descant.music.events import Meter, bar_length
from descant.music.keys import parse_pitch


class Sketch(NamedTuple):
    title: str
    bpm: int
    meter: Meter
    parts: list[tuple[str, int, str]]  # role, program and bars

    def clip(self, semitones: int = 0) -> Clip:
        tracks = [
            Track(_notes(bars, bar_length(self.meter), semitones * (role != "drums")), program=program, role=role)
            for role, program, bars in self.parts
        ]
        return Clip.of(tracks, self.bpm, self.meter)


def _notes(bars: str, length: float, semitones: int) -> list[Note]:
    notes: list[Note] = []
    sounding: list[Note] = []
    for number, words in enumerate(bar.split() for bar in bars.split("|")):
        for place, word in enumerate(words):
            onset, step = length * (number + place / len(words)), length / len(words)
            if word == "-":
                sounding = [note._replace(duration=note.duration + step) for note in sounding]
                continue
            notes += sounding
            velocity = 76 + 8 * (onset % 1 == 0) + 8 * (place == 0)
            pitches = [] if word == "." else map(parse_pitch, word.split("+"))
            sounding = [Note(onset, step, pitch + semitones, velocity) for pitch in pitches]
    return notes + sounding


# fmt: off
MELODIES = (
    Sketch("A folk tune", 104, (4, 4), [
        ("melody", 73, "G4 - B4 C5 D5 - - B4 | C5 - E5 C5 D5 - - - | B4 - D5 B4 A4 - G4 A4 | B4 - A4 G4 A4 - - ."),
    ]),
    Sketch("A waltz tune", 138, (3, 4), [("melody", 71, "E4 A4 C5 | B4 - - A4 G#4 - | A4 C5 F5 | E5 - .")]),
    Sketch("A jig", 156, (6, 8), [
        ("melody", 40, "D4 F#4 A4 D5 - A4 | B4 G4 B4 A4 - F#4 | G4 A4 B4 A4 F#4 D4 | E4 F#4 G4 E4 - ."),
    ]),
    Sketch("A pop hook", 112, (4, 4), [
        ("melody", 0, ". . C5 C5 - A4 C5 D5 | - - A4 - G4 - . . | . . C5 C5 - A4 C5 F5 | - E5 - D5 - - . ."),
    ]),
    Sketch("A blues line", 100, (4, 4), [
        ("melody", 65, "C4 Eb4 F4 G4 - Bb4 G4 - | F4 Eb4 F4 - - - . . | C4 Eb4 F4 G4 - C5 Bb4 G4 | Bb4 G4 - ."),
    ]),
    Sketch("A baroque line", 108, (4, 4), [
        ("melody", 68, "D5 A4 F4 A4 D5 E5 F5 D5 | C#5 A4 E4 A4 C#5 D5 E5 C#5 | D5 F5 Bb4 D5 G4 Bb4 E4 G4"
                       "| F4 A4 D5 F5 E5 - A4 -"),
    ]),
)
ENSEMBLES = (
    Sketch("A pop song", 112, (4, 4), [
        ("melody", 11, "E5 - G5 E5 - D5 C5 D5 | - - B4 - G4 - . . | C5 - E5 C5 - B4 A4 C5 | - - A4 - - - . ."),
        ("chords", 4, "G3+C4+E4 | G3+B3+D4 | A3+C4+E4 | A3+C4+F4"),
        ("bass", 33, "C2 - - C2 C2 - G2 - | G1 - - G1 G1 - B1 - | A1 - - A1 A1 - E2 - | F2 - - F2 F2 - G2 -"),
        ("drums", 0, "|".join(["36+42 42 38+42 36+42 36+42 42 38+42 42"] * 3 + ["36+42 42 38+42 42 36+42 46 38 38"])),
    ]),
    Sketch("A hymn", 92, (4, 4), [
        ("melody", 0, "A4 A4 Bb4 C5 | D5 C5 C5 - | C5 Bb4 A4 Bb4 | A4 - G4 -"),
        ("melody", 0, "F4 F4 G4 F4 | F4 F4 E4 - | F4 G4 F4 G4 | F4 - E4 -"),
        ("melody", 0, "C4 D4 D4 C4 | Bb3 A3 G3 - | A3 C4 C4 D4 | C4 - C4 -"),
        ("bass", 42, "F3 D3 G3 A3 | Bb2 F3 C3 - | F3 E3 F3 Bb2 | C3 - C3 -"),
    ]),
    Sketch("A piano ballad", 88, (4, 4), [
        ("melody", 0, "B4 - - - G4 A4 B4 D5 | E5 - - D5 C5 - - - | B4 - - - G4 A4 B4 G5 | F#5 - - E5 D5 - - -"),
        ("chords", 0, "E2 B2 E3 G3 B3 G3 E3 B2 | C3 G3 C4 E4 C4 G3 E3 G3 | G2 D3 G3 B3 D4 B3 G3 D3"
                      "| D3 A3 D4 F#4 D4 A3 F#3 A3"),
    ]),
    Sketch("A song with piano", 126, (3, 4), [
        ("melody", 71, "Bb4 - G4 | Eb5 - - D5 C5 - | Bb4 Ab4 F4 | G4 - ."),
        ("chords", 0, "Eb2 G3+Bb3+Eb4 G3+Bb3+Eb4 | Ab2 Ab3+C4+Eb4 Ab3+C4+Eb4 | Bb2 Ab3+Bb3+D4 Ab3+Bb3+D4"
                      "| Eb2 G3+Bb3+Eb4 G3+Bb3+Eb4"),
    ]),
    Sketch("A groove", 100, (4, 4), [
        ("chords", 4, ". F3+A3+C4+E4 . . F3+A3+C4+E4 - . . | . F3+A3+B3+E4 . . F3+A3+B3+E4 - . ."
                      "| . F3+A3+C4+E4 . . F3+A3+C4+E4 - . . | . F3+A3+B3+E4 . G3+B3+D4 - - A3+C#4+E4 -"),
        ("bass", 33, "D2 - . D2 . . A2 . C3 . D3 . . C3 A2 . | G2 - . G2 . . D2 . F2 . G2 . . F2 E2 ."
                     "| D2 - . D2 . . A2 . C3 . D3 . . C3 A2 . | G2 - . G2 . . F2 . G2 - . . A2 . A1 ."),
        ("drums", 0, "|".join(["36+42 . 42 36 38+42 . 42 . 42 . 36+42 . 38+42 . 46 ."] * 4)),
    ]),
    Sketch("A slow theme", 84, (4, 4), [
        ("melody", 73, "G4 - C5 D5 | Eb5 - - D5 C5 - - - | Bb4 - Eb5 G5 | F5 - D5 -"),
        ("chords", 48, "G3+C4+Eb4 | Ab3+C4+Eb4 | G3+Bb3+Eb4 | F3+Bb3+D4"),
        ("bass", 32, "C2 G2 | Ab1 Eb2 | Eb2 Bb1 | Bb1 D2"),
    ]),
)
# fmt: on

"""Writes the example clips, which are original. Run it from anywhere: `uv run examples/make_examples.py`."""

from pathlib import Path

from descant import Clip, Note, Track
from descant.music.keys import parse_pitch

# A step is PITCH:BEATS; + joins a chord, and - is a rest.
MELODY = """
    E5:1 D5:.5 C5:.5 A4:1.5 C5:.5   C5:1 A4:.5 C5:.5 F5:1.5 E5:.5   E5:1 D5:.5 C5:.5 G4:1 C5:.5 E5:.5   D5:3 -:1
    E5:1 D5:.5 C5:.5 A4:1.5 C5:.5   C5:1 A4:.5 C5:.5 F5:1 G5:.5 A5:.5   G5:1.5 E5:.5 C5:1 D5:.5 E5:.5   D5:2 B4:1 -:1
"""
CHORDS = """
    A3+C4+E4:1.5 A3+C4+E4:2.5   A3+C4+F4:1.5 A3+C4+F4:2.5   G3+C4+E4:1.5 G3+C4+E4:2.5   G3+B3+D4:4
    A3+C4+E4:1.5 A3+C4+E4:2.5   A3+C4+F4:1.5 A3+C4+F4:2.5   G3+C4+E4:1.5 G3+C4+E4:2.5   G3+C4+D4:2 G3+B3+D4:2
"""
BEAT = "36+42:.5 42:.5 38+42:.5 36+42:.5 36+42:.5 42:.5 38+42:.5 42:.5 "
DRUMS = BEAT * 3 + "36+42:.5 42:.5 38+42:.5 36+42:.5 36+42:.5 46:.5 38:.25 38:.25 47:.25 45:.25"


def notes(text: str, longest: float = 4) -> list[Note]:
    found, onset = [], 0.0
    for step in text.split():
        pitches, beats = step.split(":")
        velocity = 96 if onset % 4 == 0 else 88 if onset % 1 == 0 else 78
        if pitches != "-":
            found += [Note(onset, min(float(beats), longest), parse_pitch(p), velocity) for p in pitches.split("+")]
        onset += float(beats)
    return found


if __name__ == "__main__":
    melody = Track(notes(MELODY), "Melody", program=73)
    chords = Track(notes(CHORDS), "Chords", program=4, channel=1)
    drums = Track(notes(DRUMS, longest=0.25), "Drums", channel=9)
    for name, tracks in {"melody": [melody], "chords": [chords], "drums": [drums], "duet": [melody, chords]}.items():
        Clip.of(tracks, bpm=100).save(Path(__file__).with_name(f"{name}.mid"))

"""What the commands print, apart from the piano roll."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import east_asian_width

from descant.moods import MOODS, Mood
from descant.music.keys import pitch_name


def plain(text: str) -> str:
    """One line with no control characters, which a file could otherwise use to drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e]", " ", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)) for row in cells
    )
    return "\n".join(line.rstrip() for line in lines)


def mood_table() -> str:
    return table([("moods:", *Mood._fields), *((f"  {name}", *mood) for name, mood in MOODS.items())])


def summary(clip: Mapping[str, Any]) -> str:
    facts = [counted(clip["bars"], "bar"), "{}/{}".format(*clip["meter"]), f"{clip['bpm']:g} BPM", clip["key"]]
    if clip["first_downbeat"] and not clip["free_time"]:
        facts.append(f"bar 1 is a pickup of {clip['first_downbeat']:g} quarter notes")
    if clip["swing"]:
        facts.append("{note}ths swung at {percent}%".format(**clip["swing"]))
    rows: list[Sequence[object]] = [("track", "name", "instrument", "role", "channel", "notes", "range")]
    for number, track in enumerate(clip["tracks"], 1):
        pitches = [note[2] for note in track["notes"]]
        compass = f"{pitch_name(min(pitches))}-{pitch_name(max(pitches))}"
        name, instrument = track["name"][:32] or "-", track["instrument"] or "-"
        rows.append((number, name, instrument, track["role"], track["channel"], len(pitches), compass))
    return "\n".join(
        [", ".join(filter(None, facts)), *(f"Note: {remark}." for remark in clip["remarks"]), "", table(rows)]
    )


def scores(result: Mapping[str, Any]) -> str:
    rows = [(f"{counted(result['notes'], 'note')}; nats a note:", "")]
    rows += [(f"  {name}", f"{value:.3f}") for name, value in result["nats_per_note"].items()]
    rows += [("statistics:", "")]
    rows += [
        (f"  {name.replace('_', ' ')}", "-" if v is None else f"{v:.3f}") for name, v in result["statistics"].items()
    ]
    return table(rows)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(character) in "WF") for character in text)

"""Every option, declared once. The command line, the Python keywords and the reference page all come from here."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, NamedTuple

from descant import limits, values
from descant.errors import DescantError, blaming
from descant.model.style import Dose
from descant.model.weights import DEFAULT_MODEL
from descant.moods import MOODS
from descant.music.chords import Chart, parse_chart
from descant.music.clip import FASTEST_BPM, SLOWEST_BPM
from descant.music.events import Meter
from descant.music.keys import SCALES, Key, parse_key, parse_scale
from descant.music.parts import NewPart
from descant.music.roles import ROLES
from descant.music.timing import Hints
from descant.styling import model_for, parse_styles

_KEEPS = ("rhythm", "pitches")
_OPEN_ENDED = ("continue", "generate")
_COMPOSING = (*_OPEN_ENDED, "accompany", "fill")
_PITCHED = (*_COMPOSING, "vary")
WRITING = (*_PITCHED, "humanize")
_EDITING = tuple(task for task in WRITING if task != "generate")
_READING = (*_EDITING, "inspect", "score")
LIVE = ("jam", "query")
MODES = ("accompany", "trade", "harmonize", "solo")
_STEERED = (*_COMPOSING, "jam")
_DRAWING = (*WRITING, *LIVE)


class Declared(NamedTuple):
    tasks: tuple[str, ...]
    metavar: str | None  # None for a switch
    parse: values.Parser[object]
    help: str
    default: object  # as a user would type it
    choices: tuple[str, ...]  # words that it takes, for a menu; it may take other values too


def _option(
    tasks: tuple[str, ...],
    metavar: str | None,
    parse: values.Parser[object],
    help: str,
    default: object = None,
    choices: Iterable[str] = (),
) -> Any:
    declared = Declared(tasks, metavar, parse, help, default, tuple(choices))
    return field(default=None if default is None else parse(default), metadata={"declared": declared})


def _switch(tasks: tuple[str, ...], help: str) -> Any:
    return _option(tasks, None, values.flag, help, False)


@dataclass(frozen=True, repr=False, eq=False)
class Options:
    # What to write
    bars: int = _option(_OPEN_ENDED, "N", values.whole(1, limits.NEW_BARS, "bars"), "how many bars to write", 8)
    parts: tuple[NewPart, ...] = _option(
        ("generate",), "LIST", values.parts, "roles or General MIDI instruments", "melody,chords,bass,drums"
    )
    add: tuple[NewPart, ...] = _option(
        ("accompany", "jam"), "LIST", values.parts, "roles or General MIDI instruments to add", "bass,drums"
    )
    range: tuple[int, int] | None = _option(
        ("fill", "vary", "humanize"), "A-B", values.bar_range, "the bars to rewrite, from 1, both ends included"
    )
    tracks: tuple[str, ...] | None = _option(
        ("continue", "fill", "vary", "humanize"), "LIST", values.items, "the tracks to write: numbers, names or roles"
    )
    amount: float = _option(("vary",), "0..1", values.number(0, 1), "how much to change", 0.3)
    keep: str | None = _option(("vary",), "WHAT", values.one_of(_KEEPS), "keep the rhythm or pitches", choices=_KEEPS)
    chords: Chart | None = _option(
        _STEERED, "TEXT", lambda value: parse_chart(values.text(value)),
        'chords for the new bars, repeated as needed: "Am F C G", or "Am F | C G" for two in a bar',
    )  # fmt: skip
    loop: bool = _switch(_OPEN_ENDED, "lead back into the first bar")
    ending: bool = _switch(_OPEN_ENDED, "bring the piece to a close")
    only_new: bool = _switch(WRITING, "give the new notes alone, with their first bar at beat 0")

    # How it should sound
    key: Key | None = _option(
        _DRAWING, "KEY", lambda value: parse_key(values.text(value)), 'a tonic and scale: "Am", "Eb major", "D dorian"'
    )
    scale: str | None = _option(
        (*_PITCHED, "jam"), "NAME", lambda value: parse_scale(values.text(value)),
        f"on the key's tonic: {', '.join(SCALES)}",
        choices=SCALES,
    )  # fmt: skip
    strict: bool = _switch((*_PITCHED, "jam"), "allow no note outside the key")
    mood: str | None = _option((*WRITING, "jam"), "NAME", values.one_of(MOODS), ", ".join(MOODS), choices=MOODS)
    density: Mapping[str, float | str] | None = _option(
        _STEERED, "[PART=]N", values.per_part(values.word_or(values.DENSITY_FACTORS, values.number(0.25, 48))),
        "onsets a bar, or sparse, medium or dense; by part as in bass=2,melody=6", choices=values.DENSITY_FACTORS,
    )  # fmt: skip
    length: Mapping[str, float | str] | None = _option(
        _STEERED, "[PART=]N", values.per_part(values.word_or(values.LENGTHS, values.number(0.05, 16, "beats"))),
        "note length in beats, or short, medium or long", choices=values.LENGTHS,
    )  # fmt: skip
    register: Mapping[str, tuple[int, int] | str] | None = _option(
        _STEERED, "[PART=]R", values.per_part(values.word_or(values.REGISTERS, values.pitch_range)),
        "low, mid or high, or a range such as C2-G3 (C4 is MIDI 60)", choices=values.REGISTERS,
    )  # fmt: skip
    polyphony: Mapping[str, int] | None = _option(
        _STEERED, "[PART=]N", values.per_part(values.whole(1, 16)), "the most notes at once"
    )
    grid: Mapping[str, int] | None = _option(
        _STEERED, "[PART=]G", values.per_part(values.grid), f"where notes may begin: {', '.join(values.GRIDS)}",
        choices=values.GRIDS,
    )  # fmt: skip

    # How to draw
    creativity: float | None = _option(
        _DRAWING, "0..1", values.number(0, 1), "from repetitive to wild; unset, it is 0.5, the closest to real music"
    )
    temperature: float | None = _option(
        _DRAWING, "T", values.number(0, 5), "set the temperature in place of creativity"
    )
    top_p: float = _option(
        _DRAWING, "P", values.number(0, 1), "draw among the likeliest values that hold this share", 1
    )
    min_p: float = _option(
        _DRAWING, "P", values.number(0, 1), "drop values less than this many times as likely as the best", 0.02
    )
    seed: int | None = _option(_DRAWING, "N", values.seed, "the same seed gives the same notes")
    takes: int = _option(WRITING, "N", values.whole(1, limits.TAKES), "how many versions to write", 1)
    model: str = _option((*_DRAWING, "score"), "NAME|PATH", str, "a shipped model or a weights file", DEFAULT_MODEL)
    style: tuple[Dose, ...] = field(default=(), metadata={"declared": Declared(
        (*_DRAWING, "score"), "NAME|PATH[:STRENGTH]", parse_styles,
        "a shipped style or a style file, as in bach:0.7; several add up", None, (),
    )})  # fmt: skip

    # How to play live
    mode: str = _option(("jam",), "MODE", values.one_of(MODES), ", ".join(MODES), "accompany", MODES)
    turn: int = _option(("jam",), "N", values.whole(1, 32, "bars"), "the bars that each side plays when trading", 4)
    count_in: int = _option(("jam",), "N", values.whole(0, 8, "bars"), "bars of clicks before the first", 0)
    velocity: tuple[int, int] = _option(("jam",), "A-B", values.velocity_range, "the softest and loudest note", "1-127")

    # How to read the clip
    bpm: float | None = _option(
        (*_READING, "generate", *LIVE),
        "N",
        values.number(SLOWEST_BPM, FASTEST_BPM, "BPM"),
        "the tempo to write in, or that the clip was played in",
    )
    meter: Meter | None = _option((*_READING, "generate", *LIVE), "N/D", values.meter, "the meter, such as 3/4")
    pickup: float | None = _option(
        _READING, "BEATS", values.number(0, 32, "beats"), "quarter notes from the first note to the first bar line"
    )
    role: Mapping[str, str] | None = _option(
        _READING, "[TRACK=]ROLE", values.per_part(values.one_of(ROLES)),
        f"override inferred roles ({', '.join(ROLES)}), as in 1=drums,2=bass", choices=ROLES,
    )  # fmt: skip

    @property
    def hints(self) -> Hints:
        return Hints(self.bpm, self.meter, self.pickup)


def fresh_seed() -> int:
    """For work that was given none, so that a take one likes can be made again. It is short enough to type."""
    return int.from_bytes(os.urandom(3))


@cache
def declared_for(task: str) -> dict[str, Declared]:
    found: dict[str, Declared] = {option.name: option.metadata["declared"] for option in fields(Options)}
    return {name: declared for name, declared in found.items() if task in declared.tasks}


def parse_options(task: str, given: Mapping[str, object]) -> Options:
    """Check and convert a task's options. None leaves an option at its default."""
    declared, parsed = declared_for(task), dict[str, Any]()
    for name, value in given.items():
        if name not in declared:
            raise DescantError(f"{task} has no such option; it has {', '.join(declared)}", name[:80])
        if value is not None:
            with blaming(name):
                parsed[name] = declared[name].parse(value)
    if parsed.get("loop") and parsed.get("ending"):
        raise DescantError("a loop has no ending; choose one of the two", "loop")
    if parsed.get("style") and "model" not in parsed:
        with blaming("style"):
            parsed["model"] = model_for(parsed["style"])
    return Options(**parsed)

"""Parsers for option values. Each takes a value as typed on a command line, or as a program would pass it."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sized
from typing import TypeVar

from descant import limits
from descant.errors import DescantError
from descant.music.events import Meter
from descant.music.keys import parse_pitch
from descant.music.parts import PART_NAMES, NewPart, find_part

T = TypeVar("T")
Listed = TypeVar("Listed", bound=Sized)
Parser = Callable[[object], T]

DENSITY_FACTORS = {"sparse": 0.5, "medium": 1.0, "dense": 1.7}  # of the part's usual density
LENGTHS = {"short": 0.25, "medium": 0.75, "long": 2.0}  # beats
REGISTERS = ("low", "mid", "high")
GRIDS = {"1/1": 48, "1/2": 24, "1/4": 12, "1/8": 6, "1/16": 3, "1/4t": 8, "1/8t": 4, "1/16t": 2}  # ticks
_METER_SIGNS = {"c": "4/4", "common": "4/4", "c|": "2/2", "cut": "2/2"}
_LONGEST_TEXT = 100_000
_DASH = r"(?:-|–|—|\.\.|:|\bto\b)"


def text(value: object) -> str:
    if len(found := str(value).strip()) > _LONGEST_TEXT:
        raise DescantError(f"longer than {_LONGEST_TEXT:,} characters, the limit")
    return found


def flag(value: object) -> bool:
    if value not in (True, False):
        raise DescantError(f"must be true or false, not {value!r}")
    return bool(value)


def number(low: float, high: float, unit: str = "") -> Parser[float]:
    """Its own unit, given in the plural, may follow it. Any other would change what it means."""

    def parse(value: object) -> float:
        spelled = re.sub(r"(?<=\d),(?=\d{1,2}$)|(?<=^0),", ".", _without(unit, value))  # a decimal comma
        try:
            found = float(spelled.removesuffix("%")) / (100 if spelled.endswith("%") else 1)
        except ValueError:
            found = math.nan
        if not low <= found <= high:
            # 1/8 may be an eighth note or an eighth of a beat.
            advice = "; write a decimal, in which an eighth note is 0.5 beats" if "/" in spelled else ""
            raise DescantError(f"must be a number from {low:g} to {high:g}, not {value!r}{advice or _in(unit, value)}")
        return found

    return parse


def whole(low: int, high: int, unit: str = "") -> Parser[int]:
    def parse(value: object) -> int:
        digits = re.fullmatch(r"\+?(\d{1,20})(\.0*)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", _without(unit, value)))
        if not digits or not low <= int(digits[1]) <= high:
            raise DescantError(f"must be a whole number from {low:,} to {high:,}, not {value!r}{_in(unit, value)}")
        return int(digits[1])

    return parse


seed = whole(0, 2**64 - 1)


def _without(unit: str, value: object) -> str:
    return re.sub(rf"(?i)(?<=\d) ?{unit.removesuffix('s')}s?$", "", text(value)) if unit else text(value)


def _in(unit: str, value: object) -> str:
    """Advice for a value that ends in some other unit."""
    return f"; give it in {unit}" if unit and _without(unit, value)[-1:].isalpha() else ""


def one_of(words: Iterable[str]) -> Parser[str]:
    """A word may be cut short: "drum", "pitch"."""
    choices = tuple(words)

    def parse(value: object) -> str:
        typed = text(value).lower()
        if typed in choices:
            return typed
        if len(found := [word for word in choices if len(typed) > 2 and word.startswith(typed)]) != 1:
            raise DescantError(f"must be one of {', '.join(choices)}, not {value!r}")
        return found[0]

    return parse


def word_or(words: Iterable[str], other: Parser[T]) -> Parser[str | T]:
    choices = tuple(words)

    def parse(value: object) -> str | T:
        try:
            return text(value).lower() if text(value).lower() in choices else other(value)
        except DescantError as error:
            raise DescantError(f"{error} (or use {', '.join(choices)})") from None

    return parse


def items(value: object) -> tuple[str, ...]:
    listed = value if isinstance(value, list | tuple) else re.split(r"[,;]", text(value))
    if not (found := tuple(filter(None, map(text, _few(listed))))):
        raise DescantError("needs at least one value")
    return found


def _few(listed: Listed) -> Listed:
    if len(listed) > limits.LIST_VALUES:
        raise DescantError(f"has {len(listed):,} values; the limit is {limits.LIST_VALUES:,}")
    return listed


def per_part(parse_one: Parser[T]) -> Parser[Mapping[str, T]]:
    """ "4", "bass=4,melody=6" or a mapping. The key "" holds the value for the parts not named."""

    def parse(value: object) -> Mapping[str, T]:
        if isinstance(value, Mapping):
            return {text(part): parse_one(setting) for part, setting in _few(value).items()}
        if not isinstance(value, str) or "=" not in value:
            return {"": parse_one(value)}
        spelled = re.sub(r"(?<=\d),(?=\d{1,2}(?:[,;]|$))", ".", text(value))  # a decimal comma
        spelled = re.sub(r"(=[^\s=,;]+) +(?=[^\s=,;]+=)", r"\1,", spelled)  # a space in place of a comma
        return {part.strip(): parse_one(setting) for part, _, setting in (x.rpartition("=") for x in items(spelled))}

    return parse


def parts(value: object) -> tuple[NewPart, ...]:
    names = [name for item in items(value) for name in _part_names(item)]
    if len(names) > limits.NEW_PARTS:
        raise DescantError(f"{len(names)} parts were asked for; the limit is {limits.NEW_PARTS}")
    return tuple(map(find_part, names))


def _part_names(item: str) -> list[str]:
    """ "bass and drums" and "bass drums" are two parts; "double bass" is one."""
    if set(item.lower().split()) <= set(PART_NAMES):
        return item.split()
    return [name for name in re.split(r"(?i)\band\b|[&+](?![^(]{0,12}\))", item) if name.strip()] or [item]


def meter(value: object) -> Meter:
    spelled = "/".join(map(str, value)) if isinstance(value, list | tuple) else text(value)
    found = re.fullmatch(r"(\d\d?)\s*[/:]\s*(1|2|4|8|16|32)", _METER_SIGNS.get(spelled.lower(), spelled))
    if not found or not 1 <= int(found[1]) <= 32:
        raise DescantError(f"must be a meter such as 3/4 or 6/8, not {value!r}")
    return int(found[1]), int(found[2])


def _ends(value: object, end: Parser[int], wanted: str) -> tuple[int, int]:
    """Of a range. One number is both ends."""
    ends = value if isinstance(value, list | tuple) else re.split(_DASH, text(value))
    try:
        first, last = map(end, [*ends] * 2 if len(ends) == 1 else ends)
    except ValueError:
        raise DescantError(f"must be {wanted}, not {value!r}") from None
    return first, last


def bar_range(value: object) -> tuple[int, int]:
    first, last = _ends(value, whole(1, limits.CLIP_BARS, "bars"), "a bar or a range such as 5-6, counted from 1")
    if first > last:
        raise DescantError(f"{value!r} ends before it begins")
    return first, last


def pitch_range(value: object) -> tuple[int, int]:
    ends = value if isinstance(value, list | tuple) else re.split(rf"(?<=\d) ?{_DASH}", text(value))
    if len(ends) != 2:
        raise DescantError(f"must be two pitches such as C2-G3, not {value!r}")
    low, high = sorted(parse_pitch(text(end)) for end in ends)
    return low, high


def grid(value: object) -> int:
    spelled = re.sub(r"^(?:1/)?(\d+)(?:th|nd)?s?\s*(t?)(?:riplets?)?$", r"1/\1\2", text(value).lower())
    if spelled not in GRIDS:
        raise DescantError(f"must be one of {', '.join(GRIDS)}, not {value!r}")
    return GRIDS[spelled]


def velocity_range(value: object) -> tuple[int, int]:
    low, high = sorted(_ends(value, whole(1, 127), "a range within 1-127, such as 40-100"))
    return low, high

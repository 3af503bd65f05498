"""Parsers for option values. Each takes a value as typed on a command line, or as a program would pass it."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from descant import limits
from descant.errors import DescantError
from descant.music.events import Meter
from descant.music.keys import parse_pitch
from descant.music.parts import NewPart, find_part

T = TypeVar("T")
Parser = Callable[[object], T]

DENSITY_FACTORS = {"sparse": 0.5, "medium": 1.0, "dense": 1.7}  # of the part's usual density
LENGTHS = {"short": 0.25, "medium": 0.75, "long": 2.0}  # beats
REGISTERS = ("low", "mid", "high")
GRIDS = {"1/1": 48, "1/2": 24, "1/4": 12, "1/8": 6, "1/16": 3, "1/4t": 8, "1/8t": 4, "1/16t": 2}  # ticks
_LONGEST_TEXT = 100_000
_DASH = r"\s*(?:-|–|—|\.\.|:|\bto\b)\s*"


def text(value: object) -> str:
    if len(found := str(value).strip()) > _LONGEST_TEXT:
        raise DescantError(f"longer than {_LONGEST_TEXT:,} characters, the limit")
    return found


def flag(value: object) -> bool:
    if value not in (True, False):
        raise DescantError(f"must be true or false, not {value!r}")
    return bool(value)


def number(low: float, high: float) -> Parser[float]:
    def parse(value: object) -> float:
        spelled = re.sub(r"(?<=\d),(?=\d{1,2}$)", ".", text(value))  # a decimal comma
        top, _, bottom = re.sub(r"\s*%$", "/100", spelled).partition("/")
        try:
            found = float(top) / float(bottom or 1)
        except (ValueError, ZeroDivisionError):
            found = math.nan
        if not low <= found <= high:
            raise DescantError(f"must be a number from {low:g} to {high:g}, not {value!r}")
        return found

    return parse


def whole(low: int, high: int) -> Parser[int]:
    def parse(value: object) -> int:
        digits = re.fullmatch(r"\+?(\d{1,20})(\.0*)?", text(value))
        if not digits or not low <= int(digits[1]) <= high:
            raise DescantError(f"must be a whole number from {low:,} to {high:,}, not {value!r}")
        return int(digits[1])

    return parse


def one_of(words: Iterable[str]) -> Parser[str]:
    """A word may be cut short: "drum", "pitch"."""
    choices = tuple(words)

    def parse(value: object) -> str:
        typed = text(value).lower()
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
    if not (found := tuple(filter(None, map(text, listed)))):
        raise DescantError("needs at least one value")
    return found


def per_part(parse_one: Parser[T]) -> Parser[Mapping[str, T]]:
    """ "4", "bass=4,melody=6" or a mapping. The key "" holds the value for the parts not named."""

    def parse(value: object) -> Mapping[str, T]:
        if isinstance(value, Mapping):
            return {text(part): parse_one(setting) for part, setting in value.items()}
        if not isinstance(value, str) or "=" not in value:
            return {"": parse_one(value)}
        return {part.strip(): parse_one(setting) for part, _, setting in (x.rpartition("=") for x in items(value))}

    return parse


def parts(value: object) -> tuple[NewPart, ...]:
    if len(names := items(value)) > limits.NEW_PARTS:
        raise DescantError(f"{len(names)} parts were asked for; the limit is {limits.NEW_PARTS}")
    return tuple(map(find_part, names))


def meter(value: object) -> Meter:
    spelled = "/".join(map(str, value)) if isinstance(value, list | tuple) else text(value)
    found = re.fullmatch(r"(\d\d?)\s*[/:]\s*(1|2|4|8|16|32)", {"c": "4/4"}.get(spelled.lower(), spelled))
    if not found or not 1 <= int(found[1]) <= 32:
        raise DescantError(f"must be a meter such as 3/4 or 6/8, not {value!r}")
    return int(found[1]), int(found[2])


def bar_range(value: object) -> tuple[int, int]:
    ends = value if isinstance(value, list | tuple) else re.split(_DASH, text(value))
    try:
        first, last = map(whole(1, limits.CLIP_BARS), [*ends] * 2 if len(ends) == 1 else ends)
    except ValueError:
        raise DescantError(f"must be a bar or a range such as 5-6, counted from 1, not {value!r}") from None
    if first > last:
        raise DescantError(f"{value!r} ends before it begins")
    return first, last


def pitch_range(value: object) -> tuple[int, int]:
    ends = value if isinstance(value, list | tuple) else re.split(rf"(?<=\d){_DASH}", text(value))
    if len(ends) != 2:
        raise DescantError(f"must be two pitches such as C2-G3, not {value!r}")
    low, high = sorted(parse_pitch(text(end)) for end in ends)
    return low, high


def grid(value: object) -> int:
    spelled = re.sub(r"^(?:1/)?(\d+)(?:th|nd)?s?\s*(t?)(?:riplets?)?$", r"1/\1\2", text(value).lower())
    if spelled not in GRIDS:
        raise DescantError(f"must be one of {', '.join(GRIDS)}, not {value!r}")
    return GRIDS[spelled]

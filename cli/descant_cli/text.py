"""Text that is safe and tidy on a terminal."""

import re
import sys
from collections.abc import Sequence
from unicodedata import east_asian_width


def plain(text: str) -> str:
    """One line with no control characters, which a file could otherwise use to drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e]", " ", text)


def remark(line: object) -> None:
    """A refusal, or something that the musician should know, on standard error."""
    print(plain(f"descant: {line}"), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)) for row in cells
    )
    return "\n".join(line.rstrip() for line in lines)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(character) in "WF") for character in text)

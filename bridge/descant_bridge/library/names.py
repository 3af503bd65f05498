"""A take's name is anybody's text. This is how it is checked, searched and made fit for a file."""

import re
import unicodedata
from itertools import groupby

from descant import values
from descant.errors import DescantError

LONGEST_NAME = 200
_LONGEST_STEM = 50  # characters, which may take four bytes each


def storable(text: str) -> str:
    """JSON and file names can hold half of a character, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def read_name(value: object) -> str:
    if not 0 < len(name := values.text(value)) <= LONGEST_NAME:
        raise DescantError(f"must have from 1 to {LONGEST_NAME} characters")
    return storable(name)


def search_words(value: object) -> list[str]:
    if len(text := values.text(value)) > LONGEST_NAME:
        raise DescantError(f"must have at most {LONGEST_NAME} characters")
    return folded(storable(text)).split()


def folded(text: str) -> str:
    """Without case, accents or width. SQLite's own LIKE knows the case of ASCII alone."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare.casefold())


def file_name(number: int, name: str) -> str:
    """Letters and digits of any script, after the number, so that it is no path, option or device."""
    runs = groupby(name[:_LONGEST_STEM], lambda character: unicodedata.category(character)[0] in "LMN")
    return "-".join([str(number), *("".join(run) for is_word, run in runs if is_word)]) + ".mid"

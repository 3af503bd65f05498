"""Puts the name of a command's input file to what is said about its clip."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from descant import Clip, DescantError
from descant_cli.text import remark


def tell_remarks(path: Path | None, clip: Clip) -> None:
    for line in clip.remarks:
        remark(f"{path}: {line}" if path else line)


def naming(path: Path | None, error: DescantError) -> DescantError:
    return error if path is None or str(error).startswith(f"{path}: ") else DescantError(f"{path}: {error}")


@contextmanager
def about(path: Path | None) -> Iterator[None]:
    try:
        yield
    except DescantError as error:
        raise naming(path, error) from None

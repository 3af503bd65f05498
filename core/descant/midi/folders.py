"""Finds the MIDI files in a folder."""

import os
from pathlib import Path

from descant.errors import DescantError

_SUFFIXES = (".mid", ".midi", ".smf", ".kar", ".rmi")


def midi_files(path: Path) -> list[Path]:
    """Those in a folder, at any depth, but for hidden ones such as macOS's "._song.mid". A file stands for itself."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return [path]
    named = (file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES)
    shown = (file for file in named if not any(part.startswith(".") for part in file.relative_to(path).parts))
    if not (found := sorted(file for file in shown if file.is_file())):
        raise DescantError(f"{path}: the folder holds no MIDI files")
    return found

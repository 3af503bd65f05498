"""Names the files that a writing command makes."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import descant
from descant import Clip, DescantError
from descant.files import check_writable
from descant.model.style import load_style

_DONE = {
    "continue": "continued",
    "accompany": "accompanied",
    "fill": "filled",
    "vary": "varied",
    "humanize": "humanized",
}
_LONGEST_LABEL = 40


def check(output: Path | None, source: Path | None, task: str) -> None:
    """Refuse before the work is done, as far as the names are known by then."""
    refuse_overwriting(output, source)
    check_writable(output or _default(source, task).with_name(".descant"))


def refuse_overwriting(output: Path | None, source: Path | None) -> None:
    if output and source and os.path.exists(output) and os.path.exists(source) and output.samefile(source):  # noqa: PTH110
        raise DescantError(f"{output}: that is the input file, which is never written over; choose another name")


def check_style(output: Path) -> None:
    """Styles and weights are both .npz, so a slip of the name must not cost a model."""
    if output.suffix.lower() != ".npz":
        raise DescantError(f"{output}: a style's name must end in .npz")
    check_writable(output)
    if output.exists() and output.stat().st_size:
        try:
            load_style(output.absolute())
        except DescantError:
            raise DescantError(f"{output}: that file is not a style, so it is never written over") from None


def fresh_name(stem: str, suffix: str) -> Path:
    names = (Path(f"{stem}{number if number > 1 else ''}{suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def name_files(
    takes: Sequence[Clip], output: Path | None, source: Path | None, task: str, split: bool
) -> dict[Path, Clip]:
    pieces: dict[str, Clip] = {}
    for number, take in enumerate(takes, 1):
        ending = f"-{number}" if len(takes) > 1 else ""
        for piece in descant.split(take) if split else [take]:
            label = ending + (f"-{_slug(piece)}" if split else "")
            pieces[next(name for i in count(1) if (name := label + f"-{i}" * (i > 1)) not in pieces)] = piece

    base = output or _default(source, task)
    for attempt in count(1):
        stem = base.stem + (str(attempt) if attempt > 1 else "")
        files = {base.with_name(stem + ending + base.suffix): piece for ending, piece in pieces.items()}
        if output or not any(map(os.path.lexists, files)):
            break
    for path in files:
        refuse_overwriting(path, source)
    return files


def _default(source: Path | None, task: str) -> Path:
    return source.with_name(f"{source.stem}-{_DONE[task]}.mid") if source else Path("generated.mid")


def _slug(piece: Clip) -> str:
    """A track's name is anybody's text, so only its letters and digits reach the file system."""
    track = piece.tracks[0]
    return "-".join(re.findall(r"[^\W_]+", track.label.lower()))[:_LONGEST_LABEL] or track.role

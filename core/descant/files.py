"""Writing files whole or not at all."""

import os
from collections.abc import Mapping
from pathlib import Path

from descant.errors import DescantError

PathLike = str | os.PathLike[str]


def check_writable(path: Path) -> None:
    """Refuse now, before any work, what `write_whole` would refuse later."""
    target = Path(os.path.realpath(path))
    try:
        if not target.parent.is_dir():
            raise DescantError(f"{path}: cannot write: the folder {path.parent} does not exist")
        if target.exists() and not target.is_file():
            raise DescantError(f"{path}: cannot write: it is a {'folder' if target.is_dir() else 'device'}, not a file")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise DescantError(f"{path}: cannot write: permission denied")
    except OSError as error:
        raise DescantError(f"{path}: cannot write: {error.strerror}") from error


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Write every file under a temporary name first, so that a failure leaves none of them behind."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            check_writable(path)
            drafts[path] = Path(os.path.realpath(path)).with_name(f".descant-{os.urandom(6).hex()}.tmp")
            with drafts[path].open("xb") as draft:
                draft.write(data)
                draft.flush()
                os.fsync(draft.fileno())
        for path in contents:
            drafts[path].replace(os.path.realpath(path))
    except OSError as error:
        raise DescantError(f"{path}: cannot write: {error.strerror}") from error
    finally:
        for leftover in drafts.values():
            if leftover.exists():
                leftover.unlink()

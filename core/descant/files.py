"""Writing files whole or not at all."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name to write under. That file takes the place of `path` only if the block succeeds."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".descant-{os.urandom(6).hex()}.tmp")
    try:
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise DescantError(f"{path}: cannot write: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Write every file under a temporary name first, so that a failure leaves none of them behind."""
    with ExitStack() as drafts:
        for path, data in contents.items():
            drafts.enter_context(replacing(path)).write_bytes(data)

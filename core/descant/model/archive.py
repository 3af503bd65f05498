"""The container of weights and styles: an npz of plain arrays, with a JSON header among them."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descant.errors import DescantError

Tensors = Mapping[str, NDArray[Any]]


def pack(tensors: Tensors, header: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    text = np.frombuffer(json.dumps(header, indent=1).encode(), np.uint8)
    # Left uncompressed: inflating would double the time to the first note.
    np.savez(buffer, header=text, **tensors)  # type: ignore[arg-type]
    return buffer.getvalue()


def unpack(source: Path | io.BytesIO, most_bytes: int) -> tuple[Tensors, dict[str, Any]]:
    with zipfile.ZipFile(source) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > most_bytes:
            raise DescantError(f"it is larger than the limit of {most_bytes:,} bytes")
        tensors = {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
        }
    return tensors, json.loads(tensors.pop("header").tobytes()) if "header" in tensors else {}


def content_id(tensors: Tensors) -> str:
    return hashlib.sha256(b"".join(tensors[name].tobytes() for name in sorted(tensors))).hexdigest()[:16]


@contextmanager
def refusing(name: object, kind: str) -> Iterator[None]:
    """Whatever goes wrong in reading and checking a file becomes a refusal that names it."""
    try:
        yield
    except DescantError as error:
        raise DescantError(f"{name}: {error}") from None
    except OSError as error:
        raise DescantError(f"{name}: cannot read: {error.strerror or 'it is damaged'}") from error
    except Exception as error:  # zipfile and NumPy raise a dozen kinds for a damaged archive
        raise DescantError(f"{name}: not a Descant {kind} file, or a damaged one") from error

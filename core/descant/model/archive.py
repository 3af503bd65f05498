"""The container of weights and styles: an npz of plain arrays, with a JSON header among them."""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from descant.errors import DescantError

Tensors = Mapping[str, NDArray[Any]]

# The two methods that NumPy writes. zipfile would inflate any other without bound.
_MOST_INFLATION = {zipfile.ZIP_STORED: 1, zipfile.ZIP_DEFLATED: 1032}
_INFLATED_HEADER_BYTES = 1_000_000


def pack(tensors: Tensors, header: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    text = np.frombuffer(json.dumps(header, indent=1).encode(), np.uint8)
    # Left uncompressed: inflating would double the time to the first note.
    np.savez(buffer, header=text, **tensors)  # type: ignore[arg-type]
    return buffer.getvalue()


def unpack(source: Path | io.BytesIO, most_bytes: int) -> tuple[Tensors, dict[str, Any]]:
    with zipfile.ZipFile(source) as archive:
        entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > most_bytes:
            raise DescantError(f"it is larger than the limit of {most_bytes:,} bytes")
        if sum(entry.compress_size for entry in entries) > archive.start_dir:
            raise ValueError("the entries claim more bytes than the archive has")
        tensors = {entry.filename.removesuffix(".npy"): _array(archive, entry) for entry in entries}
    return tensors, json.loads(tensors.pop("header").tobytes()) if "header" in tensors else {}


def _array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> NDArray[Any]:
    """NumPy sets aside whatever memory an entry claims to need, so its claims are checked first."""
    most = entry.compress_size * _MOST_INFLATION[entry.compress_type]
    if entry.filename == "header.npy":  # parsed, JSON takes many times its size again
        most = min(most, max(entry.compress_size, _INFLATED_HEADER_BYTES))
    with archive.open(entry) as stream:
        first_version = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(stream)
        claimed = stream.tell() + math.prod(shape) * dtype.itemsize
        if dtype.kind not in "biuf" or not claimed == entry.file_size <= most:
            raise ValueError(f"{entry.filename} does not hold the plain numbers that it claims to")
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)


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

"""The style file: low-rank changes to the matrices of one set of weights. See docs/styles.md."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from descant import limits
from descant.arrays import Floats
from descant.errors import DescantError
from descant.files import PathLike, write_whole
from descant.model.archive import pack, refusing, unpack

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "styles"
_LARGEST_FACTOR = 1000


@dataclass(frozen=True, eq=False)
class Style:
    name: str
    factors: Mapping[str, tuple[Floats, Floats]]  # by matrix: (rows, rank) and (rank, columns); their product is added
    weights_id: str
    weights_name: str  # a shipped model, or a file's bare name: styles get shared, and folder names are private
    about: Mapping[str, Any]  # credits, and how it was made
    folder: Path | None = None

    def to_bytes(self) -> bytes:
        tensors = {
            f"{name}.{side}": factor.astype(np.float16)
            for name, pair in self.factors.items()
            for side, factor in zip("ab", pair, strict=True)
        }
        weights = {"id": self.weights_id, "name": self.weights_name}
        return pack(tensors, {"style_version": FORMAT_VERSION, "weights": weights, "about": self.about})

    def save(self, path: PathLike) -> None:
        write_whole({Path(path): self.to_bytes()})

    def weights_files(self) -> list[Path]:
        """The files called `weights_name` beside the style and in the current folder. A header leads nowhere else."""
        paths = [folder / Path(self.weights_name).name for folder in (self.folder, Path()) if folder]
        return list(filter(os.path.isfile, paths))


class Dose(NamedTuple):
    style: Style
    strength: float = 1.0


def shipped_styles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.npz"))}


def find_style(style: str) -> Path:
    """The file of a shipped style's name, or of a path."""
    shipped = shipped_styles()
    path = shipped.get(style.lower(), Path(style).expanduser() if style.startswith("~/") else Path(style))
    try:
        if not path.is_file():
            raise ValueError(path)
    except (OSError, ValueError):
        raise DescantError(f"{style}: no such style or file (shipped: {', '.join(shipped)})") from None
    return path


def load_style(style: str | Path) -> Style:
    """A shipped style by name, or a file by path. The last few stay loaded until their file changes."""
    path = find_style(str(style))
    return _load(path, path.absolute(), path.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _load(path: Path, absolute: Path, _modified: int) -> Style:
    with refusing(path, "style"):
        return _read(absolute, path.stem, absolute.parent)


@lru_cache(maxsize=8)
def style_from_bytes(data: bytes, name: str = "style") -> Style:
    with refusing(name, "style"):
        return _read(io.BytesIO(data), name, None)


def _read(source: Path | io.BytesIO, name: str, folder: Path | None) -> Style:
    tensors, header = unpack(source, limits.STYLE_BYTES)
    if "embed" in tensors:
        raise DescantError("these are a model's weights, not a style; give them as the model")
    if header["style_version"] > FORMAT_VERSION:
        raise DescantError("this style was written by a newer Descant; upgrade to use it")
    factors = {}
    for matrix in sorted({key.rpartition(".")[0] for key in tensors}):
        left, right = (tensors[f"{matrix}.{side}"].astype(np.float32, casting="safe") for side in "ab")
        sound = all(factor.ndim == 2 and (np.abs(factor) <= _LARGEST_FACTOR).all() for factor in (left, right))
        if not sound or left.shape[1] != right.shape[0]:
            raise DescantError(f"the factors of {matrix[:80]} are damaged")
        # Rounded as `to_bytes` would, so that a style that is stored again plays the very same notes.
        factors[matrix] = left.astype(np.float16).astype(np.float32), right.astype(np.float16).astype(np.float32)
    weights = header["weights"]
    return Style(name, factors, str(weights["id"]), str(weights["name"]), dict(header["about"]), folder)

"""The weights file: int8 tensors with their scales, and a JSON header that describes them. See docs/model.md."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descant import limits
from descant.arrays import Floats
from descant.errors import DescantError
from descant.model.fields import DRAWN_FIELDS, STEP_FIELDS, STREAM_VERSION, TOLD_FIELDS

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "weights"
DEFAULT_MODEL = "small"
HEAD_SIZE, KV_HEADS, WINDOW = 64, 2, 1024
# Temperatures at creativity 0, at the default and at 1, for a checkpoint that was never calibrated.
UNCALIBRATED = {"loops": 0.7, "natural": 1.0, "noise": 1.4}


@dataclass(frozen=True)
class Weights:
    tensors: Mapping[str, NDArray[Any]]  # as stored: floats, or int8 beside a "<name>.scale"
    header: Mapping[str, Any]  # empty for a trainer's bare checkpoint

    @property
    def width(self) -> int:
        return int(self.tensors["embed"].shape[1])

    @property
    def layers(self) -> int:
        return sum(name.startswith("qkv") and "." not in name for name in self.tensors)

    @property
    def temperatures(self) -> tuple[float, float, float]:
        band = self.header.get("creativity", UNCALIBRATED)
        return float(band["loops"]), float(band["natural"]), float(band["noise"])

    def matrix(self, name: str, factor: float = 1.0) -> Floats:
        """A tensor as float32, times `factor`."""
        stored = self.tensors[name]
        scale = np.float32(factor) * self.tensors.get(f"{name}.scale", np.float32(1))
        np.multiply(stored, scale, out=(values := aligned(*stored.shape)))
        return values

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        header = np.frombuffer(json.dumps(self.header, indent=1).encode(), np.uint8)
        # Left uncompressed: inflating would double the time to the first note.
        np.savez(buffer, header=header, **self.tensors)  # type: ignore[arg-type]
        return buffer.getvalue()


def aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line, which vector loads read markedly faster."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size].reshape(shape)


def tensor_shapes(width: int, layers: int) -> dict[str, tuple[int, int]]:
    shapes = {"embed": (sum(STEP_FIELDS.values()), width)}
    for i in range(layers):
        shapes[f"qkv{i}"] = (width, width + 2 * KV_HEADS * HEAD_SIZE)
        shapes |= {f"out{i}": (width, width), f"up{i}": (width, 4 * width), f"down{i}": (4 * width, width)}
    for name, size in DRAWN_FIELDS.items():
        shapes |= {f"mix_{name}": (width, 2 * width), f"logits_{name}": (width, size)}
    return shapes | {f"told_{name}": (size, width) for name, size in TOLD_FIELDS.items()}


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.npz"))}


def find_weights(model: str) -> Path:
    """The file of a shipped model's name, or of a path."""
    shipped = shipped_models()
    path = shipped.get(model, Path(model))
    try:
        path.stat()
    except (OSError, ValueError):
        raise DescantError(f"{model}: no such model or file (shipped: {', '.join(shipped)})") from None
    return path


def read_weights(source: Path | io.BytesIO) -> Weights:
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.WEIGHTS_BYTES:
                raise DescantError(f"the weights are larger than the limit of {limits.WEIGHTS_BYTES:,} bytes")
            tensors = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
        weights = Weights(tensors, json.loads(tensors.pop("header").tobytes()) if "header" in tensors else {})
        _check(weights)
    except DescantError as error:
        raise DescantError(f"{source}: {error}") from None
    except OSError as error:
        raise DescantError(f"{source}: cannot read: {error.strerror}") from error
    except Exception as error:  # zipfile and NumPy raise a dozen kinds for a damaged archive
        raise DescantError(f"{source}: not a Descant weights file, or a damaged one") from error
    return weights


def _check(weights: Weights) -> None:
    if weights.header.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise DescantError("these weights were written by a newer Descant; upgrade to use them")
    if weights.header.get("stream_version", STREAM_VERSION) != STREAM_VERSION:
        raise DescantError("these weights were trained on another step stream")
    if not weights.layers or not weights.width or weights.width % (KV_HEADS * HEAD_SIZE):
        raise DescantError(f"the model needs a layer, and a width that is a multiple of {KV_HEADS * HEAD_SIZE}")
    for name, (rows, columns) in tensor_shapes(weights.width, weights.layers).items():
        if name not in weights.tensors or weights.tensors[name].shape != (rows, columns):
            raise DescantError(f"the tensor {name} is missing, or is not {rows} by {columns}")
        stored = weights.tensors[name]
        values = weights.tensors[f"{name}.scale"] if stored.dtype == np.int8 else stored
        if np.broadcast_shapes(values.shape, stored.shape) != stored.shape or not np.isfinite(values).all():
            raise DescantError(f"the tensor {name} is damaged")
    loops, natural, noise = weights.temperatures
    if not 0 < loops <= natural <= noise:
        raise DescantError("the creativity band is damaged")

"""The weights file: int8 tensors with their scales, and a JSON header that describes them. See docs/model.md."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descant import limits
from descant.arrays import Floats
from descant.errors import DescantError
from descant.model.archive import Tensors, content_id, pack, refusing, unpack
from descant.model.fields import STREAM_VERSION
from descant.model.kinds import KINDS, TRANSFORMER
from descant.model.style import Dose

FORMAT_VERSION = 2
SHIPPED = Path(__file__).parent.parent / "weights"
DEFAULT_MODEL = "small"
HEAD_SIZE, KV_HEADS, WINDOW = 64, 2, 1024
# Temperatures at creativity 0, at the default and at 1, for a checkpoint that was never calibrated.
UNCALIBRATED = {"loops": 0.7, "natural": 1.0, "noise": 1.4}
_LARGEST_WEIGHT, _HOTTEST = 10_000, 100


class Architecture(NamedTuple):
    kind: str
    width: int
    layers: int  # of attention in a transformer, and otherwise of LSTM
    window: int = WINDOW  # the steps that attention sees

    @property
    def lstm_layers(self) -> int:
        return 0 if KINDS[self.kind].attention is None else self.layers

    @property
    def attention_layers(self) -> int:
        return self.layers if (attention := KINDS[self.kind].attention) is None else attention

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        kind, width = KINDS[self.kind], self.width
        shapes: dict[str, tuple[int, ...]] = {"embed": (sum(kind.step_fields.values()), width)}
        for i in range(self.lstm_layers):
            shapes |= {f"gates{i}": (width, 4 * width), f"recur{i}": (width, 4 * width)}
            shapes |= {f"bias{i}": (4 * width,), f"emit{i}": (width, width)}
        for i in range(self.attention_layers):
            shapes[f"qkv{i}"] = (width, width + 2 * KV_HEADS * HEAD_SIZE)
            shapes |= {f"out{i}": (width, width), f"up{i}": (width, 4 * width), f"down{i}": (4 * width, width)}
        for name, size in kind.drawn_fields.items():
            shapes |= {f"mix_{name}": (width, 2 * width), f"logits_{name}": (width, size)}
        return shapes | {f"told_{name}": (size, width) for name, size in kind.told_fields.items()}

    def header(self) -> dict[str, Any]:
        """It claims the oldest format that can hold these weights, so that old releases open what they can."""
        heads = {"head_size": HEAD_SIZE, "key_value_heads": KV_HEADS} if self.attention_layers else {}
        return {
            "format_version": 1 if (self.kind, self.window) == (TRANSFORMER, WINDOW) else FORMAT_VERSION,
            "stream_version": STREAM_VERSION,
            "architecture": self._asdict() | heads | {"parameters": sum(map(math.prod, self.shapes.values()))},
        }


@dataclass(frozen=True, eq=False)
class Weights:
    tensors: Tensors  # as stored: floats, or int8 beside a "<name>.scale"
    header: Mapping[str, Any]  # empty for a trainer's bare checkpoint
    styles: tuple[Dose, ...] = ()

    @cached_property
    def id(self) -> str:
        return str(self.header.get("id") or content_id(self.tensors))

    @property
    def width(self) -> int:
        return int(self.tensors["embed"].shape[1])

    @property
    def layers(self) -> int:
        first = "qkv" if self.kind == TRANSFORMER else "gates"
        return sum(name.startswith(first) and "." not in name for name in self.tensors)

    @property
    def kind(self) -> str:
        return str(self.header.get("architecture", {}).get("kind", TRANSFORMER))

    @property
    def window(self) -> int:
        return int(self.header.get("architecture", {}).get("window", WINDOW))

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.kind, self.width, self.layers, self.window)

    @property
    def temperatures(self) -> tuple[float, float, float]:
        band = self.header.get("creativity", UNCALIBRATED)
        return float(band["loops"]), float(band["natural"]), float(band["noise"])

    def matrix(self, name: str, factor: float = 1.0) -> Floats:
        """A tensor as float32, with the styles' changes, times `factor`."""
        stored = self.tensors[name]
        scale = np.float32(factor) * self.tensors.get(f"{name}.scale", np.float32(1))
        np.multiply(stored, scale, out=(values := aligned(*stored.shape)))
        for style, strength in self.styles:
            if name in style.factors:
                left, right = style.factors[name]
                values += (left * np.float32(strength * factor)) @ right
        return values

    def styled(self, doses: tuple[Dose, ...]) -> "Weights":
        """These very weights, if no style has any strength."""
        for style, _ in doses:
            if style.weights_id != self.id:
                raise DescantError(
                    f"{style.name} was learned on {style.weights_name} (id {style.weights_id}), and does not fit"
                    f" the weights in use (id {self.id})",
                    "style",
                )
            for name, (left, right) in style.factors.items():
                if name not in self.tensors or self.tensors[name].shape != (len(left), right.shape[1]):
                    raise DescantError(f"{style.name} is damaged: the weights have no such {name[:80]}", "style")
        felt = tuple(dose for dose in doses if dose.strength)
        return replace(self, styles=felt) if felt else self

    def to_bytes(self) -> bytes:
        """As stored, without styles."""
        return pack(self.tensors, self.header)


def aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line, which vector loads read markedly faster."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size].reshape(shape)


def tensor_shapes(width: int, layers: int) -> dict[str, tuple[int, ...]]:
    return Architecture(TRANSFORMER, width, layers).shapes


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


def load_weights(model: str) -> Weights:
    """A shipped model by name, or a weights file by path. The last few stay loaded until their file changes."""
    path = find_weights(model)
    return _load(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(maxsize=6)
def _load(path: Path, _modified: int) -> Weights:
    return read_weights(path)


def read_weights(source: Path | io.BytesIO) -> Weights:
    with refusing(source, "weights"):
        _check(weights := Weights(*unpack(source, limits.WEIGHTS_BYTES)))
    return weights


def _check(weights: Weights) -> None:
    if "style_version" in weights.header:
        raise DescantError("this is a style, not a model's weights; give it as the style")
    if weights.header.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise DescantError("these weights were written by a newer Descant; upgrade to use them")
    if weights.header.get("stream_version", STREAM_VERSION) != STREAM_VERSION:
        raise DescantError("these weights were trained on another step stream")
    if weights.kind not in KINDS:
        raise DescantError(f"this Descant has no architecture named {weights.kind[:80]}; it has {', '.join(KINDS)}")
    if not weights.layers or not weights.width or weights.width % (KV_HEADS * HEAD_SIZE):
        raise DescantError(f"the model needs a layer, and a width that is a multiple of {KV_HEADS * HEAD_SIZE}")
    if not 1 <= weights.window <= WINDOW:
        raise DescantError(f"the model's window must be from 1 to {WINDOW:,} steps")
    for name, shape in weights.architecture.shapes.items():
        if name not in weights.tensors or weights.tensors[name].shape != shape:
            raise DescantError(f"the tensor {name} is missing, or is not {' by '.join(map(str, shape))}")
        stored, scale = weights.tensors[name], weights.tensors.get(f"{name}.scale")
        if not _is_sound(stored, scale):
            raise DescantError(f"the tensor {name} is damaged")
    loops, natural, noise = weights.temperatures
    if not 0 < loops <= natural <= noise <= _HOTTEST:
        raise DescantError("the creativity band is damaged")


def _is_sound(stored: NDArray[Any], scale: NDArray[Any] | None) -> bool:
    """Floats, or int8 with a scale; and too small for their products to overflow."""
    if scale is None:
        return stored.dtype.kind == "f" and bool(np.abs(stored).max() <= _LARGEST_WEIGHT)
    fits = stored.dtype == np.int8 and np.broadcast_shapes(scale.shape, stored.shape) == stored.shape
    return fits and scale.dtype.kind == "f" and bool(np.abs(scale).max() <= _LARGEST_WEIGHT / 127)

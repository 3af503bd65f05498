"""The optional parts of an install, and the line that installs each."""

from importlib.util import find_spec

from descant import DescantError

# The modules that each extra brings.
EXTRAS = {
    "onnx": ("onnx", "onnxruntime"),
    "ports": ("rtmidi",),
    "train": ("keras", "jax", "scipy", "matplotlib"),
    "tensorflow": ("keras", "tensorflow", "tf2onnx", "onnxruntime"),
    "musicgen": ("torch", "transformers"),
}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra]))


def install_line(extra: str) -> str:
    return f'in your Descant checkout, run: pip install ".[{extra}]"'


def require(extra: str) -> None:
    if not is_installed(extra):
        raise DescantError(f"this needs the {extra} extra; {install_line(extra)}")

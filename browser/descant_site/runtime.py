"""What the page's worker loads: Pyodide, the Python packages, ONNX Runtime, the weights and their graph."""

import io
import json
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path, PurePosixPath

import onnx
from onnx.external_data_helper import set_external_data

from descant.model.network import load_network
from descant_exporters.onnx.export import checked_graph
from descant_site.downloads import MIDO, NUMPY, ONNX_RUNTIME, PYODIDE, obtain

# By the names that the worker knows them by.
_FROM_NPM = {
    PYODIDE: {
        "pyodide.js": "pyodide.mjs",
        "python.js": "pyodide.asm.mjs",
        "python.wasm": "pyodide.asm.wasm",
        "stdlib.zip": "python_stdlib.zip",
        "lock.json": "pyodide-lock.json",
    },
    ONNX_RUNTIME: {
        "wasm.js": "dist/ort.wasm.bundle.min.mjs",
        "wasm.wasm": "dist/ort-wasm-simd-threaded.wasm",
        "webgpu.js": "dist/ort.webgpu.bundle.min.mjs",
        "webgpu.wasm": "dist/ort-wasm-simd-threaded.asyncify.wasm",
    },
}
_OUR_MODULES = {
    "descant": ("**/*.py",),
    "descant_exporters": ("__init__.py", "onnx/__init__.py", "onnx/blocks.py", "onnx/parity.py"),
    "descant_site": ("__init__.py", "tab.py"),
}
_UNUSED_FOLDERS = {"tests", "f2py", "testing", "_pyinstaller"}
_SMALLEST_SHARED = 4096  # bytes


def runtime_files(model: str, say: Callable[[str], object]) -> dict[str, bytes]:
    graph, _ = checked_graph(model)
    weights = load_network(model).weights.to_bytes()
    made = {"weights.npz": weights, "graph.onnx": _sharing(graph, weights)}
    for package, members in _FROM_NPM.items():
        with tarfile.open(fileobj=io.BytesIO(obtain(package, say)), mode="r|gz") as archive:
            names = {f"package/{member}": name for name, member in members.items()}
            for member in archive:
                if member.name in names and (content := archive.extractfile(member)):
                    made[names[member.name]] = content.read()
    wheels = (entry for wheel in (NUMPY, MIDO) for entry in _entries(obtain(wheel, say)) if _is_used(entry[0]))
    libraries = dict([*_entries(made.pop("stdlib.zip")), *wheels])
    # mido's own looks its version up in the package metadata, which takes longer than importing the rest of it.
    libraries["mido/version.py"] = f"version_info = {MIDO.version!r}\n".encode()
    return made | {"libraries.pack": _packed(libraries), "descant.pack": _packed(dict(_our_modules()))}


def _sharing(graph: bytes, weights: bytes) -> bytes:
    """The graph with its tensors replaced by their places in the weights file, so that they are downloaded once."""
    model = onnx.load_from_string(graph)
    for tensor in model.graph.initializer:
        if len(tensor.raw_data) >= _SMALLEST_SHARED and (offset := weights.find(tensor.raw_data)) >= 0:
            set_external_data(tensor, "weights.npz", offset, len(tensor.raw_data))
            tensor.ClearField("raw_data")
    return bytes(model.SerializeToString())


def _our_modules() -> Iterator[tuple[str, bytes]]:
    for package, patterns in _OUR_MODULES.items():
        home = Path(str(files(package)))
        for path in sorted(path for pattern in patterns for path in home.glob(pattern)):
            yield f"{package}/{path.relative_to(home).as_posix()}", path.read_bytes()


def _is_used(name: str) -> bool:
    path = PurePosixPath(name)
    if path.parts[0].endswith(".dist-info"):  # versions and licences
        return path.name != "RECORD"
    return path.suffix in (".py", ".so") and _UNUSED_FOLDERS.isdisjoint(path.parts)


def _entries(archive: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        yield from ((name, opened.read(name)) for name in opened.namelist() if not name.endswith("/"))


def _packed(entries: Mapping[str, bytes]) -> bytes:
    """A line of JSON with each file's name and size, then the files: it is unpacked before Python can unzip."""
    index = json.dumps([(name, len(data)) for name, data in entries.items()])
    return b"".join([index.encode(), b"\n", *entries.values()])

"""What the page's worker loads: Pyodide, the Python packages, ONNX Runtime, the models and the styles."""

import io
import json
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path, PurePosixPath

from descant_site.downloads import MIDO, NUMPY, ONNX_RUNTIME, PYODIDE, obtain
from descant_site.packs import packed
from descant_site.shelf import CATALOGUE
from descant_site.stock import stock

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
    "descant_exporters": ("__init__.py", "onnx/__init__.py", "onnx/blocks.py", "onnx/parity.py", "onnx/rounds.py"),
    "descant_site": ("__init__.py", "packs.py", "shelf.py", "tab.py", "tab_engines.py"),
}
_UNUSED_FOLDERS = {
    *("tests", "f2py", "testing", "_pyinstaller", "ma", "polynomial"),  # of NumPy
    *("_pyrepl", "email", "html", "http", "multiprocessing", "unittest", "wsgiref", "xml", "xmlrpc"),
}
_STAND_INS = {
    # mido's own looks its version up in the package metadata, which takes longer than importing the rest of it.
    "mido/version.py": f"version_info = {MIDO.version!r}",
    # `unique` and `median` import NumPy's largest module only to ask this. Descant has no masked arrays.
    "numpy/ma.py": "is_masked = isMaskedArray = lambda array: False",
}


def runtime_files(model: str, say: Callable[[str], object]) -> dict[str, bytes]:
    made, catalogue = stock(model, say)
    all_have_graphs = all(about["matrices"] for about in catalogue["models"].values())
    for package in (PYODIDE, ONNX_RUNTIME) if all_have_graphs else (PYODIDE,):
        with tarfile.open(fileobj=io.BytesIO(obtain(package, say)), mode="r|gz") as archive:
            names = {f"package/{member}": name for name, member in _FROM_NPM[package].items()}
            for member in archive:
                if member.name in names and (content := archive.extractfile(member)):
                    made[names[member.name]] = content.read()
    archives = made.pop("stdlib.zip"), obtain(NUMPY, say), obtain(MIDO, say)
    libraries = {name: data for archive in archives for name, data in _entries(archive)}
    libraries |= {name: f"{source}\n".encode() for name, source in _STAND_INS.items()}
    ours = dict(_our_modules()) | {CATALOGUE: json.dumps(catalogue).encode()}
    return made | {"libraries.pack": packed(libraries), "descant.pack": packed(ours)}


def _our_modules() -> Iterator[tuple[str, bytes]]:
    for package, patterns in _OUR_MODULES.items():
        home = Path(str(files(package)))
        for path in sorted(path for pattern in patterns for path in home.glob(pattern)):
            yield f"{package}/{path.relative_to(home).as_posix()}", path.read_bytes()


def _is_used(name: str) -> bool:
    path = PurePosixPath(name)
    if path.parts[0].endswith(".dist-info"):  # versions and licences
        return path.name != "RECORD" and not name.endswith("/")
    return path.suffix in (".py", ".so") and _UNUSED_FOLDERS.isdisjoint(path.parts)


def _entries(archive: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        yield from ((name, opened.read(name)) for name in opened.namelist() if _is_used(name))

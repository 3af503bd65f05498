"""The third-party packages of the site: pinned, checked, and kept in the user's cache."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from descant import DescantError
from descant.files import write_whole
from descant_site.npm import npm_tarball


class Package(NamedTuple):
    name: str
    version: str
    registry: str
    licence: str
    sha256: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


# package.json names the same Pyodide and ONNX Runtime, for their types.
PYODIDE = Package(
    "pyodide", "314.0.8", "npm", "MPL-2.0", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
)
ONNX_RUNTIME = Package(
    "onnxruntime-web", "1.31.1", "npm", "MIT", "bdccdb9fbb9ab537247c0c734e9b1d2b1b338b4f2a09faa58f0dc1cfa27c312c"
)
NUMPY = Package(
    "numpy", "2.6.0", "PyPI", "BSD-3-Clause", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
)
MIDO = Package("mido", "1.3.3", "PyPI", "MIT", "01033c9b10b049e4436fca2762194ca839b09a4334091dd3c34e7f4ae674fd8a")
PACKAGES = (PYODIDE, ONNX_RUNTIME, NUMPY, MIDO)
_FOR_PYODIDE = ("--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32")


def obtain(package: Package, say: Callable[[str], object]) -> bytes:
    """A package's archive. It is checked each time, so a damaged copy in the cache is simply fetched again."""
    kept = user_cache_path("descant") / "site" / f"{package.name}-{package.version}"
    if kept.is_file() and _is_genuine(package, data := kept.read_bytes()):
        return data
    say(f"fetching {package} from {package.registry}")
    try:
        data = npm_tarball(package.name, package.version) if package.registry == "npm" else _wheel(package)
    except DescantError as error:
        raise DescantError(f"cannot fetch {package} from {package.registry}: {error}") from None
    if not _is_genuine(package, data):
        raise DescantError(f"{package} from {package.registry} does not have the checksum that Descant pins")
    kept.parent.mkdir(parents=True, exist_ok=True)
    write_whole({kept: data})
    return data


def _is_genuine(package: Package, data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == package.sha256


def _wheel(package: Package) -> bytes:
    """Through pip, which knows the user's index, proxy and certificates."""
    index = os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL")
    environment = ({"PIP_INDEX_URL": index} if index else {}) | dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        wanted = Path(folder, "wanted.txt")
        wanted.write_text(f"{package.name}=={package.version} --hash=sha256:{package.sha256}")
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", *_FOR_PYODIDE]
        command += ["--no-input", "--disable-pip-version-check", "--dest", folder, "--requirement", str(wanted)]
        pip = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        if pip.returncode:
            lines = pip.stderr.strip().splitlines()
            cause = next((line for line in lines if line.startswith("ERROR")), "".join(lines[-1:]))
            raise DescantError(f"{cause.removeprefix('ERROR: ')} (check the connection and pip's settings)")
        return next(Path(folder).glob("*.whl")).read_bytes()

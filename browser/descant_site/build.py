"""Puts the page and its runtime together as a static site."""

import gzip
import hashlib
import json
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from descant import DescantError
from descant.model.weights import DEFAULT_MODEL
from descant_site import PAGE
from descant_site.downloads import PACKAGES
from descant_site.folder import SiteFolder
from descant_site.runtime import runtime_files

_HOMES = {"npm": "https://www.npmjs.com/package/{}/v/{}", "PyPI": "https://pypi.org/project/{}/{}/"}
_OPTIONAL = ("wasm.wasm", "webgpu.", "models/", "styles/")  # kept for offline use only once the worker has used them


def build_site(folder: Path, model: str = DEFAULT_MODEL, say: Callable[[str], object] = lambda _: None) -> int:
    """Returns its size in bytes. `say` is told of each download, and of a model that has no graph."""
    try:
        page = {path.relative_to(PAGE).as_posix(): path.read_bytes() for path in PAGE.rglob("*") if path.is_file()}
        (target := SiteFolder(folder)).check(page)
        files = _site(page, runtime_files(model, say), Path(model).stem)
        target.write(files)
    except OSError as error:
        raise DescantError(f"{error.filename or folder}: {error.strerror}") from error
    return sum(map(len, files.values()))


def _site(page: dict[str, bytes], runtime: dict[str, bytes], model: str) -> dict[str, bytes]:
    with ThreadPoolExecutor() as pool:
        hosted = dict(zip(runtime, pool.map(_hosted, runtime, runtime.values()), strict=True))
    listed = {name: {"url": url, "bytes": len(data)} for name, (url, data) in hosted.items()}
    files = page | dict(hosted.values())
    sources = (listed[name]["url"] for name in ("python.wasm", "libraries.pack", "descant.pack"))
    compiled = f"runtime/compiled-{_digest(repr(list(sources)).encode())}.bin"
    site = {"bridge": False, "model": model, "runtime": listed, "compiled": compiled}
    files["site.json"] = json.dumps(site, indent=1).encode()
    files["NOTICE.txt"] = _notice().encode()

    # Any change changes the service worker's text, which is how a browser learns of a new build.
    build = _digest(b"".join(files[path] for path in sorted(files)))
    paths = sorted(files.keys() - {"offline.js"} | {compiled})
    optional = [
        url for name, (url, _) in hosted.items() if name.startswith(_OPTIONAL) and name != f"models/{model}.pack"
    ]
    offline = json.dumps({"build": build, "paths": paths, "optional": [*optional, compiled]})
    files["offline.js"] = f"const SITE = {offline};\n".encode() + page["offline.js"]
    return files


def _hosted(name: str, data: bytes) -> tuple[str, bytes]:
    """Named for its content, so that it never goes stale, and packed, so that nothing rests on a host's settings."""
    stem = re.sub(r"[^A-Za-z0-9]+", "-", name.removesuffix(".js"))
    if name.endswith(".js"):
        return f"runtime/{stem}-{_digest(data)}.js", data
    return f"runtime/{stem}-{_digest(data)}.bin", gzip.compress(data, 6, mtime=0)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _notice() -> str:
    lines = [f"{p} ({p.licence}): {_HOMES[p.registry].format(p.name, p.version)}\n" for p in PACKAGES]
    return (
        "The files in runtime/ hold these packages. The licences of the page's own libraries are in libraries/.\n\n"
        + "".join(lines)
    )

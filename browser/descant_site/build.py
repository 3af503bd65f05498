"""Puts the page and its runtime together as a static site."""

import gzip
import hashlib
import json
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


def build_site(folder: Path, model: str = DEFAULT_MODEL, say: Callable[[str], object] = lambda _: None) -> int:
    """Returns its size in bytes. `say` is told of each download."""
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
    files["site.json"] = json.dumps({"bridge": False, "model": model, "runtime": listed}, indent=1).encode()
    files["NOTICE.txt"] = _notice().encode()

    # Any change changes the service worker's text, which is how a browser learns of a new build.
    build = _digest(b"".join(files[path] for path in sorted(files)))
    offline = json.dumps({"build": build, "paths": sorted(files.keys() - {"offline.js"})})
    files["offline.js"] = f"const SITE = {offline};\n".encode() + page["offline.js"]
    return files


def _hosted(name: str, data: bytes) -> tuple[str, bytes]:
    """Named for its content, so that it never goes stale, and packed, so that nothing rests on a host's settings."""
    stem, suffix = name.split(".")
    if suffix == "js":
        return f"runtime/{stem}-{_digest(data)}.js", data
    return f"runtime/{stem}-{suffix}-{_digest(data)}.bin", gzip.compress(data, 6, mtime=0)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _notice() -> str:
    lines = [f"{p} ({p.licence}): {_HOMES[p.registry].format(p.name, p.version)}\n" for p in PACKAGES]
    return (
        "The files in runtime/ hold these packages. The licences of the page's own libraries are in libraries/.\n\n"
        + "".join(lines)
    )

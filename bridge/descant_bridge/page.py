"""Serves the page's files on the websocket's port."""

import mimetypes
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from websockets import Headers, Response

PageFiles = Mapping[str, Path]  # by address, without the first slash

_TYPES = mimetypes.MimeTypes()  # Python's own table: Windows' registry can call a script plain text
_HEADERS = {
    "Connection": "close",
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",  # the address may hold the token
    "X-Frame-Options": "DENY",  # a foreign page must not borrow this one's origin and the musician's clicks
}


def page_files(folder: Path) -> PageFiles:
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def page_response(files: PageFiles, target: str) -> Response | None:
    """Only the listed files exist, so no address reaches the rest of the disk."""
    name = unquote(target.partition("?")[0]).removeprefix("/") or "index.html"
    if (source := files.get(name)) is None:
        return None
    body = source.read_bytes()
    kind = _TYPES.guess_type(name)[0] or "application/octet-stream"
    kind += "; charset=utf-8" if kind.startswith("text/") else ""
    return Response(200, "OK", Headers({"Content-Type": kind, "Content-Length": str(len(body)), **_HEADERS}), body)

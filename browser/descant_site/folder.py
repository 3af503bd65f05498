"""Writes a site into a folder, replacing an earlier build and never anything else."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from descant import DescantError
from descant.files import write_whole

RECORD = ".descant-site.json"  # the checksum of every file that the last build wrote
_FORMAT = 1


class SiteFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        if path.exists() and not path.is_dir():
            raise DescantError(f"{path}: it is a file, not a folder")
        try:
            self._written = dict(json.loads((path / RECORD).read_bytes())["files"])
        except FileNotFoundError:
            self._written = {}
        except (ValueError, LookupError, TypeError):
            raise DescantError(f"{path / RECORD}: it is damaged; build the site in another folder") from None

    def check(self, files: Mapping[str, bytes]) -> None:
        for name, data in files.items():
            path = self._path / name
            if os.path.lexists(path) and not self._is_ours(name) and not (path.is_file() and path.read_bytes() == data):
                raise DescantError(
                    f"{path}: Descant did not write this file, or it was changed since, so it is never written over;"
                    " move it, or choose another folder"
                )

    def write(self, files: Mapping[str, bytes]) -> None:
        self.check(files)
        stale = [self._path / name for name in self._written if name not in files and self._is_ours(name)]
        record = {"format_version": _FORMAT, "files": {name: _checksum(files[name]) for name in sorted(files)}}
        contents = {self._path / name: data for name, data in files.items()}
        for folder in {path.parent for path in contents}:
            folder.mkdir(parents=True, exist_ok=True)
        write_whole(contents | {self._path / RECORD: json.dumps(record, indent=1).encode()})
        for path in stale:
            path.unlink()

    def _is_ours(self, name: str) -> bool:
        path = self._path / name
        inside = name in self._written and path.resolve().is_relative_to(self._path.resolve())
        return inside and path.is_file() and _checksum(path.read_bytes()) == self._written[name]


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

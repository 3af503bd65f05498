"""SQLite files in the user's data folder, with versioned schemas."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from descant.errors import DescantError

FOLDER_VARIABLE = "DESCANT_DATA"
_PATIENCE_SECONDS = 30  # for another process to finish its write


def data_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_data_path("descant", appauthor=False)).expanduser()


class Database:
    """It holds no connection between transactions, so threads and processes may share the file.

    It keeps SQLite's rollback journal: a write-ahead log could not even be read on a full disk.
    """

    def __init__(self, path: Path, schema: Sequence[str]) -> None:
        """`schema` has a script for each version, which upgrades the one before. Semicolons part its statements."""
        self.path, self._schema = path, schema

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All of it is stored or none. Reading a file that is not there finds empty tables, and makes no file."""
        try:
            if write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            target = self.path if write or self.path.exists() else ":memory:"
            with closing(sqlite3.connect(target, timeout=_PATIENCE_SECONDS, isolation_level=None)) as connection:
                connection.row_factory = sqlite3.Row
                for setting in ("synchronous = EXTRA", "fullfsync = ON", "foreign_keys = ON", "secure_delete = ON"):
                    connection.execute(f"PRAGMA {setting}")
                outdated = self._version(connection) < len(self._schema)
                connection.execute("BEGIN IMMEDIATE" if write or outdated else "BEGIN")
                self._upgrade(connection)
                yield connection
                connection.commit()
        except (sqlite3.Error, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise DescantError(f"{self.path}: cannot {'write' if write else 'read'}: {cause}") from error

    def _version(self, connection: sqlite3.Connection) -> int:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(self._schema):
            raise DescantError(f"{self.path} was written by a newer Descant; upgrade to use it")
        return int(version)

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        found = self._version(connection)  # under the lock, as another process may just have done this
        if not found:
            with suppress(OSError):  # not every file system has permissions
                self.path.chmod(0o600)
        for version, script in enumerate(self._schema[found:], found + 1):
            for statement in script.split(";"):  # executescript would end the transaction
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {version}")

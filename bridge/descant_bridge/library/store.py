"""The library's file."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from descant import Clip, DescantError, inspect, values
from descant_bridge.library.names import folded
from descant_bridge.library.recipe import KeptStyle, Recipe
from descant_bridge.storage import Database, data_folder

Entry = dict[str, Any]  # a take as it is listed
read_number = values.whole(1, 10**15)

# A released script never changes: add another. What is large lies apart from `takes`, so that listing never reads it.
SCHEMA = (
    """
    CREATE TABLE takes (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        starred INTEGER NOT NULL DEFAULT 0,
        kept TEXT NOT NULL,
        bars INTEGER NOT NULL,
        bpm REAL NOT NULL,
        key TEXT,
        notes INTEGER NOT NULL,
        task TEXT,
        seed TEXT,
        take INTEGER,
        model TEXT,
        weights TEXT,
        styles TEXT NOT NULL DEFAULT '[]',
        words TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE contents (
        number INTEGER PRIMARY KEY REFERENCES takes ON DELETE CASCADE,
        midi BLOB NOT NULL,
        request TEXT,
        descant TEXT
    );
    CREATE TABLE styles (id TEXT PRIMARY KEY, data BLOB NOT NULL)
    """,
)
_LISTED = "number, name, starred, kept, bars, bpm, key, notes, task, seed, take, model, weights, styles"


class Kept(NamedTuple):
    entry: Entry
    midi: bytes
    recipe: Recipe | None  # a jam has none


class Library:
    def __init__(self, folder: Path | None = None) -> None:
        self.database = Database((folder or data_folder()) / "library.sqlite3", SCHEMA)

    def keep(self, clip: Clip, recipe: Recipe | None = None, name: str | None = None) -> Entry:
        clip.require_notes()
        summary = inspect(clip)
        task = recipe and recipe.request["type"]
        facts = {fact: summary[fact] for fact in ("bars", "bpm", "key")} | {
            "name": name or (task or "untitled").capitalize(),
            "kept": datetime.now(UTC).isoformat(timespec="seconds"),
            "notes": sum(len(track.notes) for track in clip.tracks),
        }
        contents: Entry = {"midi": clip.to_bytes()}
        files = {}
        if recipe:
            doses = [style._asdict() | {"id": hashlib.sha256(style.data).hexdigest()} for style in recipe.styles]
            files = {dose["id"]: dose.pop("data") for dose in doses}
            facts |= {"task": task, "seed": str(recipe.seed), "take": recipe.take}  # a seed may not fit an INTEGER
            facts |= {"model": recipe.model, "weights": recipe.weights, "styles": json.dumps(doses)}
            contents |= {"request": json.dumps(recipe.request), "descant": recipe.release}
        with self.database.transaction(write=True) as connection:
            connection.executemany("INSERT OR IGNORE INTO styles VALUES (?, ?)", files.items())
            number = _insert(connection, "takes", facts)
            _insert(connection, "contents", contents | {"number": number})
            return _reindexed(connection, number)

    def find(
        self, words: Sequence[str] = (), starred: bool = False, limit: int | None = None, offset: int = 0
    ) -> tuple[list[Entry], int]:
        """The newest first, of the takes that hold all of these folded words; and how many of those there are."""
        wanted = "FROM takes WHERE starred >= ?" + " AND instr(words, ?)" * len(words)
        with self.database.transaction() as connection:
            (total,) = connection.execute(f"SELECT count(*) {wanted}", (starred, *words)).fetchone()
            query = f"SELECT {_LISTED} {wanted} ORDER BY number DESC LIMIT ? OFFSET ?"
            rows = connection.execute(query, (starred, *words, -1 if limit is None else limit, offset)).fetchall()
        return list(map(_entry, rows)), total

    def get(self, number: int) -> Kept:
        with self.database.transaction() as connection:
            entry = _look_up(connection, number)
            query = "SELECT midi, request, descant FROM contents WHERE number = ?"
            midi, request, release = connection.execute(query, (number,)).fetchone()
            query = "SELECT data FROM styles WHERE id = ?"
            styles = tuple(
                KeptStyle(dose["name"], dose["strength"], connection.execute(query, (dose["id"],)).fetchone()[0])
                for dose in entry["styles"]
            )
        facts = {fact: entry[fact] for fact in ("seed", "model", "take", "weights")}
        return Kept(entry, midi, request and Recipe(json.loads(request), styles=styles, release=release, **facts))

    def change(self, numbers: Iterable[int], name: str | None = None, starred: bool | None = None) -> list[Entry]:
        query = "UPDATE takes SET name = coalesce(?, name), starred = coalesce(?, starred) WHERE number = ?"
        entries = []
        with self.database.transaction(write=True) as connection:
            for number in numbers:
                connection.execute(query, (name, starred, number))
                entries.append(_reindexed(connection, number))
        return entries

    def delete(self, numbers: Iterable[int]) -> list[Entry]:
        """All of them or, if one is not there, none. A number is never given out again."""
        with self.database.transaction(write=True) as connection:
            entries = [_look_up(connection, number) for number in numbers]
            connection.executemany("DELETE FROM takes WHERE number = :number", entries)
            used = "SELECT json_extract(dose.value, '$.id') FROM takes, json_each(takes.styles) AS dose"
            connection.execute(f"DELETE FROM styles WHERE id NOT IN ({used})")
        return entries


def _insert(connection: sqlite3.Connection, table: str, row: Mapping[str, object]) -> int:
    query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return connection.execute(query, tuple(row.values())).lastrowid or 0


def _look_up(connection: sqlite3.Connection, number: int) -> Entry:
    if not (row := connection.execute(f"SELECT {_LISTED} FROM takes WHERE number = ?", (number,)).fetchone()):
        raise DescantError(f"there is no take {number} in the library")
    return _entry(row)


def _reindexed(connection: sqlite3.Connection, number: int) -> Entry:
    entry = _look_up(connection, number)
    texts = [entry[fact] or "" for fact in ("name", "task", "key", "model")] + [
        dose["name"] for dose in entry["styles"]
    ]
    connection.execute("UPDATE takes SET words = ? WHERE number = ?", (folded(" ".join(texts)), number))
    return entry


def _entry(row: sqlite3.Row) -> Entry:
    entry = dict(zip(row.keys(), row, strict=True))
    entry.update(starred=bool(row["starred"]), seed=row["seed"] and int(row["seed"]), styles=json.loads(row["styles"]))
    return entry

"""The stored votes. Nothing about a match's sides is written until it has its vote."""

from collections import Counter
from pathlib import Path

from descant import DescantError
from descant.protocol.handler import Event
from descant_bridge.arena.briefs import Brief
from descant_bridge.arena.matches import Match
from descant_bridge.arena.ratings import ENOUGH_VOTES, WIDEST_MARGIN, Rating, Tally, rate
from descant_bridge.library.names import storable
from descant_bridge.storage import Database

SCORES = {"a": 1.0, "tie": 0.5, "b": 0.0}
_SCHEMA = [
    """
    CREATE TABLE contestants (id TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE votes (
        match TEXT PRIMARY KEY,
        time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
        a TEXT NOT NULL REFERENCES contestants,
        b TEXT NOT NULL REFERENCES contestants CHECK (b != a),
        score REAL NOT NULL CHECK (score IN (0, 0.5, 1)),
        source TEXT NOT NULL,
        seed INTEGER NOT NULL
    );
    CREATE TABLE heard (brief TEXT PRIMARY KEY)
    """
]
_TOO_FEW = (
    f"Too few votes to tell: a rating is provisional until it has {ENOUGH_VOTES} votes and is within ±{WIDEST_MARGIN}."
)


class Votes:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / "arena.sqlite3", _SCHEMA)

    def check_writable(self) -> None:
        with self._database.transaction(write=True):
            pass

    def cast(self, match: Match, choice: str) -> None:
        a, b = (side.contestant for side in match.sides)
        with self._database.transaction(write=True) as connection:
            if connection.execute("SELECT 1 FROM votes WHERE match = ?", [match.id]).fetchone():
                raise DescantError("has had its vote", "match")
            connection.executemany(
                "INSERT INTO contestants VALUES (?, ?) ON CONFLICT DO UPDATE SET name = excluded.name",
                [(one.id, storable(one.name)) for one in (a, b)],
            )
            connection.execute(
                "INSERT INTO votes (match, a, b, score, source, seed) VALUES (?, ?, ?, ?, ?, ?)",
                [match.id, a.id, b.id, SCORES[choice], storable(match.brief.source), match.seed],
            )

    def heard(self) -> set[str]:
        with self._database.transaction() as connection:
            return {brief for (brief,) in connection.execute("SELECT brief FROM heard")}

    def hear(self, brief: Brief) -> bool:
        """False if it has been heard before."""
        with self._database.transaction(write=True) as connection:
            return bool(connection.execute("INSERT OR IGNORE INTO heard VALUES (?)", [brief.id]).rowcount)

    def ratings(self) -> list[Rating]:
        with self._database.transaction() as connection:
            rows = connection.execute("SELECT a, b, count(*), sum(score) FROM votes GROUP BY a, b").fetchall()
        return rate(map(Tally._make, rows))

    def standings(self) -> Event:
        """The ratings with their names. Contestants that share a name are told apart by their ids."""
        ratings = self.ratings()
        with self._database.transaction() as connection:
            names: dict[str, str] = dict(connection.execute("SELECT id, name FROM contestants"))
        uses = Counter(names.values())
        names = {key: f"{name} [{key[:6]}]" if uses[name] > 1 else name for key, name in names.items()}
        return {
            "votes": sum(rating.votes for rating in ratings) // 2,
            "ratings": [r._asdict() | {"name": names[r.id], "provisional": r.provisional} for r in ratings],
            "caveat": _TOO_FEW if any(rating.provisional for rating in ratings) else None,
        }

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from descant import DescantError, from_bytes
from descant.protocol.handler import Handler
from descant_bridge.library.again import again
from descant_bridge.library.names import read_name, search_words
from descant_bridge.library.recipe import KeptStyle
from descant_bridge.library.store import SCHEMA, Library
from descant_bridge.storage import Database
from kept_takes import AWKWARD_NAMES, multiply, recipe, tune

VERSION_1 = Path(__file__).with_name("version-1.sqlite3")  # as the first release wrote it; never make it anew


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


def names(library, search="", **keywords):
    return [entry["name"] for entry in library.find(search_words(search), **keywords)[0]]


def test_a_take_comes_back_as_it_was_kept(library):
    made = recipe(KeptStyle("me", 0.7, b"factors"), seed=2**64 - 1, take=3)
    entry = library.keep(tune(8), made)
    assert library.get(1) == (entry, tune(8).to_bytes(), made)
    assert (entry["name"], entry["bars"], entry["notes"], entry["seed"]) == ("Generate", 2, 8, 2**64 - 1)
    assert library.find() == ([entry], 1)
    assert library.database.path.stat().st_mode & 0o077 == 0


def test_looking_makes_no_file(tmp_path):
    assert Library(tmp_path / "new").find() == ([], 0)
    assert not list(tmp_path.iterdir())


def test_names_stay_text(library):
    for name in AWKWARD_NAMES:
        library.keep(tune(), name=read_name(name))
    assert names(library) == AWKWARD_NAMES[::-1]
    for search, found in [("%", 6), ("_", 6), ("drop table'", None), ("');", 0), ("\\", 4), ("\0b", 7), ("*", None)]:
        assert names(library, search) == ([] if found is None else [AWKWARD_NAMES[found]])
    assert library.change([1], name=read_name("half \ud83c"))[0]["name"] == "half ?"


@pytest.mark.parametrize(
    ("name", "search"),
    [
        ("Вечерняя ПЕСНЯ", "песня вечер"),
        ("ΟΔΟΣ", "οδός"),
        ("夜のピアノ", "ピアノ"),
        ("夜のピアノ", "ﾋﾟｱﾉ"),
        ("أغنية الليل", "الليل"),
        ("Dvořák", "dvorak"),
        ("Straße", "STRASSE"),
        ("Cafe\u0301", "café"),
    ],
)
def test_search_knows_every_script(library, name, search):
    for each in (name, "other"):
        library.keep(tune(), name=each)
    assert names(library, search) == [name]


def test_search_follows_a_new_name_and_knows_what_made_a_take(library):
    library.keep(tune(), recipe(KeptStyle("Brahms", 1, b"x")), "first")
    library.keep(tune(), name="second")
    library.change([1], name="lullaby")
    library.change([2], starred=True)
    assert [names(library, search) for search in ("first", "lull brahms generate small")] == [[], ["lullaby"]]
    assert names(library, starred=True) == ["second"]


def test_a_style_is_stored_once_and_goes_with_its_last_take(library):
    def stored():
        with library.database.transaction() as connection:
            return sorted(data for (data,) in connection.execute("SELECT data FROM styles"))

    library.keep(tune(), recipe(KeptStyle("me", 1, b"mine"), KeptStyle("you", 1, b"yours")))
    library.keep(tune(), recipe(KeptStyle("renamed", 0.5, b"mine")))
    assert stored() == [b"mine", b"yours"]
    library.delete([1])
    assert stored() == [b"mine"]
    library.delete([2])
    assert b"mine" not in library.database.path.read_bytes()


def test_a_wrong_number_changes_nothing_and_no_number_is_used_twice(library):
    library.keep(tune(), name="one")
    for act in (library.delete, lambda numbers: library.change(numbers, name="other")):
        with pytest.raises(DescantError, match="there is no take 2"):
            act([1, 2])
    assert library.delete([1])[0]["name"] == "one"
    assert library.keep(tune())["number"] == 2


def test_ten_thousand_takes_are_listed_and_paged(library):
    library.keep(tune(), recipe())
    multiply(library, 10_000)
    assert [entry["number"] for entry in library.find()[0]] == list(range(10_000, 0, -1))
    assert names(library, "idea 999", limit=2, offset=1) == ["Idea 9998", "Idea 9997"]


def test_a_library_of_version_1_opens_whole(library):
    shutil.copy(VERSION_1, library.database.path)
    jam, written = library.find()[0]
    assert (jam["number"], jam["name"], jam["starred"], jam["task"]) == (3, "夜のジャム", False, None)
    assert library.get(3)[1:] == (tune().to_bytes(), None)
    facts = [written[fact] for fact in ("name", "starred", "task", "seed", "take", "model", "weights", "bars")]
    assert facts == ["First idea", True, "continue", 5, 2, "small", "398964041e8e69fa", 2]
    assert [(dose["name"], dose["strength"]) for dose in written["styles"]] == [("me", 0.7)]
    assert names(library, "ジャム") == ["夜のジャム"]
    assert from_bytes((kept := library.get(1)).midi).tracks[0].notes[:4] == tune().tracks[0].notes
    assert [*again(kept, Handler())][-1]["event"] == "done"
    assert library.keep(tune())["number"] == 4


def test_an_upgrade_happens_whole_or_not_at_all_and_a_newer_file_is_left_alone(library):
    library.keep(tune())
    path, before = library.database.path, library.database.path.read_bytes()
    later = "ALTER TABLE takes ADD mood TEXT DEFAULT 'calm'"
    with pytest.raises(DescantError, match="syntax"), Database(path, [*SCHEMA, f"{later}; nonsense"]).transaction():
        pass
    assert path.read_bytes() == before

    with Database(path, [*SCHEMA, later]).transaction() as connection:
        assert connection.execute("SELECT mood FROM takes").fetchone()["mood"] == "calm"
    newer = path.read_bytes()
    with pytest.raises(DescantError, match="newer Descant"):
        library.keep(tune())
    assert path.read_bytes() == newer


def test_a_file_that_is_no_library_is_named_and_left_alone(library):
    (path := library.database.path).write_bytes(b"my notes" * 100)
    with pytest.raises(DescantError, match=r"library\.sqlite3: cannot write: file is not a database"):
        library.keep(tune())
    assert path.read_bytes() == b"my notes" * 100


def test_a_write_under_way_is_not_seen_and_does_not_hold_up_a_list(library):
    library.keep(tune())
    with closing(sqlite3.connect(library.database.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        other.execute("DELETE FROM takes")
        assert names(library) == ["Untitled"]

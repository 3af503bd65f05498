import json

import pytest

import descant
from descant.protocol.handler import Handler
from descant_bridge.library.recipe import read_recipe
from descant_bridge.library.store import Library
from kept_takes import AWKWARD_NAMES, recipe, tune
from tiny_model import tiny_checkpoint


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("DESCANT_DATA", str(tmp_path / "data"))
    return Library()


def test_takes_are_listed_renamed_starred_searched_and_deleted(cli, library):
    assert "There are no takes" in cli("library").out
    for name in ("one", "two", "three"):
        library.keep(tune(), recipe(), name)
    assert cli("library", "rename", "#2", "Ночь", "в", "Риме").out == "Renamed 2: Ночь в Риме\n"
    cli("library", "star", "1,2", 3), cli("library", "unstar", 1)
    assert [entry["number"] for entry in json.loads(cli("library", "list", "--starred", "--json").out)] == [3, 2]
    row = cli("library", "search", "РИМ").out.splitlines()[1].split()
    assert (row[:5], row[-3:]) == (["2", "*", "Ночь", "в", "Риме"], ["small", "-", "7"])
    assert cli("library", "list", "--limit", 1).out.endswith("and 2 more\n")
    assert cli("library", "delete", 1, 3).out == "Deleted 1: one\nDeleted 3: three\n"
    assert json.loads(cli("library", "--json").out) == json.loads(cli("library", "--json", "list").out)
    assert json.loads(cli("library", "--json").out) == [library.get(2).entry]


def test_no_name_leaves_the_folder_or_drives_the_terminal(cli, library, folder, tmp_path):
    for name in AWKWARD_NAMES:
        library.keep(tune(), name=name)
    listed = cli("library").out
    assert len(listed.splitlines()) == 1 + len(AWKWARD_NAMES)
    assert "\x1b" not in listed
    before = set(tmp_path.rglob("*"))
    assert cli("library", "export", "--all", "-o", "out").status == 0
    files = set(tmp_path.rglob("*")) - before - {folder / "out"}
    assert [(file.parent, file.read_bytes()) for file in files] == [(folder / "out", tune().to_bytes())] * 10
    assert {"3-outside.mid", "5-C-CON.mid", "9.mid"} < {file.name for file in files}


def test_an_export_writes_over_nothing_and_follows_no_link(cli, library, folder):
    library.keep(tune(), name="idea")
    (folder / "1-idea.mid").write_text("mine")
    (folder / "1-idea-2.mid").symlink_to(folder.parent / "outside.mid")
    assert cli("library", "export", 1).out == "Wrote 1-idea-3.mid\n"
    assert "never written over" in cli("library", "export", 1, "-o", "1-idea.mid").err
    assert (folder / "1-idea.mid").read_text() == "mine"
    assert not (folder.parent / "outside.mid").exists()


def test_a_take_of_ones_own_model_is_made_again_once_that_is_given(cli, library, folder):
    model = str(tiny_checkpoint(folder / "mine.npz"))
    request = {"type": "generate", "options": {"bars": 1, "seed": 3}}
    made = descant.generate(model=model, **request["options"])
    library.keep(made, read_recipe({"request": request}, Handler({"mine": model})))
    assert "made with mine, id " in cli("library", "again", 1).err
    assert cli("library", "again", 1, "--model", model).out == "Wrote 1-Generate.mid\nThe notes are the same.\n"
    assert (folder / "1-Generate.mid").read_bytes() == made.to_bytes()
    other = json.loads(cli("library", "again", 1, "--model", model, "--seed", 4, "--json").out)
    assert (other["file"], other["differences"][1:]) == ("1-Generate-2.mid", ["the seed was 3 and is now 4"])


def test_a_take_is_handed_to_the_player(cli, library, monkeypatch):
    monkeypatch.setattr("descant_cli.render.play", (played := []).append)
    library.keep(tune(), name="idea")
    assert cli("library", "play", 1).out == "Played 1: idea\n"
    assert [clip.to_bytes() for clip in played] == [tune().to_bytes()]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["delete", "idea"], "by its number"),
        (["export", 1, 3], "no take 3"),
        (["export"], "--all"),
        (["export", 1, 2, "-o", "x.mid"], "need a folder"),
        (["export", 1, "-o", "idea.mid/x"], "cannot write"),
        (["rename", 1, ""], "name: must have"),
        (["again", 1], "without a request"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(cli, library, folder, arguments, cause):
    library.keep(tune()), library.keep(tune())
    status, out, err = cli("library", *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert [path.name for path in folder.iterdir()] == ["idea.mid"]

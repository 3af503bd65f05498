import shutil
from typing import NamedTuple

import pytest

from descant_cli.main import main
from support import EXAMPLES


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a space in its name. It holds idea.mid, which is eight bars of melody."""
    (folder := tmp_path / "my songs").mkdir()
    shutil.copy(EXAMPLES / "melody.mid", folder / "idea.mid")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cli(folder, capsys):
    """Runs the command in this process, which saves starting Python each time."""

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Done(status, *capsys.readouterr())

    return run

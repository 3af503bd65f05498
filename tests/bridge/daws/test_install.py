import json
import sys

import platformdirs
import pytest
from lupa.lua54 import LuaRuntime
from platformdirs.macos import MacOS

from descant_cli.main import main
from studios import clip, project
from studios.music import TUNE
from studios.reaper import Reaper


def test_goes_into_every_ardour_that_can_run_it_and_says_what_is_next(install, home):
    for name in ("ardour6", "ardour7", "ardour10"):
        (home / ".config" / name).mkdir(parents=True)
    for _ in range(2):
        done = install("Ardour")
        assert "Script Manager" in done.stdout
    assert {path.parent.parent.name for path in home.glob(".config/*/scripts/descant.lua")} == {"ardour7", "ardour10"}


@pytest.mark.parametrize("daw", ["ardour", "reaper", "ableton"])
def test_a_missing_daw_is_refused_and_nothing_is_written(install, home, daw):
    done = install(daw)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "--folder" in done.stderr
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("daw", "folder", "script"),
    [
        ("ardour", "Library/Preferences/Ardour8", "scripts/descant.lua"),
        ("reaper", "Library/Application Support/REAPER", "Scripts/Descant/Descant continue.lua"),
        ("live", "Music/Ableton/User Library", "Remote Scripts/Descant/__init__.py"),
    ],
)
def test_the_folders_of_macos(monkeypatch, home, daw, folder, script):
    (home / folder).mkdir(parents=True)
    monkeypatch.setattr("os.environ", {"HOME": str(home)})
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platformdirs, "PlatformDirs", MacOS)
    assert main(["install", daw]) == 0
    assert (home / folder / script).is_file()


def test_a_link_on_windows_starts_anew_after_a_pause(install, home):
    assert install("reaper", "--folder", home, "--port", 1234).returncode == 0
    folder = home / ".local/share/descant/reaper"
    settings = json.loads((folder / "settings.json").read_text())
    (folder / "settings.json").write_text(json.dumps(settings | {"windows": True, "command": [r"C:\A & B\py.exe"]}))
    reaper, lua, started = Reaper(project({"Keys": [clip(0, 8, TUNE)]})), LuaRuntime(), []
    lua.globals().reaper = lua.table_from(reaper.functions() | {"ExecProcess": lambda *call: started.append(call)})
    lua.execute("now = 0; os.time = function() return now end")
    lua.globals().dofile(str(home / "Scripts/Descant/Descant link.lua"))

    for now, links in ((5, 1), (10, 1), (30, 2)):
        lua.globals().now = now
        reaper.deferred.pop()()
        (alive,) = folder.glob("messages/*.alive")
        assert len(started) == links
        assert started[-1] == (rf'"C:\A & B\py.exe" "link" "REAPER" "{alive.with_suffix("")}" "--port" "1234"', -1)
    reaper.at_exit.pop()()
    assert not alive.exists()

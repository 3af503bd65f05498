import hashlib
import re
import socket
from base64 import urlsafe_b64encode
from importlib.metadata import Distribution
from urllib.parse import urlsplit

import pytest

from ardour import jack_server
from descant.model import style, weights
from descant_cli.doctor import shipped, studio
from descant_cli.render import SOUNDS
from listening import no_sound_system
from served import serving


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_MUSIC_DIR", "DESCANT_COMMAND"):
        monkeypatch.delenv(name, raising=False)
    variables = {"HOME": str(tmp_path), "DESCANT_DATA": str(tmp_path / "data")} | no_sound_system(tmp_path)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return tmp_path


@pytest.fixture
def holder():
    """A port that refuses connections, and one that accepts them and says nothing."""
    with socket.create_server(("127.0.0.1", 0)) as listening, socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        yield refusing.getsockname()[1], listening.getsockname()[1]


def verdicts(findings):
    return [finding.verdict for finding in findings]


def cut_short(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(source.read_bytes()[:-2000])
    return target


def test_a_bare_computer_gets_advice_and_passes(cli, holder, monkeypatch):
    monkeypatch.setattr("descant_cli.extras.find_spec", lambda name: None)
    status, out, error = cli("doctor", "--port", holder[0])
    assert (status, error) == (0, "")
    assert dict(re.findall(r"^(\w+(?: \w+)?) +(ok|advice|FAILED) ", out, re.MULTILINE)) == {
        **dict.fromkeys(["Files", "Weights", "Styles", "Sound"], "ok"),
        **dict.fromkeys(["Speaker", "MIDI ports", "Bridge", "Plugin", "DAW scripts", "Extras"], "advice"),
    }
    for remedy in ('".[ports]"', '".[musicgen]"', "descant serve", "install.sh", "descant install"):
        assert remedy in out


def test_damaged_shipped_files_fail_but_a_damaged_style_of_ones_own_is_advice(cli, home, holder, monkeypatch):
    monkeypatch.setattr("descant_cli.extras.find_spec", lambda name: None)
    archive = weights.SHIPPED / "small.npz"
    cut_short(archive, home / "data/styles/mine.npz")
    monkeypatch.setattr(style, "SHIPPED", cut_short(archive, home / "styles/bach.npz").parent)
    monkeypatch.setattr(weights, "SHIPPED", cut_short(archive, home / "w/small.npz").parent)
    monkeypatch.setattr(shipped, "SOUNDS", cut_short(SOUNDS, home / "descant.sf3"))
    status, out, error = cli("doctor", "--port", holder[0])
    assert (status, error) == (1, "descant: 3 checks failed\n")
    assert re.findall(r"(advice|FAILED) .*/(\w+\.(?:npz|sf3)): ", out) == [
        ("FAILED", "small.npz"), ("advice", "mine.npz"), ("FAILED", "bach.npz"), ("FAILED", "descant.sf3"),
    ]  # fmt: skip
    assert "pip install --force-reinstall" in out


def test_an_installed_file_that_changed_or_went_missing_fails(home, monkeypatch):
    for folder in ("descant", "descant.dist-info"):
        (home / folder).mkdir()
    (file := home / "descant/api.py").write_bytes(b"whole")
    digest = urlsafe_b64encode(hashlib.sha256(b"whole").digest()).decode().rstrip("=")
    (home / "descant.dist-info/RECORD").write_text(f"descant/api.py,sha256={digest},5\ndescant.dist-info/RECORD,,\n")
    monkeypatch.setattr(shipped, "distribution", lambda name: Distribution.at(home / "descant.dist-info"))
    assert verdicts(shipped.files()) == ["ok"]
    file.write_bytes(b"wholE")
    assert verdicts(shipped.files()) == ["FAILED"]
    file.unlink()
    assert "descant/api.py" in next(shipped.files()).seen


def test_it_tells_the_bridge_from_another_program(holder, monkeypatch):
    with serving() as served:
        assert verdicts(studio.bridge(urlsplit(served.url).port)) == ["ok"]
    monkeypatch.setattr(studio, "_BRIDGE_SECONDS", 0.1)
    assert "does not answer as the bridge does" in next(studio.bridge(holder[1])).seen


def test_it_finds_ports_and_a_speaker_under_jack(monkeypatch):
    pytest.importorskip("rtmidi")
    with jack_server(1024) as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        assert verdicts([*studio.ports(), *studio.speaker()]) == ["ok", "ok"]


def test_a_plugin_needs_its_way_to_the_command(home, monkeypatch):
    (home / ".vst3/Descant.vst3").mkdir(parents=True)
    monkeypatch.setenv("DESCANT_COMMAND", str(home / "descant"))
    assert verdicts(studio.plugin()) == ["ok", "advice"]
    (home / "descant").touch()
    assert verdicts(studio.plugin()) == ["ok"]


@pytest.mark.parametrize(
    ("daw", "place"),
    [("ardour", ".config/ardour8"), ("reaper", ".config/REAPER"), ("live", "Music/Ableton/User Library")],
)
def test_a_daws_script_is_missing_then_current_then_stale(cli, home, daw, place):
    (home / place).mkdir(parents=True)
    assert "not installed" in next(studio.scripts()).seen
    cli("install", daw, "--port", 7001)
    assert verdicts(studio.scripts()) == ["ok"]
    next(home.rglob("clips.*")).write_text("an older one")
    assert [(verdict, remedy) for verdict, _, remedy in studio.scripts()] == [
        ("advice", f"Run: descant install {daw} --port 7001")
    ]

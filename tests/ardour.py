"""Runs a Lua script in a new session of real, headless Ardour. ardour.lua has the functions that a script may call.

with Ardour(tmp_path, 'report("notes", notes_of(new_track(given.name)))', {"name": "Keys"}) as ardour:
    assert ardour.reported("notes") == []
"""

import json
import os
import subprocess
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from support import ROOT, need

PATIENCE = 120
_PRELUDE = Path(__file__).with_suffix(".lua")
_JSON = ROOT / "bridge/daws/descant_daws/lua/json.lua"
_OFFLINE = """<Ardour><Config>
<Option name="pingback-url" value=""/><Option name="updates-url" value=""/><Option name="resource-index-url" value=""/>
{}
</Config></Ardour>"""


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return found


def scratch_home(home, config=None):
    """The environment for an Ardour that lives in `home` and never goes online. `config` adds preferences."""
    options = "".join(f'<Option name="{name}" value="{value}"/>' for name, value in (config or {}).items())
    (home / ".config/ardour7").mkdir(parents=True, exist_ok=True)
    (home / ".config/ardour7/config").write_text(_OFFLINE.format(options))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return inherited | {"HOME": str(home), "JACK_NO_START_SERVER": "1"}


@contextmanager
def jack_server(period=256):
    """A private JACK server with no sound card. Gives the environment variables that its clients need."""
    name = f"descant-{uuid.uuid4().hex[:8]}"
    variables = {"JACK_DEFAULT_SERVER": name, "JACK_NO_AUDIO_RESERVATION": "1", "JACK_NO_START_SERVER": "1"}
    quietly = {"env": os.environ | variables, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Synchronous (-S), so that on a busy machine it waits for a late client instead of dropping its events.
    command = [need("jackd"), "-n", name, "-r", "-S", "-d", "dummy", "-r", "48000", "-p", str(period)]
    with subprocess.Popen(command, **quietly) as server:
        try:
            subprocess.run([need("jack_wait"), "--wait", "--timeout", str(PATIENCE)], check=True, **quietly)
            yield variables
        finally:
            server.terminate()


class Ardour:
    """Starts the script at once. Leaving the `with` block waits for its end, and fails if the script did.

    `given` is the script's table of that name. With a `jack_server`'s variables in `env` Ardour runs on that server,
    and otherwise on its Dummy backend. Its HOME is `folder`/home, and the session is saved in `folder`/session.
    """

    def __init__(self, folder, script, given=None, env=None, config=None):
        self.folder, env = folder, env or {}
        environment = scratch_home(folder / "home", config) | env
        (folder / "script.lua").write_text(script, encoding="utf-8")
        (folder / "given.json").write_text(json.dumps(given or {}, ensure_ascii=False), encoding="utf-8")
        backend = "JACK" if "JACK_DEFAULT_SERVER" in env else "None (Dummy)"
        with (folder / "ardour.log").open("w") as log:
            command = [need("ardour7-lua"), _PRELUDE, _JSON, folder, backend]
            self._process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure:
                assert self.reported("outcome")["finished"], self._why()
                self._process.wait(PATIENCE)
        finally:
            self._process.kill()
            self._process.wait()

    def reported(self, name):
        """Waits for the script's `report(name, value)`, and gives the value."""
        path, outcome = self.folder / f"{name}.reported", self.folder / "outcome.reported"
        wait_until(lambda: path.exists() or outcome.exists() or self._process.poll() is not None, name)
        assert path.exists(), f"the script never reported {name}:\n{self._why()}"
        return json.loads(path.read_bytes())

    def tell(self, name, value=True):
        """Ends the script's `wait_for(name)`; its `told(name)` gives the value."""
        draft = self.folder / f"{name}.draft"
        draft.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
        draft.rename(self.folder / f"{name}.told")

    def _why(self):
        logs = [self.folder / "ardour.log", *self.folder.glob("outcome.reported")]
        return "\n".join(log.read_text(errors="replace")[-2000:] for log in logs)

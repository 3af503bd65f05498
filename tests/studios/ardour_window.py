"""Ardour's real editor on a virtual screen, with the installed scripts added as its Script Manager would add them."""

import base64
import subprocess
from contextlib import ExitStack, contextmanager

from ardour import scratch_home, wait_until
from support import need

_ENGINE = """<Extra><AudioMIDISetup><EngineStates><State backend="None (Dummy)" driver="Normal Speed" device="Silence"
input-device="" output-device="" sample-rate="48000" buffer-size="1024" input-latency="0" output-latency="0" active="1"
use-buffered-io="0" midi-option="No MIDI I/O"/></EngineStates></AudioMIDISetup></Extra></Ardour>"""
_HOOK = '<LuaCallback id="{0}" name="{0}" signals="01' + "0" * 47 + '">{1}</LuaCallback>'  # on the 10 Hz timer
# A second hook, which runs the test's Lua.
_REMOTE = """function factory() return function()
  local order = Session and loadfile([[{0}/order.lua]])
  if not order then return end
  os.remove([[{0}/order.lua]])
  local answer = io.open([[{0}/answer.part]], "w")
  answer:write(tostring((select(2, pcall(order)))))
  answer:close()
  os.rename([[{0}/answer.part]], [[{0}/answer]])
end end"""


class Window:
    def __init__(self, folder, environment):
        self._folder, self._environment = folder, environment

    def start(self, lua):
        (self._folder / "order.part").write_text(lua)
        (self._folder / "order.part").rename(self._folder / "order.lua")

    def answer(self):
        wait_until((path := self._folder / "answer").exists, "Ardour's answer")
        text = path.read_text()
        path.unlink()
        return text

    def run(self, lua):
        self.start(lua)
        return self.answer()

    def accept(self, title):
        """Waits for a dialog, and clicks its last button."""
        dialog = wait_until(lambda: self._xdotool("search", "--onlyvisible", "--name", f"^{title}$"), title).strip()
        size = dict(line.split("=") for line in self._xdotool("getwindowgeometry", "--shell", dialog).split())
        self._xdotool("mousemove", "--window", dialog, int(size["WIDTH"]) - 50, int(size["HEIGHT"]) - 28, "click", 1)

    def _xdotool(self, *arguments):
        command = [need("xdotool"), *map(str, arguments)]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True).stdout


def _stored(table, source):
    entry = f"n = 'Descant', s = '', a = {{}}, c = '', f = [==[function ardour() end {source} return factory()]==]"
    return base64.b64encode(table.format(f"{{ {entry} }}").encode()).decode()


@contextmanager
def window(folder, installed):
    """Opens the session that headless Ardour left in `folder`."""
    environment = scratch_home(folder / "home", {"hide-dummy-backend": 0, "discover-plugins-on-start": 0})
    config, session = folder / "home/.config/ardour7", folder / "session/session.ardour"
    # All this keeps Ardour from asking questions as it starts.
    (config / ".a7").touch()
    (config / "instant.xml").write_text("<instant><no-memory-warning/></instant>")
    (config / "config").write_text((config / "config").read_text().replace("</Ardour>", _ENGINE))
    session.write_text(session.read_text().replace("<EngineHints", "<Ignored"))

    action, link = ((installed / f"scripts/{name}.lua").read_text() for name in ("descant", "descant_link"))
    hooks = _HOOK.format(1, _stored("s = {}", link)) + _HOOK.format(2, _stored("s = {}", _REMOTE.format(folder)))
    actions = f"<ActionScript>{_stored('scripts = {{ {} }}', action)}</ActionScript>"
    (config / "ui_scripts").write_text(f"<UIScripts>{actions}<ActionHooks>{hooks}</ActionHooks></UIScripts>")

    with ExitStack() as stack:
        log = stack.enter_context((folder / "window.log").open("w"))
        command = [need("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x900x24"]
        screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True))
        stack.callback(screen.terminate)
        environment["DISPLAY"] = ":" + screen.stdout.readline().strip()
        command = [need("ardour"), "--no-announcements", "--no-splash", session]
        stack.callback(stack.enter_context(subprocess.Popen(command, env=environment, stdout=log, stderr=log)).kill)
        yield Window(folder, environment)

"""The window on a virtual screen, worked with the pointer and the keyboard."""

import os
import subprocess

import pytest
from playwright.sync_api import sync_playwright

import descant
from ardour import wait_until
from bridge.plugin.library import assert_same, written
from bridge.plugin.plugin_host import READY, TASKS, project_of, take_of
from bridge.plugin.tap import JammingHost
from descant.model.style import shipped_styles
from support import need

# In the window's own pixels, with Generate chosen.
PLACES = {
    "generate": (240, 26), "part": (58, 344), "bass": (60, 218), "fewer bars": (122, 344), "creativity": (326, 344),
    "chords": (600, 344), "back": (158, 390), "next": (220, 390), "save": (554, 390), "drag": (658, 390),
    "jam": (590, 26), "harmonize": (310, 26), "style": (440, 344), "last style": (440, 316), "strength": (520, 344),
}  # fmt: skip
NOTES = [[7.95, 1, 60, 90], [9, 1, 62, 80], [10, 0.5, 62, 70], [10, 5, 67, 127]]
DROP_PAGE = """<body style="height: 100vh" ondragover="entered = true; return false" ondrop="
    event.dataTransfer.files[0].arrayBuffer().then(bytes => dropped = [...new Uint8Array(bytes)]);
    return false">"""


@pytest.fixture
def screen(monkeypatch):
    command = [need("Xvfb"), "-displayfd", "1", "-screen", "0", "1500x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setitem(os.environ, "DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


class Hands:
    def __init__(self, host, scale=1):
        self.host, self.scale = host, scale
        host.ask("window", scale)

    def let_it_catch_up(self):
        for _ in range(3):  # to hear, to notice the change, to paint
            self.host.ask("idle")

    def do(self, *words):
        self.let_it_catch_up()
        # Asking where the pointer is makes xdotool wait until the screen has done the rest.
        subprocess.run([need("xdotool"), *map(str, words), "getmouselocation"], check=True, capture_output=True)
        self.let_it_catch_up()

    def point(self, name, *then):
        self.do("mousemove", *(round(pixels * self.scale) for pixels in PLACES[name]), *then)

    def click(self, *names):
        for name in names:
            self.point(name, "click", "--delay", 0, 1)


def test_a_bass_line_is_asked_for_by_hand(screen, online):
    hands = Hands(online)
    online.stop()
    hands.click("generate", "part", "bass", "fewer bars", "creativity", "chords")
    hands.do("key", "shift+a", "m", "space", "shift+f", "x", "BackSpace", "Return")
    (take,) = wait_until(lambda: online.project()["takes"], "the take")
    options = {"parts": "bass", "bars": 7, "chords": "Am F", "creativity": 0.2, "bpm": 120}
    assert_same(take["notes"], written(take, **options))

    hands.click("next")
    wait_until(lambda: online.get("take") == 2, "the second take")
    hands.click("back")
    assert online.get("take") == 1


def test_a_style_and_its_strength_are_chosen_by_hand(screen, online):
    hands = Hands(online)
    online.set(task=TASKS.index("generate"), bars=1)
    online.write()  # the bridge has listed its styles by then
    hands.click("style", "last style", "strength")
    assert online.project()["style"] in shipped_styles()
    assert online.get("strength") == pytest.approx(0.5)


def test_a_take_is_saved_as_midi_without_a_bridge_and_never_over_another_file(screen, offline):
    offline.load_project(project_of(take_of(NOTES, 8, 14) | {"bpm": 93, "meter": [6, 8], "task": "../generate"}))
    (folder := offline.home / "Music/Descant").mkdir(parents=True)
    (folder / "generate-1.mid").write_text("the musician's")
    Hands(offline, scale=1.5).click("save", "save")

    assert sorted(path.name for path in folder.iterdir()) == ["generate-1-2.mid", "generate-1.mid"]
    assert (folder / "generate-1.mid").read_text() == "the musician's"
    clip = descant.load(folder / "generate-1-2.mid")
    assert (clip.tempos, clip.meters) == ({0: pytest.approx(93)}, {0: (6, 8)})
    assert_same(clip.tracks[0].notes, [[0, 0.95, 60, 90], *([onset - 8, *rest] for onset, *rest in NOTES[1:])])


def test_a_take_is_dragged_into_another_program(screen, offline):
    offline.load_project(project_of(take_of(NOTES, 8, 16)))
    with sync_playwright() as playwright:
        placed = ["--window-position=800,0", "--window-size=600,600", "--ozone-platform=x11", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=need("chromium"), headless=False, args=placed)
        page = browser.new_page(no_viewport=True)
        page.set_content(DROP_PAGE)

        hands = Hands(offline)
        hands.point("drag", "mousedown", 1)
        hands.do("mousemove", 1100, 400)
        page.wait_for_function("window.entered")
        hands.do("mouseup", 1)
        dropped = page.wait_for_function("window.dropped").json_value()
    assert bytes(dropped) == (offline.home / "Music/Descant/generate-1.mid").read_bytes()


def test_a_jam_is_saved_as_midi(screen, build, tmp_path, tap):
    with JammingHost(build, tmp_path, tap) as host:
        hands = Hands(host)
        hands.click("jam", "harmonize")
        host.wait_for(READY)
        host.jam(0, 4, [[1, 1, 72, 90]])
        host.stop()
        hands.click("drag")  # Save jam is in its place
        wait_until(lambda: tap.asked("jam.save"), "the file")
    musician, companions = descant.load(tmp_path / "Music/Descant/jam.mid").tracks
    assert_same(musician.notes, [[1, 1, 72, 90]])
    assert sorted(note.pitch for note in companions.notes) == sorted(p for _, p in host.onsets() if p != 72)

import re

import pytest
from playwright.sync_api import expect

import descant
from served import serving

KEYBOARD_WIDTH = 62  # pixels, left of the roll's first beat

# Listens to whatever the page connects to its speakers, and notes the loudest sample.
EAVESDROP = """
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target, ...rest) {
    if (target instanceof AudioDestinationNode) {
        const ear = new AnalyserNode(this.context, { fftSize: 8192 }), samples = new Float32Array(8192);
        connect.call(this, ear);
        window.level = () => (ear.getFloatTimeDomainData(samples), Math.max(...samples.map(Math.abs)));
    }
    return connect.call(this, target, ...rest);
};"""

# A stand-in, since a test machine has no MIDI ports that a browser sees.
WEB_MIDI = """() => {
    window.sent = [];
    window.keyboard = { type: "input", name: "Keys", state: "connected" };
    window.synth = { type: "output", id: "s", name: "Synth", state: "connected", send: (data) => sent.push([...data]) };
    const access = { inputs: new Map([["k", keyboard]]), outputs: new Map([["s", synth]]) };
    window.unplug = (port) => access.onstatechange({ port: Object.assign(port, { state: "disconnected" }) });
    navigator.requestMIDIAccess = async () => access;
}"""


class Studio:
    """The page, as a musician handles it."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.roll = page.get_by_role("application")
        self.alert = page.get_by_role("alert")
        page.add_init_script(EAVESDROP)

    def visit(self, url):
        self.page.goto(url)
        self.page.get_by_text("More controls").wait_for()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def take(self, number):
        return self.page.get_by_role("button", name=re.compile(f"^Take {number} "))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def open(self, path):
        self.page.get_by_label("MIDI file", exact=True).set_input_files(path)
        expect(self.page.locator(".summary b")).to_have_text(path.stem)

    def set(self, **options):
        self.page.locator("details").evaluate("(more) => more.open = true")
        for name, value in options.items():
            self.page.locator(f"#option-{name}").fill(str(value))
            self.press("Tab")

    def start(self, task, seed=1, **options):
        self.page.get_by_role("radio", name=task).check()
        self.set(seed=seed, **options)
        self.page.locator(".go").click()

    def write(self, task, **options):
        self.start(task, **options)
        expect(self.page.locator(".go")).not_to_contain_text("Stop")
        assert self.alert.inner_text() == ""
        expect(self.button("More takes")).to_be_visible()

    def expect_notes(self, count):
        expect(self.roll).to_have_accessible_name(re.compile(f": {count:,} notes? "))

    def expect_sound(self):
        self.page.wait_for_function("window.level?.() > 0.02", polling=50)

    def wire_up(self):
        """Connects a MIDI keyboard, and plays through a MIDI port."""
        self.page.evaluate(WEB_MIDI)
        self.button("Settings").click()
        self.button("Connect MIDI devices").click()
        self.page.get_by_label("Play through").select_option("Synth")
        self.button("Close").click()

    def play(self, *messages):
        self.page.evaluate("(all) => all.forEach((data) => keyboard.onmidimessage({ data }))", list(messages))

    def struck(self):
        """The pitches sent to the port since the last call, each of which must have been ended too."""
        sent = self.page.evaluate("sent.splice(0)")
        ons, offs = ([(status & 15, pitch) for status, pitch, _ in sent if status >> 4 == kind] for kind in (9, 8))
        assert sorted(ons) == sorted(offs)
        return [pitch for _, pitch in ons]

    def download(self, button=None):
        with self.page.expect_download() as started:
            (button or self.button("Download")).click()
        started.value.save_as(path := self.folder / started.value.suggested_filename)
        return descant.load(path)

    def notes(self):
        """By track, as downloaded."""
        return [list(track.notes) for track in self.download().tracks]

    def point(self, beat, y, beats=16):
        """Where a beat is, at a height in the roll, while `beats` are fitted into it."""
        box = self.roll.bounding_box()
        return box["x"] + KEYBOARD_WIDTH + beat * (box["width"] - KEYBOARD_WIDTH) / beats / 1.03, box["y"] + y

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()


@pytest.fixture(scope="module")
def bridge():
    with serving() as served:
        yield served


@pytest.fixture
def studio_of(tmp_path):
    return lambda page: Studio(page, tmp_path)


@pytest.fixture
def studio(page, bridge, studio_of):
    """On the bridge, which is much quicker to start than Python in a tab."""
    return studio_of(page).visit(bridge.page)

"""The LV2 and the VST3 in real, headless Ardour. The plugin's output is recorded on a second track."""

import json
import re
import subprocess
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ardour import Ardour, scratch_home, wait_until
from bridge.plugin.library import assert_same, written
from served import serving
from support import need

SHARED_LUA = Path(__file__).with_name("ardour_plugin.lua").read_text()

CONTINUE_AND_REOPEN = """
set_tempo(240)
local writer = new_track("Writer")
local first = add_plugin(writer)
first.set("Task", 1); first.set("Bars", 2); first.set("Part", 2)
locate(4)
first.write()
local clip = recording_of(writer, "Clip", 12.5)

local second = add_plugin(clip)
second.set("Bars", 2)
locate(0); roll(); wait_for_beat(12.5); stop()
second.write()
second.set("Thru", 0); second.set("Capture", 0)
recording_of(clip, "Continued", 21)

local folder = Session:path()
Session:save_state("", false, false, false, false, false)
wait_for("no bridge")
writer, first, clip, second = nil
collectgarbage()
close_session()
assert(load_session(folder, "session"))
clip = Session:route_by_name("Clip"):to_track():to_midi_track()
recording_of(clip, "Reopened", 21)
report("status", plugin_on(clip).get("Status"))
"""

# Each change falls inside a block, so near its end that no note lies in the rest of it.
TEMPO_CHANGES = """
set_meter(table.unpack(given.meter)); set_tempo(232); set_tempo(174, 6); set_tempo(301, 12)
local writer = new_track("Writer")
local descant = add_plugin(writer)
descant.set("Task", 1); descant.set("Bars", 4); descant.set("Part", 6)
locate(3)
descant.write()
recording_of(writer, "Tape", 16)
"""


JAM = """
local band = new_track("Band")
local descant = add_plugin(band)
descant.set("Jam", 1); descant.set("Jam mode", 3); descant.set("Parts", 3); descant.set("Seed", 5)
wait_until(function() return descant.get("Status") == 1 end, "the bridge")
recording_of(band, "Tape", function() wait_for("enough") end)
"""


@pytest.fixture(params=["LV2", "VST3"])
def ardour_with_plugin(request, build, tmp_path):
    """Installs the plugin in a scratch home, as its page says to."""
    need("ardour7-lua")
    home, suffix = tmp_path / "home", request.param.lower()
    (home / f".{suffix}").mkdir(parents=True)
    (bundle := home / f".{suffix}/Descant.{suffix}").symlink_to(build / "bin" / bundle.name)
    if suffix == "vst3":
        environment = scratch_home(home) | {"LD_LIBRARY_PATH": "/usr/lib/ardour7"}
        subprocess.run(["/usr/lib/ardour7/ardour-vst3-scanner", bundle], env=environment, check=True)

    def start(script, port, **given):
        variables = {"DESCANT_PORT": str(port), "DESCANT_COMMAND": str(home / "none")}
        return Ardour(tmp_path, SHARED_LUA + script, {"format": request.param, **given}, variables)

    return start


def saved_project(folder, track):
    """The plugin's state on a track of the saved session."""
    route = ElementTree.parse(folder / "session/session.ardour").find(f".//Route[@name='{track}']")
    if (chunk := route.find(".//chunk")) is not None:
        return json.loads(b64decode(chunk.text)[b64decode(chunk.text).index(b'{"') :].split(b"\0")[0])
    plugin = route.find("Processor[@type='lv2']")
    state = folder / "session/plugins" / plugin.get("id") / plugin.find("lv2").get("state-dir") / "state.ttl"
    return json.loads(re.search(r'"""(.*)"""', state.read_text())[1])


def test_a_clip_is_continued_and_the_song_plays_back_without_the_bridge(ardour_with_plugin, tmp_path, dead_port):
    with serving("--port", dead_port) as served, ardour_with_plugin(CONTINUE_AND_REOPEN, dead_port) as ardour:
        ardour.reported("Continued")
        served.process.kill()
        served.process.wait()
        ardour.tell("no bridge")

    (generated,) = saved_project(tmp_path, "Writer")["takes"]
    assert_same(ardour.reported("Clip"), written(generated, origin=4, parts="bass", bars=2, bpm=240))

    project = saved_project(tmp_path, "Clip")
    assert_same(project["capture"], ardour.reported("Clip"))
    (take,) = project["takes"]
    expected = written(take, [[onset - 4, *rest[:3]] for onset, *rest in project["capture"]], 4, bars=2)
    assert_same(ardour.reported("Continued"), expected)
    assert_same(ardour.reported("Reopened"), expected)
    assert ardour.reported("status") == 0


@pytest.mark.parametrize("meter", [[3, 4], [6, 8]])
def test_every_note_is_at_its_beat_through_tempo_changes(ardour_with_plugin, tmp_path, bridge_port, meter):
    with ardour_with_plugin(TEMPO_CHANGES, bridge_port, meter=meter) as ardour:
        recorded = ardour.reported("Tape")
    (take,) = saved_project(tmp_path, "Writer")["takes"]
    assert (take["start"], take["end"], take["meter"], take["bpm"]) == (3, 15, meter, 232)
    assert_same(recorded, take["notes"])


def test_a_solo_is_recorded_as_it_is_drawn(ardour_with_plugin, tap):
    with ardour_with_plugin(JAM, tap.port) as ardour:
        wait_until(lambda: len(tap.struck()) >= 12, "twelve notes")
        ardour.tell("enough")
        recorded = ardour.reported("Tape")
    assert recorded
    for onset, _, pitch, velocity in recorded:  # on a busy machine some come late, or not at all
        assert any(-0.002 < onset - beat < 0.3 and note == [pitch, velocity] for beat, (_, *note) in tap.struck())

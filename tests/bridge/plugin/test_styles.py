"""The Style menu and the Strength dial."""

import base64
from urllib.parse import urlsplit

import pytest

from bridge.plugin.library import assert_same, written
from bridge.plugin.plugin_host import READY, TASKS, project_of
from bridge.plugin.tap import BEAT, BLOCK, SOLO, JammingHost, Tap
from served import serving
from tiny_model import random_style

# Saved by release 0.1.0, which had no Strength.
RELEASED_PROJECT = (
    '{"capture":[],"chords":"Am F","current":0,"style":"","takes":[{"bpm":120.0,"end":8.0,"meter":[4,4],'
    '"notes":[[1.0,1.0,62,90,1]],"replaces":false,"seed":1,"start":0.0,"task":"generate"}],"version":1}'
)
RELEASED_PARAMETERS = (
    "dpf_bypass 0 task 1 part 0 bars 2 key 0 creativity 0.699999988079 amount 0.300000011921 from 1 seed 5 go 0 next 0"
    " capture 1 loop 0 thru 1 jam 0 mode 0 band 0 turn 4 density 0 register 0 softest 1 loudest 99 panic 0"
)


def state_of(project, parameters):
    words = ["__dpf_state_begin__", "project", project, "__dpf_state_end__", "__dpf_parameters_begin__"]
    return "\0".join([*words, *parameters.split(), "__dpf_parameters_end__", "\xfe\0"]).encode("latin-1")


@pytest.fixture(scope="module")
def style():
    return random_style("mine")


@pytest.fixture(scope="module")
def bridge_port(style, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("data") / "styles").mkdir()
    style.save(folder / "mine.npz")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DESCANT_DATA", str(folder.parent))
        with serving() as served:
            yield urlsplit(served.url).port


def test_a_released_project_opens_whole_and_writes_as_it_did(online):
    online.load(state_of(RELEASED_PROJECT, RELEASED_PARAMETERS))
    assert online.save() == state_of(RELEASED_PROJECT, f"{RELEASED_PARAMETERS} strength 1")
    online.play(0, 2)
    assert online.onsets() == [(BEAT, 62)]
    take = online.write()
    assert_same(take["notes"], written(take, parts="melody", bars=2, chords="Am F", creativity=0.7, bpm=120))


def test_the_style_and_its_strength_reach_the_notes(online, style):
    online.load_project(project_of() | {"style": "mine"})
    online.set(task=TASKS.index("generate"), bars=2)
    data, takes = base64.b64encode(style.to_bytes()).decode(), []
    for dial, strength in [(0, None), (0.69, 0.7), (1.5, 1.5)]:
        online.set(strength=dial)
        takes.append(take := online.write())
        dose = strength and {"data": data, "strength": strength}
        assert_same(take["notes"], written(take, parts="melody", bars=2, bpm=120, style=dose))
    assert len({str(take["notes"]) for take in takes}) == 3


def solo(build, folder, tap, style, dial):
    """Eight beats. `dial` gives the strength at a beat."""
    with JammingHost(build, folder, tap) as host:
        host.load_project(project_of() | {"style": style})
        host.set(jam=1, seed=5, mode=SOLO)
        host.wait_for(READY)
        for block in range(8 * BEAT // BLOCK):
            host.set(strength=dial(beat := block * BLOCK / BEAT))
            host.block(beat, BLOCK)
        return host.onsets()


def test_the_dial_steers_a_jam_once_a_beat(build, tmp_path, bridge_port):
    with Tap(bridge_port) as tap:
        plain = solo(build, tmp_path, tap, "", lambda beat: 1)
    with Tap(bridge_port) as tap:
        swept = solo(build, tmp_path, tap, "mine", lambda beat: max(beat - 3.5, 0) / 2.25)
    strengths = [request["options"]["style"]["strength"] for request in tap.asked("jam.steer")]
    assert 3 <= len(strengths) <= 5
    assert strengths == sorted(set(strengths))
    assert not [answer for _, answer in tap.exchanges if answer["event"] == "error"]
    assert [note for note in swept if note[0] < 3 * BEAT] == [note for note in plain if note[0] < 3 * BEAT] != []
    assert swept != plain

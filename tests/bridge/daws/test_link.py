"""daw.get, daw.put and --daw, through a real bridge."""

import math
import socket

import pytest

from studios import clip, project
from studios.music import CHORDS, NAME, TUNE, in_order, same_notes, written
from support import run_descant

FLUID_SYNTH = "urn:ardour:a-fluidsynth"
every_daw = pytest.mark.parametrize("daw", ["ardour", "reaper", "live"])


def notes_by_track(answer):
    return {track["name"]: in_order(track["notes"]) for track in answer["clip"]["tracks"]}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@every_daw
def test_reads_what_is_heard_from_the_bar_line(link_daw, bridge, daw):
    tracks = {
        NAME: [clip(7, 12, [[-1, 0.5, 50, 90], [0, 1, 60, 90], [4, 3, 62, 91], [5, 1, 64, 92]], trimmed=2)],
        "Pad": [clip(0, 9, [[0, 1, 48, 70], [6, 2, 52, 71]]), clip(9, 30, [[0, 1, 55, 72], [5, 1, 57, 73]])],
        "Muted track": [clip(6, 12, TUNE)],
        "Muted clip": [clip(6, 12, TUNE, muted=True)],
        "Elsewhere": [clip(24, 32, TUNE)],
    }
    link_daw(daw, project(tracks, bpm=90, meter=(6, 8), muted=["Muted track"]))
    got = bridge.ask("daw.get")
    assert got["daw"].lower() == daw
    assert [got["clip"][name] for name in ("beats", "bpm", "meter")] == [pytest.approx(6), pytest.approx(90), [6, 8]]
    assert list(notes_by_track(got).items()) == [
        (NAME, same_notes([[1, 1, 60, 90], [5, 1, 62, 91]])),
        ("Pad", same_notes([[0, 2, 52, 71], [3, 1, 55, 72]])),
    ]
    assert notes_by_track(bridge.ask("daw.get", ahead=1))["Pad"][-1].tolist() == pytest.approx([8, 1, 57, 73])


@every_daw
def test_results_never_cover_a_clip(link_daw, bridge, daw):
    studio = link_daw(daw, project({NAME: [clip(0, 8, TUNE), clip(12, 20, TUNE)]}))
    before = studio.snapshot()
    for arguments in (["continue", "--bars", 1], ["continue", "--bars", 2], ["fill", "--range", 2, "--takes", 2]):
        done = bridge.run(*arguments, "--seed", 3)
        assert (done.returncode, done.stderr) == (0, "")
    assert f'"Descant fill, seed 3" on {NAME} (Descant 2)' in done.stdout

    after = {name: sorted(clips, key=lambda found: found["start"]) for name, clips in studio.snapshot().items()}
    assert after[NAME][::2] == before[NAME]
    assert {name: [(c["start"], c["stop"], c["muted"]) for c in clips] for name, clips in after.items()} == {
        NAME: [(0, 8, False), (8, 12, False), (12, 20, False)],
        f"{NAME} (Descant)": [(0, 8, False), (8, 16, False)],
        f"{NAME} (Descant 2)": [(0, 8, True)],
    }
    continued = written("continue", {NAME: TUNE}, bars=1, seed=3)[0]
    assert in_order(after[NAME][1]["notes"]) == same_notes(continued.new, shift=-8)
    filled = written("fill", {NAME: TUNE}, range=2, seed=3, takes=2)[0]
    assert in_order(after[f"{NAME} (Descant)"][0]["notes"]) == same_notes(filled.notes)
    assert len(studio.undo_steps()) == 3


@every_daw
def test_generates_at_an_empty_clip_and_refuses_bad_calls(link_daw, bridge, daw):
    studio = link_daw(daw, project({"Keys": [clip(6, 9, []), clip(12, 24, CHORDS)]}, meter=(3, 4)))
    before, token = studio.snapshot(), bridge.ask("daw.get")["selection"]
    for notes in ([[0, 1, 128, 90]], [[0, 1, "C4", 90]], [[-1, 1, 60, 90]], [[0, 1]], [[math.nan, 1, 60, 90]], []):
        assert bridge.ask("daw.put", clip={"tracks": [{"notes": notes, "added": True}]})["event"] == "error"
    studio.select("Keys", 1)
    assert "selection changed" in bridge.ask("daw.put", clip={"tracks": [{"notes": TUNE}]}, selection=token)["message"]
    studio.select()
    assert "select one MIDI" in bridge.run("continue").stderr
    assert studio.snapshot() == before

    studio.select("Keys")
    assert bridge.run("generate", "--parts", "bass", "--bars", 2, "--seed", 2).returncode == 0
    (part,) = written("generate", {}, parts="bass", bars=2, seed=2, bpm=100, meter="3/4")
    (new,) = studio.snapshot()[f"{part.name} (Descant)"]
    assert (new["start"], new["stop"]) == (6, 12)
    assert in_order(new["notes"]) == same_notes(part.notes)


@pytest.mark.parametrize("daw", ["reaper", "live"])
def test_unrolls_loops(link_daw, bridge, daw):
    looped = clip(4, 13, [[-1, 1, 60, 90], [1, 1, 64, 90]], loop=4, trimmed=1)
    link_daw(daw, project({"Keys": [looped]}))
    heard = [[1, 1, 64, 90], [3, 1, 60, 90], [5, 1, 64, 90], [7, 1, 60, 90]]
    assert notes_by_track(bridge.ask("daw.get"))["Keys"] == same_notes(heard)


@pytest.mark.parametrize("daw", ["reaper", "live"])
def test_long_clips_pass_whole(link_daw, bridge, daw):
    notes = [[step / 4, 0.25, 40 + step % 50, 90] for step in range(8000)]
    studio = link_daw(daw, project({"Keys": [clip(0, 2000, notes)]}))
    assert bridge.ask("daw.put", clip=bridge.ask("daw.get")["clip"], at=2000)["tracks"] == ["Keys"]
    assert studio.snapshot()["Keys"][1]["notes"] == notes


def test_ardour_gives_changes_of_tempo_and_meter_and_leaves_out_covered_notes(link_daw, bridge):
    tracks = {"Keys": [clip(4, 14, TUNE), clip(6, 11, [], opaque=True)]}
    link_daw("ardour", project(tracks, meters=[[8, 3, 4]], tempos=[[11, 150]]))
    got = bridge.ask("daw.get")
    assert got["clip"]["meters"] == [[0, "4/4"], [4, "3/4"]]
    assert got["clip"]["tempos"] == [[0, pytest.approx(100)], [7, pytest.approx(150)]]
    assert notes_by_track(got)["Keys"] == same_notes([*TUNE[:2], TUNE[7]])


def test_ardour_redoes_a_region_that_begins_in_mid_bar_with_the_same_instrument(link_daw, bridge):
    studio = link_daw("ardour", project({"Keys": [clip(5.5, 14, TUNE, channel=3)]}, instrument=FLUID_SYNTH))
    got = bridge.ask("daw.get")["clip"]
    del got["tracks"][0]["channel"]
    assert bridge.ask("daw.put", clip=got)["tracks"] == ["Keys (Descant)"]
    after = studio.snapshot()
    assert after["Keys (Descant)"] == after["Keys"]
    assert studio.instrument("Keys (Descant)") == FLUID_SYNTH


def test_reaper_hears_a_take_as_its_pitch_adjustment_transposes_it(link_daw, bridge):
    link_daw("reaper", project({"Keys": [clip(0, 4, [[0, 1, 60, 90], [1, 1, 1, 90]], pitch=-2.0)]}))
    assert notes_by_track(bridge.ask("daw.get"))["Keys"] == same_notes([[0, 1, 58, 90]])


def test_reaper_keeps_the_instrument_and_the_pedal_of_a_redone_item(link_daw, bridge):
    studio = link_daw("reaper", project({"Keys": [clip(4, 12, TUNE[:4], loop=4)]}))
    studio.reaper.selected[0].controls.append([False, 960, 0xB0, 0, 64, 127])
    assert bridge.run("humanize").returncode == 0
    copy = studio.reaper.tracks[1]
    assert copy.effects == ["Keys synth"]
    assert copy.items[0].controls == [[False, tick, 0xB0, 0, 64, 127] for tick in (960, 4800)]


def test_live_session_clips_are_their_loops_and_results_take_empty_slots(link_daw, bridge):
    kick = [[0, 0.25, 36, 100]]
    tracks = {"Keys": [clip(0, 8, TUNE, loop=8), clip(0, 4, [])], "Kit": [clip(0, 4, kick, loop=4, channel=10)]}
    studio = link_daw("live", project(tracks, session=True))
    got = bridge.ask("daw.get")["clip"]
    assert got["beats"] == 8
    assert got["tracks"][1] == {"name": "Kit", "notes": [*kick, [4, 0.25, 36, 100]], "drums": True}

    assert bridge.run("continue", "--bars", 4).returncode == 0
    assert bridge.run("accompany", "--add", "bass").returncode == 0
    lengths = [[slot.clip and slot.clip.loop_end for slot in track.clip_slots] for track in studio.song.tracks]
    assert lengths == [[8, 4, 16], [4, None, None], [8, None, None]]


@pytest.mark.parametrize("daw", ["reaper", "live"])
def test_a_command_needs_no_running_bridge(open_daw, daw):
    port = free_port()
    studio = open_daw(daw, project({"Keys": [clip(0, 8, TUNE)]}), port)
    for _ in range(2):  # the DAW finds each new bridge by itself
        done = run_descant("vary", "--amount", 1, "--daw", daw, "--port", port)
        assert (done.returncode, done.stderr) == (0, "")
    assert len(studio.snapshot()) == 3


def test_refusals_on_the_command_line():
    port = free_port()
    assert "no DAW is connected" in run_descant("continue", "--daw", "--port", port).stderr
    assert "takes no clip" in run_descant("continue", "idea.mid", "--daw", "--port", port).stderr
    assert run_descant("continue", "--daw", "--port", "x").stderr.startswith("descant: port: ")

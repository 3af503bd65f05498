import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import descant
from descant import Clip, Note, Track
from descant.music.events import Event
from support import EXAMPLES, ROOT

MELODY = EXAMPLES / "melody.mid"


def test_a_bad_file_gets_its_message_and_the_work_stays(studio):
    studio.open(MELODY)
    for data, cause in [
        (b"<!doctype html><html>Not found</html>", "web page"),
        (b"", "empty"),
        (Clip.of().to_bytes(), "no notes"),
        (MELODY.read_bytes() + bytes(8_000_000), "larger than 8 MB"),
    ]:
        file = {"name": "<b>idea.mid", "mimeType": "audio/midi", "buffer": data}
        studio.page.get_by_label("MIDI file", exact=True).set_input_files(file)
        expect(studio.alert).to_contain_text(cause)
        expect(studio.alert).to_contain_text("<b>idea.mid could not be opened")
        studio.expect_notes(35)


def test_a_dropped_file_opens(studio):
    files = studio.page.evaluate_handle(
        """(bytes) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "idea.mid"));
            return transfer;
        }""",
        list(MELODY.read_bytes()),
    )
    studio.roll.dispatch_event("drop", {"dataTransfer": files})
    studio.expect_notes(35)


def test_the_dragged_file_is_the_song(studio):
    studio.open(MELODY)
    handle = studio.page.locator(".drag-out")
    handle.hover()
    offered = studio.page.wait_for_function(
        """(handle) => {
            const dataTransfer = new DataTransfer();
            handle.dispatchEvent(new DragEvent("dragstart", { dataTransfer }));
            return dataTransfer.getData("DownloadURL");
        }""",
        arg=handle.element_handle(),
        polling=200,
    )
    kind, name, url = offered.json_value().split(":", 2)
    assert (kind, name) == ("audio/midi", "melody-descant.mid")
    with studio.page.expect_download() as started:
        studio.page.evaluate(
            "(href) => Object.assign(document.createElement('a'), { href, download: '' }).click()", url
        )
    assert descant.load(started.value.path()) == descant.load(MELODY)


def test_pedal_bends_and_odd_names_outlast_edits_and_takes(studio, tmp_path):
    events = [Event(0, 0, b"\xb0\x40\x7f"), Event(1, 1, b"\xe0\x00\x50"), Event(2, 2, b"\xe0\x00\x40")]
    name = "<img src=x onerror=alert(1)>"
    Clip.of([replace(descant.load(MELODY).tracks[0], name=name, events=events, chunk=None)]).save(tmp_path / "a.mid")
    studio.open(tmp_path / "a.mid")
    expect(studio.page.locator(".track-name b")).to_have_text(name)
    studio.roll.focus()
    studio.press(".", "ArrowUp")
    studio.write("Continue", bars=2, takes=1)
    studio.button("Keep").click()
    [track] = studio.download().tracks
    assert (track.name, track.notes[0].pitch) == (name, 77)
    kept = [(event.beat, event.data) for event in track.events]
    assert {(event.beat, event.data) for event in events} <= set(kept)
    assert kept[-1][1] == b"\xb0\x40\x00", "the pedal is lifted for the new notes"


def test_the_rolls_bars_are_those_of_the_file(studio, tmp_path):
    notes = [Note(beat, 1, 60 + beat % 5, 80) for beat in range(12)]
    Clip.of([Track(notes)], meter=(3, 4)).save(tmp_path / "waltz.mid")
    studio.open(tmp_path / "waltz.mid")
    expect(studio.roll).to_have_accessible_name("Piano roll: 12 notes in 4 bars")
    studio.set(meter="2/4")
    expect(studio.roll).to_have_accessible_name("Piano roll: 12 notes in 6 bars")


@pytest.mark.parametrize(("name", "clip"), json.loads((ROOT / "browser/src/song/examples.json").read_text()).items())
def test_the_examples_are_current(name, clip):
    tracks = descant.load(EXAMPLES / f"{name.lower()}.mid").tracks
    assert [(t["name"], t["program"], t["notes"]) for t in clip["tracks"]] == [
        (track.name, track.program, list(map(list, track.notes))) for track in tracks
    ], "run browser/src/song/make_examples.py"

import base64
import re

import pytest
from playwright.sync_api import expect

import descant
from descant.midi.reader import from_bytes
from descant.protocol.handler import Handler
from support import EXAMPLES

DUET = EXAMPLES / "duet.mid"
OWN = [list(track.notes) for track in descant.load(DUET).tracks]


def notes_from_core(task, **options):
    """By take, then by track."""
    request = {"type": task, "midi": base64.b64encode(DUET.read_bytes()).decode(), "options": options}
    clips = [from_bytes(base64.b64decode(e["midi"])) for e in Handler().events(request) if e["event"] == "take"]
    return [[list(track.notes) for track in clip.tracks] for clip in clips]


def test_takes_are_heard_discarded_kept_and_brought_back(studio):
    studio.open(DUET)
    studio.write("Continue", bars=2, seed=5)
    first, second, third = notes_from_core("continue", bars=2, seed=5, takes=3)
    assert studio.notes() == first
    studio.take(2).click()
    expect(studio.button("Stop playing")).to_be_visible()
    studio.press("Space")
    assert studio.notes() == second
    studio.button("Discard take 2").click()
    assert studio.notes() == third
    studio.button("Keep").click()
    expect(studio.take(1)).to_have_count(0)
    assert studio.notes() == third
    studio.press("Control+z")
    studio.button("Discard all").click()
    assert studio.notes() == OWN


@pytest.mark.parametrize("task", ["Fill", "Vary", "Humanize"])
def test_the_selected_bars_of_the_chosen_track_are_rewritten(studio, task):
    studio.open(DUET)
    studio.page.get_by_role("radio", name=task).check()
    studio.drag(studio.point(9, 12, beats=32), studio.point(14, 12, beats=32))
    studio.page.get_by_role("group", name="Write in").get_by_role("button", name="Melody").click()
    studio.write(task, seed=2, takes=1)
    assert [studio.notes()] == notes_from_core(task.lower(), range="3-4", tracks="1", seed=2)


def test_another_task_builds_on_the_take_and_only_new_leaves_ones_own_notes_out(studio):
    studio.open(DUET)
    studio.write("Continue", bars=1, takes=1)
    continued = studio.notes()
    studio.page.get_by_role("radio", name="Accompany").check()
    studio.page.get_by_label("Another instrument").select_option("Cello")
    studio.page.get_by_role("group", name="Add").get_by_role("button", name="Drums").click()
    studio.write("Accompany")
    whole = studio.download()
    assert [track.name for track in whole.tracks] == ["Melody", "Chords", "Bass", "Cello"]
    assert [list(track.notes) for track in whole.tracks[:2]] == continued

    studio.button("Discard all").click()
    studio.button("Only new").click()
    new = [
        [(round((n.onset - 32) * 480), n.pitch) for n in now if n not in own]
        for now, own in zip(continued, OWN, strict=True)
    ]
    assert [[(round(n.onset * 480), n.pitch) for n in notes] for notes in studio.notes()] == [
        [(max(onset, 0), pitch) for onset, pitch in notes] for notes in new if notes
    ]


def test_generating_spares_the_song_until_a_take_is_kept(studio):
    studio.open(DUET)
    studio.write("Generate", bars=2, takes=2)
    studio.page.get_by_label("Tempo").fill("150")
    clip = studio.download()
    assert [track.name for track in clip.tracks] == ["Melody", "Chords", "Bass", "Drums"]
    assert clip.tempos == {0: 150}
    studio.button("Discard all").click()
    assert studio.notes() == OWN


def test_editing_ones_own_notes_leaves_the_takes_and_editing_a_take_keeps_it(studio):
    studio.open(DUET)
    studio.write("Accompany", takes=2)
    studio.roll.focus()
    studio.press(".", "ArrowUp", "Escape")
    expect(studio.take(2)).to_be_visible()
    before = studio.notes()
    studio.page.get_by_title("Bass", exact=True).click()
    studio.roll.focus()
    studio.press(".", "Delete")
    expect(studio.take(1)).to_have_count(0)
    assert studio.notes() == [*before[:2], before[2][1:], before[3]]


def test_notes_stream_in_and_stopping_keeps_the_bars_so_far(studio):
    studio.open(DUET)
    studio.start("Continue", bars=2000, takes=8)
    expect(studio.roll).to_have_accessible_name(re.compile(r"in [1-9]\d+ bars"))
    studio.button("Stop writing").click()
    expect(studio.button("More takes")).to_be_visible()
    notes = studio.notes()
    assert [now[: len(own)] for now, own in zip(notes, OWN, strict=True)] == OWN
    assert 36 <= max(note.onset for track in notes for note in track) < 7000


def test_every_option_has_a_control(studio):
    [description] = Handler().events({"type": "describe"})
    studio.set()
    for radio in studio.page.get_by_role("radio").all():
        radio.check()
        task = radio.locator("..").inner_text().lower()
        elsewhere = ["only_new", *(["bpm", "meter"] if task in ("generate", "jam") else [])]
        helps = [option["help"] for name, option in description["options"][task].items() if name not in elsewhere]
        titles = studio.page.locator(".options > *").evaluate_all("(all) => all.map((each) => each.title)")
        assert sorted(map(str.lower, titles)) == sorted(map(str.lower, helps))


def test_a_request_that_cannot_be_met_says_what_to_do(studio):
    studio.start("Continue")
    expect(studio.alert).to_contain_text("Draw some notes")
    studio.open(DUET)
    studio.start("Fill")
    expect(studio.alert).to_contain_text("Select the bars to fill")
    studio.start("Continue", density="plenty")
    expect(studio.alert).to_contain_text(re.compile("could not continue: density: .*plenty.*sparse"))
    expect(studio.page.locator("summary")).to_contain_text("2 set")
    studio.button("Reset these").click()
    expect(studio.page.get_by_label("Density", exact=True)).to_have_value("")
    assert studio.notes() == OWN

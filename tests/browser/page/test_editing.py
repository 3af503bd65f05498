import random

from playwright.sync_api import expect

import descant
from support import EXAMPLES


def test_notes_are_drawn_moved_resized_and_deleted_with_the_mouse(studio):
    at, mouse = studio.point, studio.page.mouse
    mouse.click(*at(1.1, 100))
    studio.drag(at(4.1, 200), at(5.9, 200))
    [[first, second]] = studio.notes()
    assert (first[:2], second[:2]) == ((1, 1), (4, 2))
    assert first.pitch > second.pitch

    studio.drag(at(1.4, 100), at(8.4, 200))
    studio.drag(at(5.95, 200), at(6.95, 200))
    assert studio.notes() == [[(4, 3, second.pitch, 90), (8, 1, second.pitch, 90)]]

    mouse.click(*at(8.5, 200), button="right")
    assert studio.notes() == [[(4, 3, second.pitch, 90)]]
    studio.press(*["Control+z"] * 3)
    assert studio.notes() == [[first, second]]
    studio.press("Control+Shift+z")
    assert studio.notes() == [[second, (8, 1, second.pitch, 90)]]


def test_an_area_is_selected_and_repeated_and_the_lane_sets_velocity(studio):
    at = studio.point
    for beat in (0.1, 2.1, 9.1):
        studio.page.mouse.click(*at(beat, 100))
    studio.button("Select").click()
    studio.drag(at(3.5, 60), at(0.05, 150))
    studio.press("Control+d")
    studio.page.mouse.click(*at(9, studio.roll.bounding_box()["height"] - 42))
    assert [(note.onset, note.velocity) for note in studio.notes()[0]] == [(0, 90), (2, 90), (4, 90), (6, 90), (9, 127)]


def test_zoom_moves_the_beats_under_the_pointer(studio):
    studio.button("Zoom in").click()
    studio.page.mouse.click(*studio.point(7.1, 100))
    assert studio.notes()[0][0].onset == 5


def test_the_keyboard_alone_writes_a_tune_and_has_it_continued(studio):
    studio.roll.focus()
    studio.press("Enter", "Shift+ArrowRight", "Enter", *["ArrowUp"] * 4, "Enter", "Shift+ArrowUp", "Alt+ArrowUp")
    said = studio.page.get_by_role("status", name="Piano roll")
    expect(said).to_have_text("E5, bar 1, beat 1.5, length 0.25, velocity 98")
    studio.press("Enter", "Enter", "Delete", ",", ",", "ArrowDown")
    tune = [(0, 0.5, 59, 90), (0.5, 0.25, 76, 98)]
    studio.press("Control+Enter")
    expect(studio.button("More takes")).to_be_visible()
    studio.press("2", "Shift+Enter")
    expect(studio.take(1)).to_have_count(0)
    [notes] = studio.notes()
    assert notes[:2] == tune
    assert notes[2].onset > 3.9


def test_fingers_draw_and_a_pinch_does_not(browser, bridge, studio_of):
    with browser.new_context(viewport={"width": 1024, "height": 768}, has_touch=True) as tablet:
        studio = studio_of(page := tablet.new_page()).visit(bridge.page)
        page.touchscreen.tap(*studio.point(2.1, 100))
        screen = tablet.new_cdp_session(page)
        for kind, beats in [("touchStart", [4]), ("touchStart", [4, 8]), ("touchMove", [2, 10]), ("touchEnd", [])]:
            points = [dict(zip("xy", studio.point(beat, 200), strict=True), id=i) for i, beat in enumerate(beats)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.touchscreen.tap(*studio.point(14, 150))
        first, second = studio.notes()[0]
        assert first.onset == 2
        assert 9 < second.onset < 11


def test_random_edits_are_all_undone_and_redone(studio):
    studio.open(EXAMPLES / "duet.mid")
    keys = [".", ".", ",", "Enter", "Delete", "ArrowUp", "ArrowLeft", "Shift+ArrowRight", "Alt+ArrowDown", "Control+d"]
    studio.roll.focus()
    studio.press(*random.Random(1).choices([*keys, "Control+c", "Control+v", "Escape"], k=60))
    edited, original = studio.notes(), [list(track.notes) for track in descant.load(EXAMPLES / "duet.mid").tracks]
    assert edited != original
    studio.press(*["Control+z"] * 61)
    studio.expect_notes(0)
    studio.press("Control+y")
    assert studio.notes() == original
    studio.press(*["Control+y"] * 60)
    assert studio.notes() == edited


def test_tracks_tempo_and_meter_reach_the_file(studio):
    page = studio.page
    studio.open(EXAMPLES / "duet.mid")
    page.get_by_label("Track name").fill("Lead ♪")
    page.get_by_label("Instrument", exact=True).select_option("Violin")
    page.get_by_label("Tempo").fill("80")
    page.get_by_label("Meter", exact=True).select_option("3/4")
    page.get_by_title("Chords", exact=True).click()
    studio.button("Delete the track").click()
    studio.button("Add drums").click()
    page.mouse.click(*studio.point(1, 40))
    clip = studio.download()
    assert [(track.name, track.instrument) for track in clip.tracks] == [("Lead ♪", "Violin"), ("Drums", "Drums")]
    assert (clip.tempos, clip.meters, clip.tracks[1].channel) == ({0: 80}, {0: (3, 4)}, 9)

import pytest
from playwright.sync_api import expect

from descant import Clip, Note, Track
from descant.music.events import Event


@pytest.fixture
def wired(studio, tmp_path):
    """With a bar of two tracks, which play through a MIDI port."""
    tune = Track([Note(beat, 1, 60 + beat, 90) for beat in range(4)], "Tune")
    Clip.of([tune, Track([Note(0, 4, 36, 70)], "Low", channel=1)], bpm=400).save(tmp_path / "bar.mid")
    studio.open(tmp_path / "bar.mid")
    studio.wire_up()
    return studio


def play_through(studio):
    studio.press("Space")
    studio.page.wait_for_function("sent.length")
    expect(studio.button("Play")).to_be_visible()
    return studio.struck()


@pytest.mark.parametrize("example", ["Chords", "Drums"])
def test_space_plays_sound_and_stops_it(studio, example):
    studio.button(example).click()
    studio.press("Space")
    studio.expect_sound()
    expect(studio.page.get_by_role("timer")).not_to_have_text("1.1")
    studio.press("Space")
    studio.page.wait_for_function("level() < 0.001", polling=50)


def test_sounds_that_fail_to_load_say_so_and_are_tried_again(studio):
    studio.page.route("**/*.sf3", lambda route: route.fulfill(status=404), times=1)
    studio.button("Chords").click()
    studio.press("Space")
    expect(studio.alert).to_contain_text("The sounds could not be loaded")
    studio.button("Play").click()
    studio.expect_sound()


def test_loop_mute_and_solo_decide_what_is_played(wired):
    wired.press("Space")
    wired.page.wait_for_function("sent.filter(([status]) => status >> 4 === 9).length >= 10")
    wired.press("Space")
    assert wired.struck()[:10] == [60, 36, 61, 62, 63] * 2

    wired.button("Loop").click()
    wired.button("Mute Low").click()
    assert play_through(wired) == [60, 61, 62, 63]
    wired.button("Solo Low").click()
    assert play_through(wired) == [36]


def test_both_keyboards_are_recorded_as_one_step(wired):
    page = wired.page
    wired.button("Add a track").click()
    wired.press("r")
    expect(page.get_by_role("timer")).not_to_have_text("1.1")
    wired.press("d", "x", "a")
    wired.play([0x90, 50, 33], [0x90, 50, 0])
    wired.press("Space")
    recorded = wired.notes()[2]
    assert {note[2:] for note in recorded} == {(64, 90), (72, 90), (50, 33)}
    assert all(note.onset >= 1 and note.onset % 0.25 == 0 for note in recorded)
    wired.press("Control+z")
    wired.expect_notes(5)


def test_bends_are_played_in_their_range_and_end_with_the_music(studio, tmp_path):
    octave = [bytes([0xB0, *pair]) for pair in ((101, 0), (100, 0), (6, 12))]
    events = [*(Event(0, order, data) for order, data in enumerate(octave)), Event(1, 9, bytes([0xE0, 0, 0x60]))]
    Clip.of([Track([Note(0, 4, 60, 90)], events=events)], bpm=400).save(tmp_path / "bent.mid")
    studio.open(tmp_path / "bent.mid")
    studio.wire_up()
    studio.button("Loop").click()
    studio.press("Space")
    studio.page.wait_for_function("sent.length")
    expect(studio.button("Play")).to_be_visible()
    sent = studio.page.evaluate("sent")
    assert [0xB0, 6, 6] in sent
    assert [high << 7 | low for status, low, high in sent if status == 0xE0] == [8192, 16383, 8192]

import pytest
from playwright.sync_api import expect

from served import serving

ON, OFF, PEDAL = 0x90, 0x80, [0xB0, 64]


@pytest.fixture
def wired(studio):
    studio.wire_up()
    return studio


def jam(studio, mode, count_in=0, **options):
    studio.page.get_by_label("Tempo").fill("240")
    studio.page.get_by_role("radio", name="Jam").check()
    studio.page.get_by_role("group", name="Mode").get_by_role("button", name=mode).click()
    studio.start("Jam", count_in=count_in, **options)
    cue = studio.page.get_by_role("status", name="Jam")
    cue.get_by_text("Jamming").or_(cue.get_by_text("turn")).wait_for()


def wait_for_port(studio, condition, count=1):
    """Until that many messages have been sent that meet a JavaScript condition on `status` and `pitch`."""
    studio.page.wait_for_function(f"sent.filter(([status, pitch]) => {condition}).length >= {count}", polling=20)


def tracks(studio):
    return {track.name: track.notes for track in studio.download().tracks}


def test_a_band_follows_after_a_count_in_and_the_jam_is_kept(wired):
    wired.button("Melody").click()
    jam(wired, "Accompany", count_in=1)
    wired.play([ON, 57, 80], [ON, 60, 81], [ON, 64, 82])
    wait_for_port(wired, "status === 0x91", 3)
    wired.press("Space")
    assert wired.struck()[:4] == [37] * 4

    wired.button("Keep").click()
    played = tracks(wired)
    assert list(played) == ["You", "Bass", "Drums"]
    assert sorted(note[2:] for note in played["You"]) == [(57, 80), (60, 81), (64, 82)]
    assert played["Bass"][0].onset > played["You"][0].onset
    wired.button("Only new").click()
    assert list(tracks(wired)) == ["Bass", "Drums"]
    wired.press("Control+z", "Control+z")
    wired.expect_notes(35)


def test_companions_last_as_long_as_the_pedal_and_end_with_an_unplugged_keyboard(wired):
    jam(wired, "Harmonize")
    wired.play([*PEDAL, 127], [ON, 72, 90], [OFF, 72, 0], [ON, 79, 90], [OFF, 79, 0])
    wait_for_port(wired, "status === 0x91", 2)
    assert not wired.page.evaluate("sent.some(([status]) => status === 0x80)")
    all_ended = "sent.filter(([s]) => s >> 4 === 9).length === sent.filter(([s]) => s >> 4 === 8).length"
    wired.play([*PEDAL, 0])
    wired.page.wait_for_function(all_ended)
    assert max(set(wired.struck()) - {72, 79}) < 79

    wired.play([ON, 67, 90])
    wait_for_port(wired, "status === 0x91")
    wired.page.evaluate("unplug(keyboard)")
    wired.page.wait_for_function(all_ended)


def test_a_trade_answers_in_its_own_turns(wired):
    jam(wired, "Trade", turn=1)
    wired.press("a", "d", "g")
    wait_for_port(wired, "status === 0x91", 3)
    wired.press("Escape")
    played = tracks(wired)
    assert sorted(note.pitch for note in played["You"]) == [60, 64, 67]
    assert all(note.onset % 8 > 3.9 for note in played["Melody"])


def test_a_solo_is_steered_and_panic_silences_it(wired):
    jam(wired, "Solo", register="melody=C4-C5")
    wait_for_port(wired, "status === 0x91")
    wired.set(density="plenty")
    expect(wired.alert).to_contain_text("The jam goes on as it was: density")
    wired.set(density="", register="melody=C6-C7")
    wait_for_port(wired, "status === 0x91 && pitch >= 84", 2)
    wired.button("Panic").click()
    wait_for_port(wired, "status >> 4 === 0xb && pitch === 120", 16)
    assert wired.struck()
    melody = tracks(wired)["Melody"]
    assert melody[0].pitch <= 72 < 84 <= melody[-1].pitch


def test_a_lost_bridge_leaves_no_note_stuck_and_the_jam_safe(page, studio_of):
    with serving() as bridge:
        studio = studio_of(page).visit(bridge.page)
        studio.wire_up()
        jam(studio, "Solo")
        wait_for_port(studio, "status >> 4 === 9", 8)
    expect(studio.alert).to_contain_text("The jam stopped")
    assert studio.struck()
    expect(studio.take(1)).to_be_visible()


def test_the_built_in_sounds_take_over_from_an_unplugged_port(wired):
    jam(wired, "Solo")
    wired.page.evaluate("unplug(synth)")
    wired.expect_sound()

"""Large songs, small screens, screen readers."""

import re

from playwright.sync_api import expect

from descant import Clip, Note, Track


def test_a_song_of_ten_thousand_notes_is_edited_played_and_continued(studio, tmp_path):
    tracks = [
        Track([Note(beat / 2, 0.5, 40 + 4 * part + beat * 5 % 12, 80) for beat in range(1250)], channel=part)
        for part in range(8)
    ]
    Clip.of(tracks).save(tmp_path / "long.mid")
    studio.open(tmp_path / "long.mid")
    studio.roll.focus()
    studio.press("Space", *["-"] * 6, "Control+a", "ArrowUp", "Escape")
    studio.expect_sound()
    studio.press("Space")
    studio.write("Continue", bars=1, takes=1)
    for track, notes in zip(tracks, studio.notes(), strict=True):
        assert notes[:1250] == [note._replace(pitch=note.pitch + 1) for note in track.notes]


def test_nothing_is_pushed_off_a_narrow_screen(studio):
    studio.button("Duet").click()
    studio.write("Accompany", takes=1)
    for width in (1440, 1280, 1024, 820, 600, 375):
        studio.page.set_viewport_size({"width": width, "height": 800})
        assert studio.page.evaluate("document.documentElement.scrollWidth") == width
        assert studio.roll.bounding_box()["height"] > 240
        for name in ("Play", "Download", "Keep", "Fit the song", "More takes"):
            studio.button(name).click(trial=True)


def test_every_control_has_a_name(studio):
    studio.button("Duet").click()
    studio.write("Vary", takes=1)
    controls = re.findall(
        r"- '?(?:button|combobox|textbox|spinbutton|slider|radio|switch|application)\b(.*)",
        studio.page.locator("body").aria_snapshot(),
    )
    assert len(controls) > 50
    assert [control for control in controls if not control.startswith(' "')] == []


def test_the_theme_follows_the_system_until_one_is_chosen(studio):
    root = studio.page.locator("html")
    expect(root).to_have_css("color-scheme", "light")
    studio.page.emulate_media(color_scheme="dark")
    expect(root).to_have_css("color-scheme", "dark")
    studio.button("Settings").click()
    studio.page.get_by_label("Theme").select_option("Light")
    expect(root).to_have_css("color-scheme", "light")

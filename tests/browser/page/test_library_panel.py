import os

import pytest
from playwright.sync_api import expect

import descant
from descant_bridge.library.store import Library
from kept_takes import AWKWARD_NAMES, multiply, recipe, tune
from served import serving
from support import EXAMPLES


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("library")


@pytest.fixture(scope="module")
def bridge(data):
    with serving(env=os.environ | {"DESCANT_DATA": str(data)}) as served:
        yield served


@pytest.fixture(autouse=True)
def library(data):
    (library := Library(data)).database.path.unlink(missing_ok=True)
    return library


def control(studio, number, name, role="button"):
    row = studio.page.get_by_role("dialog").locator(f'li[aria-label^="{number}: "]')
    return row.get_by_role(role, name=name, exact=True)


def to_library(studio):
    studio.button("To library").click()
    expect(studio.page.get_by_role("status", name="Messages")).to_contain_text("is in the library")
    expect(studio.button("In library")).to_be_disabled()


def test_takes_of_a_file_an_example_and_from_nothing_are_made_again_with_the_same_notes(studio, bridge, library):
    studio.open(EXAMPLES / "duet.mid")
    studio.write("Continue", bars=1, takes=2)
    studio.take(2).click()
    studio.visit(bridge.page)  # a waiting take still knows its request
    kept = [studio.notes()]
    to_library(studio)
    studio.page.get_by_label("Examples").select_option("Melody")
    for task in ("Humanize", "Generate"):
        studio.write(task, takes=1)
        kept.append(studio.notes())
        to_library(studio)
    assert [(entry["task"], entry["take"]) for entry in library.find()[0]][1:] == [("humanize", 1), ("continue", 2)]

    for number, notes in enumerate(kept, 1):
        studio.button("Library").click()
        control(studio, number, "Make again").click()
        expect(studio.page.get_by_role("dialog")).to_have_count(0)
        expect(studio.page.get_by_role("status", name="Messages")).to_have_text("Made again, with the same notes.")
        assert studio.notes() == notes


def test_a_take_is_heard_without_touching_the_song_and_is_renamed_starred_exported_and_deleted(studio, library):
    for name in AWKWARD_NAMES[:3]:
        library.keep(tune(6), recipe(), name)
    studio.button("Melody").click()
    studio.button("Library").click()
    expect(control(studio, 2, "Name", "textbox")).to_have_value(AWKWARD_NAMES[1])
    control(studio, 2, "Play").click()
    studio.expect_sound()
    assert studio.page.locator("img[src=x]").count() == 0
    studio.press("Escape")
    studio.expect_notes(35)
    expect(studio.button("Play")).to_be_visible()

    studio.button("Library").click()
    status = studio.page.get_by_role("status", name="Library")
    control(studio, 1, "Make again").click()
    expect(status).to_contain_text("those weights are not here")
    assert studio.download(control(studio, 3, "Export")).to_bytes() == tune(6).to_bytes()
    assert descant.load(studio.folder / "3-outside.mid").tracks
    control(studio, 3, "Delete").click()
    control(studio, 3, "Delete for good").click()
    control(studio, 1, "Name", "textbox").fill("夜のピアノ")
    control(studio, 1, "Star").click()
    studio.button("Starred").click()
    studio.page.get_by_role("searchbox").fill("ピアノ")
    expect(status).to_have_text("1 take")
    assert [(entry["name"], entry["starred"]) for entry in library.find()[0]] == [
        (AWKWARD_NAMES[1], False),
        ("夜のピアノ", True),
    ]
    control(studio, 1, "Open in the roll").click()
    studio.expect_notes(6)
    studio.press("Control+z")
    studio.expect_notes(35)


def test_the_last_of_ten_thousand_takes_is_a_scroll_away(studio, library):
    library.keep(tune(), recipe(), "The first")
    multiply(library, 10_000)
    studio.button("Library").click()
    expect(studio.page.get_by_role("status", name="Library")).to_have_text("10,000 takes")
    studio.page.locator(".shelf").evaluate("(list) => list.scrollTop = list.scrollHeight")
    expect(control(studio, 1, "Name", "textbox")).to_be_in_viewport()
    assert studio.page.locator(".shelf li").count() < 100
    studio.page.get_by_role("searchbox").fill("idea 5432")
    expect(control(studio, 5432, "Name", "textbox")).to_be_in_viewport()

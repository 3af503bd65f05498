"""The whole way through the static site, with no bridge."""

import re

from playwright.sync_api import expect

import descant
from benchmarks.browser_rig import hosting
from support import EXAMPLES
from tiny_model import random_style

DUET = EXAMPLES / "duet.mid"


def continue_and_check(studio):
    studio.open(DUET)
    studio.write("Continue", bars=2, takes=1)
    for own, track in zip(descant.load(DUET).tracks, studio.download().tracks, strict=True):
        assert (track.name, track.program) == (own.name, own.program)
        assert track.notes[: len(own.notes)] == own.notes
        assert all(31.9 < note.onset < 40 for note in track.notes[len(own.notes) :])
    assert sum(map(len, studio.notes())) > 80


def test_a_clip_is_continued_in_the_tab_and_again_offline(site, context, page, studio_of):
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    with hosting(site) as host:
        studio = studio_of(page).visit(host.url)
        expect(page.get_by_role("status", name="Engine")).to_contain_text("WebAssembly")
        expect(studio.button("Get clip from DAW")).to_have_count(0)
        continue_and_check(studio)
        page.wait_for_function("navigator.serviceWorker.controller", polling=100)

    context.set_offline(True)  # and the host is gone
    studio.visit(host.url)
    expect(studio.take(1)).to_be_visible()
    studio.button("New song").click()
    style = {"name": "me.npz", "mimeType": "", "buffer": random_style("me", rank=1).to_bytes()}
    page.get_by_label("Style file").set_input_files(style)
    page.get_by_role("slider", name="Strength of me.npz").fill("0.2")
    continue_and_check(studio)
    studio.press("Space")
    studio.expect_sound()
    studio.start("Jam")
    expect(page.get_by_title("Drums", exact=True)).to_be_visible()
    expect(studio.take(1)).not_to_contain_text(" 0 notes")

    origin = re.match(r"http://[^/]+/", host.url)[0]
    assert any("/runtime/" in url for url in asked)
    assert [url for url in asked if not url.removeprefix("blob:").startswith(origin)] == []


def test_the_roll_works_while_python_loads(site_url, context, page, studio_of):
    context.route("**/runtime/**", lambda route: None)  # never answered
    studio = studio_of(page)
    page.goto(site_url)
    studio.button("Melody").click()
    page.mouse.click(*studio.point(1, 40))
    studio.expect_notes(36)
    studio.press("Space")
    studio.expect_sound()
    studio.button("Library").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("needs the bridge.*descant serve.*descant arena"))
    studio.press("Escape")
    studio.button("Continue").click()
    studio.button("Stop waiting for the model").click()
    expect(studio.button("Continue")).to_be_visible()
    expect(page.get_by_role("progressbar", name="Loading Descant")).to_be_visible()
    context.unroute_all(behavior="ignoreErrors")

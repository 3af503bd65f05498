import re

from playwright.sync_api import expect

from arena_rig import arena, save_style
from served import serving


def test_a_listener_hears_both_votes_and_only_then_learns_who_they_were(page, tmp_path):
    style = save_style(tmp_path / "<img src=x>narwhal.npz")
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    a, b = (page.get_by_role("region", name=f"Side {letter}") for letter in "AB")
    with arena(tmp_path, style, "small", "--bars", 4) as served:
        page.goto(served.page)
        expect(page.get_by_role("button", name="Tie")).to_be_disabled()
        page.keyboard.press("1")
        expect(page.get_by_role("status", name="Messages")).to_contain_text("Hear both answers first")

        roll = a.get_by_role("img")
        roll.click(position={"x": roll.bounding_box()["width"] * 0.55, "y": 50})  # the answer's first bar
        expect(a.get_by_text("Heard", exact=True)).to_be_visible()
        page.keyboard.press("b")
        expect(page.get_by_role("button", name="Tie")).to_be_enabled()
        assert "narwhal" not in page.content() + "".join(received)

        page.keyboard.press("3")
        expect(b).to_contain_text(re.compile("Your choice.*Repetition.*Corpus divergence", re.DOTALL))
        expect(page.get_by_role("rowheader").first).to_contain_text(b.get_by_role("heading").inner_text())
        expect(page.get_by_role("table")).to_contain_text("small + <img src=x>narwhal")
        expect(page.get_by_role("table")).to_contain_text("Ratings from 1 vote. Too few votes")

        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Stop A")).to_be_visible()
        assert "narwhal" not in page.content()
    expect(page.get_by_role("status", name="Messages")).to_contain_text("The arena is not running")


def test_anywhere_else_the_page_says_how_to_start_the_arena(page, site_url):
    with serving() as bridge:
        for home in (site_url, bridge.page):
            page.goto(f"{home}arena.html")
            expect(page.get_by_role("heading", name="The arena needs its own bridge")).to_be_visible()
            expect(page.locator("pre")).to_have_text("descant arena")

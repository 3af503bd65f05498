"""The library with 10,000 takes: how soon each interface lists them, and whether keeping slows as it fills."""

import os
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

import descant
from benchmarks.browser_rig import launch
from benchmarks.harness import EXAMPLES, ROOT, Row, ms, side_by_side
from descant_bridge.library.store import Library

sys.path.append(str(ROOT / "tests"))  # for the real server that the tests use

from kept_takes import multiply, recipe
from served import ask, serving
from support import run_descant

TAKES = 10_000
# From the click to the frame that shows the first row.
OPEN_PANEL = """async () => {
    const frame = () => new Promise(requestAnimationFrame), panel = document.querySelector("#library");
    panel.close();
    while (panel.querySelector("li")) await frame();
    const start = performance.now();
    document.querySelector("button[aria-label=Library]").click();
    do await frame(); while (!panel.querySelector("li"));
    return (performance.now() - start) / 1000;
}"""


def rows() -> Iterator[Row]:
    clip = descant.load(EXAMPLES / "duet.mid")
    with TemporaryDirectory() as folder:
        full, small = Library(Path(folder)), Library(Path(folder, "small"))
        full.keep(clip, recipe())
        multiply(full, TAKES)
        environment = os.environ | {"DESCANT_DATA": folder}

        with serving(env=environment) as served, connect(served.url, max_size=None) as socket:
            direct, searched, sent = side_by_side(
                full.find,
                partial(full.find, ["idea", "5432"]),
                partial(ask, socket, type="library.list", limit=TAKES),
                rounds=5,
            )
            yield Row(f"List {TAKES:,} takes", ms(direct), "200 ms", direct <= 0.2)
            yield Row("Search them", ms(searched))
            yield Row("List them all over the websocket", f"{ms(sent)}: {sent / direct:.1f}× the list")
            yield _page(served.page)

        run = partial(run_descant, "library", "list", env=environment, check=True)
        whole, one = side_by_side(run, partial(run, "--limit", 1), rounds=3)
        yield Row("`descant library`, from start to exit", f"{ms(whole)}, against {ms(one)} for one take")

        late, early = side_by_side(partial(full.keep, clip, recipe()), partial(small.keep, clip, recipe()))
        yield Row(f"Keep one more beside {TAKES:,}", f"{ms(late)}: {late / early:.2f}× that in an empty library")


def _page(url: str) -> Row:
    work = "Open the page's panel on them"
    if not (chromium := shutil.which("chromium")):
        return Row(work, "not run: it needs Chromium")
    with sync_playwright() as playwright, launch(playwright, chromium) as browser:
        page = browser.new_page()
        page.goto(url)
        page.get_by_text("More controls").wait_for()
        seconds = sorted(page.evaluate(OPEN_PANEL) for _ in range(5))[2]
    return Row(work, ms(seconds), "200 ms", seconds <= 0.2)

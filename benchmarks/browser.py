"""The static site in Chromium, served from this computer."""

import base64
import gzip
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.browser_rig import PATIENCE_MS, Host, WorkerLine, hosting, launch
from benchmarks.harness import EXAMPLES, Row, ms, side_by_side
from descant import Clip, Note, Track
from descant.model.weights import WINDOW
from descant.protocol.handler import Event, Handler
from descant_exporters.onnx.engine import OnnxEngine
from descant_site.build import build_site

Asking = Callable[[Event], list[Event]]

_PUBLISHED = 51  # notes a second: MIDInfinite on a laptop GPU
_MELODY = EXAMPLES / "melody.mid"
_TUNE = (60, 64, 67, 65, 69, 67, 62, 64, 72, 71, 67)
_COLD_LOADS = 3
_LARGE_SONG = 10_000
_ROLL = "[role=application]"
# Resolves with the seconds since the page was opened, once the roll's label counts more notes than now.
_WATCH_FOR_NOTES = """(roll) => {
    const count = () => Number(roll.ariaLabel.replace(/,/g, "").match(/\\d+/)), before = count();
    window.notesCame = new Promise((resolve) => {
        const check = () => count() > before && resolve(performance.now() / 1000);
        new MutationObserver(check).observe(roll, { attributes: true });
    });
}"""
_WATCH_FOR_STALLS = """() => {
    window.longest = 0;
    let last = performance.now();
    setInterval(() => {
        longest = Math.max(longest, performance.now() - last);
        last = performance.now();
    }, 4);
}"""


def rows() -> Iterator[Row]:
    if not (chromium := shutil.which("chromium")):
        yield Row("The static site", "not run: needs chromium")
        return
    with tempfile.TemporaryDirectory() as folder, hosting(Path(folder)) as host, sync_playwright() as playwright:
        build_site(Path(folder))
        loads = []
        for _ in range(_COLD_LOADS):
            with launch(playwright, chromium) as browser:
                loads.append(_cold_load(browser, host))
        seconds, size = median(seconds for seconds, _ in loads), max(size for _, size in loads)
        yield Row("First notes after a cold load", f"{seconds:.1f} s", "6 s", seconds <= 6)
        yield Row("Downloaded before them, gzipped", f"{size / 1e6:.1f} MB", "25 MB", size <= 25e6)
        with launch(playwright, chromium) as browser:
            with browser.new_context() as context:
                line = WorkerLine(context.new_page(), host.url, "wasm")
                yield from _writing(line)
                yield from _live(line)
            yield _large_song(browser.new_page(), host, Path(folder, "large.mid"))


def _cold_load(browser: Browser, host: Host) -> tuple[float, int]:
    """A visitor opens a clip while the page is still loading, and presses Continue as soon as it shows."""
    page = browser.new_page()
    host.sent.clear()
    page.goto(host.url)
    _open(page, _MELODY)
    seconds = _continue(page)
    return seconds, sum(len(gzip.compress(path.read_bytes(), 6)) for path in list(host.sent))


def _writing(line: WorkerLine) -> Iterator[Row]:
    def band(bars: int) -> Event:
        return {"type": "generate", "options": {"parts": "melody,chords,bass,drums", "bars": bars, "seed": 1}}

    def in_tab(request: Event) -> list[Event]:
        return line.ask(**request)

    def native(request: Event) -> list[Event]:
        return list(Handler().events(request))

    def native_onnx(request: Event) -> list[Event]:
        return list(Handler(make_engine=OnnxEngine).events(request))

    tab, numpy, onnx = _notes_a_second(band(32), in_tab, native, native_onnx)
    measured = f"{tab:,.0f} notes a second, {tab / numpy:.2f}× native NumPy"
    measured += f", {tab / _PUBLISHED:.1f}× the {_PUBLISHED} that MIDInfinite publishes"
    yield Row("32 bars of a band, on wasm", measured, "250", tab >= 250)
    yield Row("The same on native onnxruntime", f"{onnx:,.0f} notes a second, {onnx / numpy:.2f}× native NumPy")

    midi = base64.b64encode(_MELODY.read_bytes()).decode()
    melody = {"type": "continue", "midi": midi, "options": {"bars": 8, "seed": 1}}
    tab, numpy = side_by_side(lambda: in_tab(melody), lambda: native(melody), rounds=7)
    yield Row(
        "8 bars of melody, on wasm, warm", f"{ms(tab)}, {tab / numpy:.1f}× native NumPy's time", "0.5 s", tab <= 0.5
    )

    # Started as it is here, Chromium offers no software adapter: WebGPU runs on a real card or not at all.
    for engine, name in (("numpy", "NumPy in the tab"), ("webgpu", "WebGPU")):
        if line.choose(engine)["engine"] == engine:
            tab, numpy = _notes_a_second(band(4), in_tab, native)
            yield Row(f"4 bars of a band, on {name}", f"{tab:,.0f} notes a second, {tab / numpy:.2f}× native NumPy")
        else:
            yield Row(f"4 bars of a band, on {name}", "not measured: no graphics card")


def _live(line: WorkerLine) -> Iterator[Row]:
    """From the page to the worker and back."""

    def row(work: str, requests: Iterable[Event], target: bool = True) -> Row:
        answers = [line.ask(**request)[-1] for request in requests]
        assert all(answer["event"] == "done" for answer in answers), answers
        times = sorted(answer["at"] for answer in answers)
        measured = f"{ms(median(times))} median, {ms(times[len(times) * 95 // 100])} at p95"
        return Row(work, measured, "15 ms", median(times) < 0.015) if target else Row(work, measured)

    def fed(index: int) -> Event:
        return {"instrument": 0, "pitch": _TUNE[index % len(_TUNE)], "time": index / 8, "duration": 0.25}

    def played(index: int) -> Event:
        before, pitch = (_TUNE[at % len(_TUNE)] for at in (index - 1, index))
        keys = [0x80, before, 0], [0x90, pitch, 90]
        return {"type": "jam.play", "beat": index / 2, "heard": [[index / 2, key] for key in keys]}

    line.choose("wasm")
    line.ask(type="query", feed=list(map(fed, range(WINDOW))))
    queries = ({"type": "query", "feed": [fed(WINDOW + index)]} for index in range(100))
    yield row("Live: feed plus query, with a full window", queries)
    line.ask(type="jam.start", options={"mode": "harmonize", "seed": 1}, beat=0)
    yield row("Live: a played note to its harmony, over 32 bars", map(played, range(256)))
    line.send(type="generate", options={"bars": 2000, "seed": 1}, id="take")
    yield row("The same while a take is being written", map(played, range(256, 320)), target=False)
    line.ask(type="cancel", id="take")


def _notes_a_second(request: Event, *engines: Asking) -> list[float]:
    notes = {}

    def write(engine: Asking) -> None:
        notes[engine] = sum(len(track["notes"]) for track in engine(request)[-2]["tracks"])

    times = side_by_side(*(partial(write, engine) for engine in engines), rounds=3)
    return [notes[engine] / seconds for engine, seconds in zip(engines, times, strict=True)]


def _large_song(page: Page, host: Host, path: Path) -> Row:
    each = _LARGE_SONG // 4
    parts = [[Note(i / 2, 0.5, low + (0, 4, 7, 2, 9)[i % 5], 90) for i in range(each)] for low in (36, 48, 60, 72)]
    Clip.of([Track(notes, channel=channel) for channel, notes in enumerate(parts)]).save(path)
    page.goto(host.url)
    page.locator(".engine[data-state=ready]").wait_for(timeout=PATIENCE_MS)
    page.evaluate(_WATCH_FOR_STALLS)
    _open(page, path)
    page.locator(_ROLL).hover()
    for _ in range(10):
        page.mouse.wheel(400, 0)
    page.get_by_role("button", name="Play", exact=True).click()
    _continue(page)
    page.get_by_role("button", name="More takes").wait_for(timeout=PATIENCE_MS)
    longest = page.evaluate("longest") / 1e3
    work = f"The page's longest stall while {_LARGE_SONG:,} notes are opened, scrolled, played and continued"
    return Row(work, ms(longest), "200 ms", longest <= 0.2)


def _open(page: Page, path: Path) -> None:
    page.get_by_label("MIDI file").set_input_files(path)
    counted = f"() => /: [1-9]/.test(document.querySelector('{_ROLL}').ariaLabel)"
    page.wait_for_function(counted, timeout=PATIENCE_MS)


def _continue(page: Page) -> float:
    page.locator(_ROLL).evaluate(_WATCH_FOR_NOTES)
    page.get_by_role("button", name="Continue", exact=True).click()
    return float(page.evaluate("notesCame"))

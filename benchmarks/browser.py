"""The static site in Chromium, served from this computer."""

import base64
import gzip
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, Playwright, sync_playwright

from benchmarks.browser_rig import PATIENCE_MS, Host, WorkerLine, hosting, kept_urls, launch
from benchmarks.harness import EXAMPLES, Row, ms, side_by_side
from descant import Clip, Note, Track
from descant.model.style import shipped_styles
from descant.model.weights import DEFAULT_MODEL, WINDOW, shipped_models
from descant.protocol.handler import Event, Handler
from descant_exporters.onnx.engine import OnnxEngine
from descant_site.build import build_site

Writing = Callable[[], list[Event]]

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
        yield from _loading(playwright, chromium, host)
        with launch(playwright, chromium) as browser:
            with browser.new_context() as context:
                line = WorkerLine(context.new_page(), host.url, "wasm")
                yield from _writing(line)
                yield from _models_and_styles(line)
                yield from _live(line)
            yield _large_song(browser.new_page(), host, Path(folder, "large.mid"))


def _loading(playwright: Playwright, chromium: str, host: Host) -> Iterator[Row]:
    cold, again, size = [], [], 0
    for _ in range(_COLD_LOADS):
        with launch(playwright, chromium) as browser:
            page = browser.new_page()
            host.sent.clear()
            cold.append(_first_notes(page, host))
            size = max(size, sum(len(gzip.compress(path.read_bytes(), 6)) for path in list(host.sent)))
            while not any("/compiled-" in url for url in kept_urls(page)):
                page.wait_for_timeout(200)
            page.get_by_role("button", name="New song").click()
            again.append(_first_notes(page, host))
    yield Row("First notes after a cold load", f"{median(cold):.1f} s", "6 s", median(cold) <= 6)
    yield Row("Downloaded before them, gzipped", f"{size / 1e6:.1f} MB", "25 MB", size <= 25e6)
    yield Row("First notes on the next visit", f"{median(again):.1f} s")


def _first_notes(page: Page, host: Host) -> float:
    """A visitor opens a clip while the page is still loading, and presses Continue as soon as it shows."""
    page.goto(host.url)
    _open(page, _MELODY)
    return _continue(page)


def _band(bars: int, **options: object) -> Event:
    return {"type": "generate", "options": {"parts": "melody,chords,bass,drums", "bars": bars, "seed": 1, **options}}


def _native(request: Event) -> list[Event]:
    return list(Handler().events(request))


def _writing(line: WorkerLine) -> Iterator[Row]:
    def in_tab(request: Event) -> list[Event]:
        return line.ask(**request)

    def native_onnx(request: Event) -> list[Event]:
        return list(Handler(make_engine=OnnxEngine).events(request))

    tab, numpy, onnx = _notes_a_second(*(partial(ask, _band(32)) for ask in (in_tab, _native, native_onnx)))
    measured = f"{tab:,.0f} notes a second, {tab / numpy:.2f}× native NumPy"
    measured += f", {tab / _PUBLISHED:.1f}× the {_PUBLISHED} that MIDInfinite publishes"
    yield Row("32 bars of a band, on wasm", measured, "250", tab >= 250)
    yield Row("The same on native onnxruntime", f"{onnx:,.0f} notes a second, {onnx / numpy:.2f}× native NumPy")

    midi = base64.b64encode(_MELODY.read_bytes()).decode()
    melody = {"type": "continue", "midi": midi, "options": {"bars": 8, "seed": 1}}
    tab, numpy = side_by_side(lambda: in_tab(melody), lambda: _native(melody), rounds=7)
    yield Row(
        "8 bars of melody, on wasm, warm", f"{ms(tab)}, {tab / numpy:.1f}× native NumPy's time", "0.5 s", tab <= 0.5
    )

    # Started as it is here, Chromium offers no software adapter: WebGPU runs on a real card or not at all.
    for engine, name in (("numpy", "NumPy in the tab"), ("webgpu", "WebGPU")):
        if line.choose(engine)["engine"] == engine:
            tab, numpy = _notes_a_second(partial(in_tab, _band(4)), partial(_native, _band(4)))
            yield Row(f"4 bars of a band, on {name}", f"{tab:,.0f} notes a second, {tab / numpy:.2f}× native NumPy")
        else:
            yield Row(f"4 bars of a band, on {name}", "not measured: no graphics card")


def _models_and_styles(line: WorkerLine) -> Iterator[Row]:
    line.choose("wasm")
    for model in sorted(shipped_models().keys() - {DEFAULT_MODEL}):
        request = _band(16, model=model, parts="melody")
        first = line.ask(**_band(1, model=model, parts="melody"))[-1]["at"]
        tab, numpy = _notes_a_second(partial(line.ask, **request), partial(_native, request))
        measured = f"{tab:,.0f} notes a second, {tab / numpy:.2f}× native NumPy; {ms(first)} for a bar at its first use"
        yield Row(f"16 bars of melody by `{model}`, on wasm", measured)

    # So weak a style leaves the notes as they are, so that both do the same work.
    style = min(shipped_styles())
    requests = _band(4), _band(4, style=f"{style}:0.000001")
    plain, styled = _notes_a_second(*(partial(line.ask, **request) for request in requests), rounds=7)
    yield Row("A note with a style, on wasm", f"{plain / styled:.2f}× one without", "1.03×", plain / styled <= 1.03)
    turns = (line.ask(**_band(1, style=f"{style}:0.{turn}", parts="melody"))[-1]["at"] for turn in range(1, 6))
    yield Row("A bar of melody after a turn of the style dial, on wasm", ms(median(turns)))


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


def _notes_a_second(*writers: Writing, rounds: int = 3) -> list[float]:
    notes = {}

    def write(writer: Writing) -> None:
        notes[writer] = sum(len(track["notes"]) for track in writer()[-2]["tracks"])

    times = side_by_side(*(partial(write, writer) for writer in writers), rounds=rounds)
    return [notes[writer] / seconds for writer, seconds in zip(writers, times, strict=True)]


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

"""A plain file host, Chromium, and a direct line to the site's worker. The browser tests use them too."""

import json
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from descant_site.build import build_site

_SUB_PATH = "/some/sub path/"
_OPEN_WORKER = """async (choice) => {
    const site = await (await fetch("site.json")).json();
    const line = (window.line = { worker: new Worker("worker.js", { type: "module" }), statuses: [], events: [] });
    line.worker.onmessage = ({ data }) => {
        if (typeof data !== "string") return line.statuses.push(data);
        line.events.push({ ...JSON.parse(data), at: performance.now() / 1000 });
        line.onEvent?.(line.events.at(-1));
    };
    line.worker.postMessage({ site, choice });
}"""
_ASK = """(request) => new Promise((resolve) => {
    const start = performance.now() / 1000, events = [];
    line.onEvent = (event) => {
        if (event.id !== request.id) return;
        events.push({ ...event, at: event.at - start });
        if (["done", "error", "cancelled"].includes(event.event)) resolve(JSON.stringify(events));
    };
    line.worker.postMessage(JSON.stringify(request));
})"""
_LIST_KEPT = """async () => {
    const lists = (await caches.keys()).map(async (name) => (await caches.open(name)).keys());
    return (await Promise.all(lists)).flat().map(({ url }) => url);
}"""
PATIENCE_MS = 400_000


class Host(NamedTuple):
    url: str
    sent: list[Path]  # each file, as often as it was sent


@contextmanager
def hosting(folder: Path) -> Iterator[Host]:
    """Serves a folder under a sub-path, with no compression and no special headers."""
    sent: list[Path] = []

    class Files(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            prefix = quote(_SUB_PATH)
            return super().translate_path(path[len(prefix) - 1 :] if path.startswith(prefix) else "/elsewhere")

        def copyfile(self, source: Any, outputfile: Any) -> None:
            sent.append(Path(source.name))
            with suppress(ConnectionError):
                super().copyfile(source, outputfile)

        def log_message(self, *_: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64  # with the default, a page's burst of requests waits a second for a retry

    with Server(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Host(f"http://127.0.0.1:{server.server_port}{quote(_SUB_PATH)}", sent)
        finally:
            server.shutdown()


def launch(playwright: Playwright, chromium: str, *flags: str) -> Browser:
    return playwright.chromium.launch(executable_path=chromium, args=["--disable-quic", *flags])


def kept_urls(page: Page) -> list[str]:
    """What the browser has kept for offline use."""
    return list(page.evaluate(_LIST_KEPT))


class WorkerLine:
    """The worker with no page around it."""

    def __init__(self, page: Page, url: str, choice: str = "auto", settled: bool = True) -> None:
        """Waits until it answers, and if `settled`, until ONNX Runtime has started or failed."""
        self.page, self._last_id = page, 0
        page.goto(f"{url}NOTICE.txt")
        with page.expect_worker() as started:
            page.evaluate(_OPEN_WORKER, choice)
        self.worker = started.value
        self.wait_for("status.state !== 'loading'")
        if settled and choice != "numpy":
            self.wait_for("(status.engine !== 'numpy' || status.message) && !status.message.endsWith('…')")

    @property
    def status(self) -> dict[str, Any]:
        return dict(self.page.evaluate("line.statuses.at(-1)"))

    def wait_for(self, condition: str) -> dict[str, Any]:
        """`condition` is JavaScript about the latest `status`."""
        check = f"() => line.statuses.slice(-1).some((status) => {condition})"
        self.page.wait_for_function(check, timeout=PATIENCE_MS, polling=20)
        return self.status

    def choose(self, choice: str) -> dict[str, Any]:
        """Returns the status once the choice has been met or given up."""
        self.page.evaluate("(choice) => { line.statuses = []; line.worker.postMessage({ choice }); }", choice)
        return self.wait_for("!status.message.endsWith('…')")

    def send(self, **request: Any) -> None:
        self.page.evaluate("(request) => line.worker.postMessage(JSON.stringify(request))", request)

    def ask(self, **request: Any) -> list[dict[str, Any]]:
        """The events, each with the seconds that it came `at`."""
        self._last_id += 1
        return list(json.loads(self.page.evaluate(_ASK, {"id": self._last_id, **request})))


@contextmanager
def tab_engine(chromium: str, choice: str = "wasm") -> Iterator[WorkerLine]:
    """Builds the site, hosts it and opens its worker."""
    with tempfile.TemporaryDirectory() as folder, hosting(Path(folder)) as host, sync_playwright() as playwright:
        build_site(Path(folder))
        with launch(playwright, chromium) as browser:
            yield WorkerLine(browser.new_page(), host.url, choice)

"""The service worker, with a host that really goes away."""

import json
import shutil
from collections import Counter

from benchmarks.browser_rig import WorkerLine, hosting, kept_urls
from descant_site import PAGE, build

TAKE_OVER = """async () => {
    const changed = new Promise((resolve) => (navigator.serviceWorker.oncontrollerchange = resolve));
    await (await navigator.serviceWorker.ready).update();
    await changed;
}"""
AT_THE_START = ("python.wasm", "lock.json", "libraries.pack", "descant.pack", "models/small.pack", "wasm.wasm")
USED = ("styles/bach.pack", "models/lstm.pack")


def write(line, **options):
    return line.ask(type="generate", options={"bars": 1, "parts": "melody", "seed": 1, **options})[-2:]


def test_a_visit_keeps_the_site_and_what_was_used_and_a_new_build_replaces_it(site, page, tmp_path, monkeypatch):
    shutil.copytree(site, folder := tmp_path / "site")
    shutil.copytree(PAGE, newer := tmp_path / "page")
    (newer / "index.html").write_text("<title>Newer</title>")
    monkeypatch.setattr(build, "PAGE", newer)
    about = json.loads((site / "site.json").read_text())
    urls = {name: file["url"] for name, file in about["runtime"].items()}

    def wait_until_kept(url):
        while host.url + url not in kept_urls(page):
            page.wait_for_timeout(100)

    with hosting(folder) as host:
        page.goto(host.url)
        page.wait_for_function("() => navigator.serviceWorker.controller?.state === 'activated'")
        wait_until_kept(urls["wasm.wasm"])
        packed = Counter(f"runtime/{path.name}" for path in host.sent if path.suffix == ".bin")
        assert packed == {urls[name]: 1 for name in AT_THE_START}

        line = WorkerLine(page, host.url, "numpy")
        takes = [write(line, **options)[0]["tracks"] for options in ({"style": "bach"}, {"model": "lstm"})]
        assert "Loading bach…" in [status["message"] for status in page.evaluate("line.statuses")]
        for url in (about["compiled"], *(urls[name] for name in USED)):
            wait_until_kept(url)
        first = set(kept_urls(page))

        page.goto(f"{host.url}NOTICE.txt")
        build.build_site(folder)
        host.sent.clear()
        page.evaluate(TAKE_OVER)
        page.wait_for_function("() => navigator.serviceWorker.controller.state === 'activated'")
        assert first & set(kept_urls(page)) == {url for url in first if "/runtime/" in url}
        assert not [path for path in host.sent if path.parent.name == "runtime"]

    page.goto(f"{host.url}?from=a-link")
    assert page.title() == "Newer"
    line = WorkerLine(page, host.url)
    assert line.status["engine"] == "wasm"
    assert [write(line, **options)[0]["tracks"] for options in ({"style": "bach"}, {"model": "lstm"})] == takes
    [error] = write(line, style="brahms")
    assert error["field"] == "options.style"
    assert "brahms could not be downloaded" in error["message"]
    assert line.choose("webgpu")["engine"] == "wasm"

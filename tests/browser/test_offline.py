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


def test_a_visit_keeps_the_site_and_a_new_build_replaces_it(site, page, tmp_path, monkeypatch):
    shutil.copytree(site, folder := tmp_path / "site")
    shutil.copytree(PAGE, newer := tmp_path / "page")
    (newer / "index.html").write_text("<title>Newer</title>")
    monkeypatch.setattr(build, "PAGE", newer)

    with hosting(folder) as host:
        page.goto(host.url)
        page.wait_for_function("() => navigator.serviceWorker.controller?.state === 'activated'")
        packed = Counter(path.name for path in host.sent if path.suffix == ".bin")
        runtime = json.loads((site / "site.json").read_text())["runtime"]
        needed = [file["url"] for name, file in runtime.items() if not name.startswith("webgpu")]
        assert packed == {url.removeprefix("runtime/"): 1 for url in needed if url.endswith(".bin")}
        first = set(kept_urls(page))

        page.goto(f"{host.url}NOTICE.txt")
        build.build_site(folder)
        host.sent.clear()
        page.evaluate(TAKE_OVER)
        page.wait_for_function("() => navigator.serviceWorker.controller.state === 'activated'")
        assert first & set(kept_urls(page)) == {host.url + url for url in needed}
        assert not [path for path in host.sent if path.parent.name == "runtime"]

    page.goto(f"{host.url}?from=a-link")
    assert page.title() == "Newer"
    line = WorkerLine(page, host.url)
    assert line.status["engine"] == "wasm"
    assert line.ask(type="generate", options={"bars": 1})[-1]["event"] == "done"
    assert line.choose("webgpu")["engine"] == "wasm"

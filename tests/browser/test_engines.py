"""The worker and its three engines, in Chromium, with no page around them."""

import base64
import json
from itertools import combinations

import numpy as np
import pytest

from benchmarks.browser_rig import WorkerLine, kept_urls, launch
from descant.model.engine import Engine
from descant.model.network import load_network
from descant.model.style import Dose
from descant.protocol.handler import Handler
from descant.protocol.live import LiveSession
from descant.protocol.styles import styles_json
from descant_exporters.onnx.parity import TOLERANCE, workout_logits
from recurrent_models import RECURRENT
from support import EXAMPLES, need
from tiny_model import random_style

MELODY = base64.b64encode((EXAMPLES / "melody.mid").read_bytes()).decode()
CONTINUE = {"type": "continue", "midi": MELODY, "options": {"bars": 2, "takes": 2, "seed": 1}}
ENDLESS = {"type": "generate", "options": {"parts": "melody,chords,bass,drums", "bars": 2000, "seed": 1}}
[MINE] = styles_json([Dose(random_style("mine"), 0.5)])

# Lets a test count one runtime's runs, and do something before each.
WATCH_RUNS = """async (runtime) => {
    const site = await (await fetch("site.json")).json();
    const session = (await import(`./${site.runtime[`${runtime}.js`].url}`)).InferenceSession.prototype;
    const run = session.run, watch = (self[runtime] = { runs: 0 });
    session.run = function (feeds) {
        watch.runs++;
        watch.cacheIsOn = feeds.keys_0_0?.location;
        return watch.intercept?.() ?? run.call(this, feeds);
    };
}"""
COUNT_SESSIONS = """async () => {
    const site = await (await fetch("site.json")).json();
    const { InferenceSession } = await import(`./${site.runtime["wasm.js"].url}`);
    const { create, prototype: { release } } = InferenceSession;
    self.sessions = { made: 0, open: new Set() };
    InferenceSession.create = async (...given) => {
        const session = await create.apply(InferenceSession, given);
        sessions.made++;
        sessions.open.add(session);
        return session;
    };
    InferenceSession.prototype.release = function () {
        sessions.open.delete(this);
        return release.call(this);
    };
}"""
KEEP_DEVICE = """() => {
    const request = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (...options) {
        return (self.device = await request.apply(this, options));
    };
}"""
SLOW_THE_PROCESSOR = """() => {
    const now = performance.now.bind(performance);
    performance.now = () => now() + wasm.runs * 1e6;
}"""
LOSE_THE_CARD_SOON = """() => {
    webgpu.runs = 0;
    webgpu.intercept = () => void (webgpu.runs === 3 && device.destroy());
}"""
ANSWER_WITH_ZEROS = """() => {
    const zeros = (length) => ({ getData: async () => new Float32Array(length) });
    webgpu.intercept = async () => ({ states: zeros(1024), new_cache: zeros(0) });
}"""

pytestmark = pytest.mark.timeout(900)  # a software graphics card on a busy machine


@pytest.fixture(scope="module")
def line(browser, site_url):
    with browser.new_context() as context:
        yield WorkerLine(context.new_page(), site_url)


@pytest.fixture(scope="module")
def gpu_browser(playwright):
    """Its WebGPU adapter is software: right, and very slow."""
    with launch(playwright, need("chromium"), "--enable-unsafe-webgpu") as chromium:
        yield chromium


@pytest.fixture
def gpu_line(gpu_browser, site_url):
    with gpu_browser.new_context() as context:
        line = WorkerLine(context.new_page(), site_url)
        for runtime in ("wasm", "webgpu"):
            line.worker.evaluate(WATCH_RUNS, runtime)
        yield line


def assert_logits_match_native(line, lanes, length, **options):
    given = Handler().given("generate", options)
    network = load_network(given["model"], given.get("style") or ())
    native = workout_logits(network, Engine(network, lanes), lanes, length)
    [done] = line.ask(type="workout", lanes=lanes, length=length, options=options)
    np.testing.assert_allclose(np.reshape(done["logits"], native.shape), native, rtol=0, atol=TOLERANCE)
    return np.array(done["logits"])


def assert_styles_add_up(line):
    plain, *styled = (assert_logits_match_native(line, 1, 4, style=mix) for mix in ([], "bach", MINE, ["bach", MINE]))
    assert min(np.abs(one - other).max() for one, other in combinations([plain, *styled], 2)) > 10 * TOLERANCE
    silent = assert_logits_match_native(line, 1, 4, style=["bach:0", MINE | {"strength": 0}])
    assert silent.tobytes() == plain.tobytes()


def with_options(request, **options):
    return request | {"options": request["options"] | options}


def notes_of(events):
    return [[list(map(list, track["notes"])) for track in e["tracks"]] for e in events if e["event"] == "take"]


def measure_card(line):
    """Writes the first notes, and waits for the two reports that follow: the card is open, and it is timed."""
    line.page.evaluate("line.statuses = []")
    line.ask(**CONTINUE)
    return line.wait_for("line.statuses.length >= 2")


def test_it_shows_progress_answers_on_numpy_and_moves_to_wasm(line):
    *loading, first, second = line.page.evaluate("line.statuses")
    shares = [status["progress"] for status in loading]
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert first == {"state": "ready", "progress": 1, "engine": "numpy", "message": ""}
    assert second == first | {"engine": "wasm"}


@pytest.mark.parametrize(
    ("engine", "lanes", "length"),
    [("wasm", 1, 1700), ("wasm", 3, 40), ("numpy", 1, 40), ("numpy", 3, 40)],  # the long one wraps the cache around
)
def test_logits_agree_with_native_numpy(line, engine, lanes, length):
    assert line.choose(engine)["engine"] == engine
    assert_logits_match_native(line, lanes, length)


@pytest.mark.parametrize("engine", ["wasm", "numpy"])
def test_a_seed_gives_the_notes_that_it_gives_natively(line, engine):
    line.choose(engine)
    native = notes_of(Handler().events(CONTINUE))
    assert len(native) == 2
    assert notes_of(line.ask(**CONTINUE)) == native


@pytest.mark.parametrize("engine", ["wasm", "numpy"])
@pytest.mark.parametrize("model", RECURRENT)
def test_a_recurrent_model_gives_the_logits_and_notes_that_it_gives_natively(line, engine, model):
    line.choose(engine)
    assert_logits_match_native(line, 2, 12, model=model)
    request = with_options(CONTINUE, model=model, bars=1)
    assert notes_of(line.ask(**request)) == notes_of(Handler().events(request))


@pytest.mark.parametrize("engine", ["wasm", "numpy"])
def test_styles_add_up_and_no_strength_is_no_style(line, engine):
    line.choose(engine)
    assert_styles_add_up(line)


def test_a_style_brings_its_own_model(line):
    [style] = styles_json([Dose(random_style("theirs", "lstm"))])
    request = with_options(CONTINUE, style=style, bars=1)
    line.choose("wasm")
    events = line.ask(**request)
    assert events[0]["model"] == "lstm"
    assert notes_of(events) == notes_of(Handler().events(request))


def test_turning_the_dial_keeps_few_sessions_and_leaves_a_request_under_way_alone(line):
    line.choose("wasm")
    line.worker.evaluate(COUNT_SESSIONS)
    long = with_options(ENDLESS, style="bach:0.99")
    line.send(**long, id="long")
    for turn in range(7):
        line.ask(type="workout", lanes=1, length=1, options={"style": f"bach:0.0{turn + 1}"})
    line.wait_for("line.events.some(({id, event}) => id === 'long' && event === 'bar')")
    line.ask(type="cancel", id="long")
    made, still_open = line.worker.evaluate("[sessions.made, sessions.open.size]")
    assert made == 8
    assert still_open <= 5  # the four networks that core keeps, and the one in use
    bars = line.page.evaluate("line.events.filter(({id, event}) => id === 'long' && event === 'bar')")
    native = (event for event in Handler().events(long) if event["event"] == "bar")
    for bar, expected in zip(bars, native, strict=False):
        assert bar["tracks"] == json.loads(json.dumps(expected["tracks"]))


def test_a_jam_waits_in_order_for_its_styles_and_plays_as_natively(line):
    def played(beat):
        return {"type": "jam.play", "beat": beat, "heard": [[beat, [0x90, 60 + 2 * beat, 90]]]}

    requests = [
        {"type": "jam.start", "options": {"mode": "harmonize", "seed": 1, "style": "brahms"}, "beat": 0},
        played(0),
        {"type": "jam.steer", "options": {"style": ["schubert:0.5", MINE]}},
        *map(played, (1, 2)),
        {"type": "jam.save"},
    ]
    for request in requests[:-1]:
        line.send(**request)
    native = LiveSession(Handler())
    assert line.ask(**requests[-1])[0]["midi"] == list(map(native.answer, requests))[-1]["midi"]


@pytest.mark.parametrize("engine", ["wasm", "numpy"])
def test_others_are_answered_during_a_long_request_and_it_can_be_cancelled(line, engine):
    line.choose(engine)
    line.send(**ENDLESS, id=engine)
    line.wait_for(f"line.events.some(({{id, event}}) => id === '{engine}' && event === 'bar')")
    assert notes_of(line.ask(**CONTINUE)) == notes_of(Handler().events(CONTINUE))
    assert line.ask(type="cancel", id=engine)[-1]["event"] == "cancelled"
    line.ask(**CONTINUE)
    assert line.page.evaluate("(id) => line.events.findLast((event) => event.id === id).event", engine) == "cancelled"


@pytest.mark.parametrize(
    ("task", "options"),
    [("accompany", {"add": "bass"}), ("fill", {"range": "3-4"}), ("vary", {"amount": 0.5}), ("humanize", {})],
)
def test_every_task_makes_the_file_that_it_makes_natively(line, task, options):
    request = {"type": task, "midi": MELODY, "options": {"seed": 2**40, **options}}  # integers have 32 bits in wasm
    line.choose("wasm")
    assert line.ask(**request)[-2]["midi"] == list(Handler().events(request))[-2]["midi"]


@pytest.mark.parametrize("engine", ["wasm", "numpy"])
def test_live_requests_are_answered_as_natively_while_a_take_is_being_written(line, engine):
    requests = [
        {"type": "jam.start", "options": {"mode": "harmonize", "seed": 1}, "beat": 0},
        *({"type": "jam.play", "beat": beat, "heard": [[beat, [0x90, 60 + 2 * beat, 90]]]} for beat in range(3)),
        {"type": "jam.panic"},
        {"type": "jam.save"},
        {"type": "query.start", "options": {"seed": 1}},
        {"type": "query", "feed": [{"instrument": 0, "pitch": 60, "time": 0}], "limits": {"pitch": {"min": 62}}},
    ]
    line.choose(engine)
    line.send(**ENDLESS, id="take")
    answers = [line.ask(**request, id=0)[0] for request in requests]
    line.ask(type="cancel", id="take")
    native = LiveSession(Handler())
    for request, answer in zip(requests, answers, strict=True):
        assert answer == json.loads(json.dumps(native.answer(request))) | {"id": 0, "at": answer["at"]}
    assert sum(len(answer.get("play", ())) for answer in answers) > 3
    assert notes_of(line.ask(**CONTINUE)) == notes_of(Handler().events(CONTINUE))  # now in small pieces


def test_a_refusal_comes_back_as_an_error_event(line):
    [error] = line.ask(type="inspect", midi=base64.b64encode(b"not music").decode())
    assert (error["event"], error["field"]) == ("error", "midi")


def test_without_webgpu_the_choice_of_it_falls_back_and_says_so(line):
    status = line.choose("webgpu")
    assert status["engine"] == "wasm"
    assert "no WebGPU" in status["message"]
    assert line.ask(**CONTINUE)[-1]["event"] == "done"


def test_without_onnx_runtime_numpy_writes(page, site_url):
    page.context.route("**/wasm-wasm-*", lambda route: route.abort())
    line = WorkerLine(page, site_url)
    assert line.status["engine"] == "numpy"
    assert "NumPy" in line.status["message"]
    assert line.ask(**CONTINUE)[-1]["event"] == "done"


@pytest.mark.parametrize(
    ("answer", "cause"), [({"status": 503}, "HTTP 503"), ({"content_type": "text/html", "body": "Hello"}, "is missing")]
)
def test_a_failed_download_says_what_to_do_and_is_not_kept(page, site_url, answer, cause):
    page.context.route("**/libraries-pack-*", lambda route: route.fulfill(**answer))
    line = WorkerLine(page, site_url)
    while "models-small" not in (urls := " ".join(kept_urls(page))):
        page.wait_for_timeout(50)
    assert "libraries" not in urls
    assert line.status["state"] == "offline"  # still, though the other downloads went on
    assert cause in line.status["message"]
    assert "reload" in line.status["message"]


def test_a_slow_card_is_left_alone_until_chosen_and_then_agrees_with_native_numpy_on_every_model_and_style(gpu_line):
    assert measure_card(gpu_line) == {"state": "ready", "progress": 1, "engine": "wasm", "message": ""}
    assert gpu_line.choose("webgpu")["engine"] == "webgpu"
    gpu_line.worker.evaluate("wasm.runs = webgpu.runs = 0")
    assert_logits_match_native(gpu_line, 2, 4)
    assert gpu_line.worker.evaluate("[wasm.runs, webgpu.runs > 0, webgpu.cacheIsOn]") == [0, True, "gpu-buffer"]

    assert_styles_add_up(gpu_line)
    assert gpu_line.worker.evaluate("wasm.runs") == 0
    for model in RECURRENT:
        assert_logits_match_native(gpu_line, 2, 4, model=model)
    assert gpu_line.status == {"state": "ready", "progress": 1, "engine": "webgpu", "message": ""}


def test_a_fast_card_takes_over_and_its_loss_in_mid_request_costs_no_note(gpu_line):
    gpu_line.worker.evaluate(KEEP_DEVICE)
    gpu_line.worker.evaluate(SLOW_THE_PROCESSOR)
    assert measure_card(gpu_line)["engine"] == "webgpu"

    gpu_line.worker.evaluate(LOSE_THE_CARD_SOON)
    request = {"type": "generate", "options": {"parts": "melody,bass", "bars": 2, "seed": 1}}
    assert notes_of(gpu_line.ask(**request)) == notes_of(Handler().events(request))
    assert gpu_line.worker.evaluate("webgpu.runs") >= 3
    assert gpu_line.status["engine"] == "wasm"
    assert "WebGPU cannot be used" in gpu_line.status["message"]


def test_a_card_that_gives_wrong_results_is_not_used(gpu_line):
    gpu_line.worker.evaluate(ANSWER_WITH_ZEROS)
    status = gpu_line.choose("webgpu")
    assert status["engine"] == "wasm"
    assert "wrong results" in status["message"]

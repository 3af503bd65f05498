import base64
import json
import re
import socket as sockets
import subprocess
import sys
from contextlib import ExitStack

import pytest
from websockets import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

import descant
from descant.model.weights import shipped_models
from descant.protocol.handler import Handler, encode
from descant_bridge import limits
from served import ask, receive, send, serving, until
from support import EXAMPLES, ROOT, run_descant

MIDI = base64.b64encode((EXAMPLES / "melody.mid").read_bytes()).decode()
ENDLESS = {"type": "generate", "options": {"bars": 2000, "takes": 32}}
QUICK = {"type": "continue", "midi": MIDI, "options": {"bars": 2, "takes": 2, "seed": 1}}


def expected(**request):
    return [json.loads(encode(event)) for event in Handler().events(request)]


def test_it_streams_the_handlers_events(socket):
    assert ask(socket, id="a", **QUICK) == expected(id="a", **QUICK)


def test_describe_tells_a_bridge_from_a_browser(socket):
    assert ask(socket, type="describe")[-1].items() >= {"bridge": True, "version": 1, "daws": []}.items()


def test_cancel_ends_one_request_and_leaves_the_other(socket):
    send(socket, id=1, **ENDLESS)
    send(socket, id=2, **ENDLESS)
    until(socket, lambda event: event["event"] == "bar")
    assert ask(socket, type="cancel", id=1)[-1] == {"event": "cancelled", "id": 1}
    assert {receive(socket)["id"] for _ in range(3)} == {2}
    ask(socket, type="cancel", id=2)
    assert ask(socket, type="cancel", id=2) == [{"event": "cancelled", "id": 2}]


@pytest.mark.parametrize("text", ["{", "[1]", b"\xff", '{"id": {}}', '{"type": []}', '{"type": "ports.status"}'])
def test_a_bad_message_gets_an_error_and_the_connection_stays_open(socket, text):
    socket.send(text)
    assert receive(socket)["event"] == "error"
    assert ask(socket, type="describe")[-1]["event"] == "done"


def test_an_unknown_type_is_told_the_bridges_types_too(socket):
    [error] = ask(socket, type="daw.fetch")
    assert error["field"] == "type" and "daw.get" in error["message"] and "continue" in error["message"]


def test_a_message_past_the_limit_is_refused(socket):
    socket.send(" " * (limits.MESSAGE_BYTES + 1))
    assert f"{limits.MESSAGE_BYTES:,} bytes" in receive(socket)["message"]
    assert "larger than" in ask(socket, type="inspect", midi="A" * limits.MESSAGE_BYTES, id=7)[-1]["message"]
    assert ask(socket, type="describe")[-1]["event"] == "done"
    with pytest.raises(ConnectionClosedError):
        socket.send(" " * (2 * limits.MESSAGE_BYTES + 1))
        receive(socket)


def test_a_greedy_client_fills_its_own_queue_and_stalls_nobody(shared_bridge, socket):
    with connect(shared_bridge.url, max_queue=None) as greedy:
        for number in range(limits.OPEN_REQUESTS + 1):
            send(greedy, id=number, **ENDLESS)
        refusal = until(greedy, lambda event: event["event"] == "error")[-1]
        assert refusal["id"] == limits.OPEN_REQUESTS and "queue is full" in refusal["message"]
        assert ask(socket, **QUICK) == expected(**QUICK)


def test_large_requests_fill_the_queue_sooner(socket):
    for number in range(3):
        socket.send(json.dumps({"id": number, **ENDLESS}).ljust(limits.MESSAGE_BYTES))
    refusal = until(socket, lambda event: event["event"] == "error")[-1]
    assert refusal["id"] == 2 and f"{limits.OPEN_BYTES:,} bytes" in refusal["message"]


def test_a_flood_meets_the_rate_limit(socket):
    for _ in range(20):  # however slow this machine is, a round outruns the rate
        for _ in range(limits.MESSAGES_AT_ONCE):
            socket.send('{"type": "cancel?"}')
        if any(["rate limit" in receive(socket)["message"] for _ in range(limits.MESSAGES_AT_ONCE)]):  # noqa: C419
            return
    pytest.fail("no request was refused")


def test_a_client_that_reads_nothing_stalls_nobody(shared_bridge, socket):
    big = {"tracks": [{"notes": [[beat / 4, 1 / 3, 60, 90] for beat in range(20_000)]}], "beats": 5000}
    with connect(shared_bridge.url, max_queue=1, max_size=None, close_timeout=0) as deaf:
        for _ in range(20):  # more than the sockets' buffers hold
            send(deaf, type="inspect", clip=big)
        assert ask(socket, **QUICK) == expected(**QUICK)


def test_there_is_a_limit_to_clients():
    with serving() as served, ExitStack() as stack:
        for _ in range(limits.CLIENTS):
            ask(stack.enter_context(connect(served.url)), type="cancel")
        with pytest.raises(InvalidStatus, match="503"):
            stack.enter_context(connect(served.url))


def test_idle_exit_waits_for_the_last_client():
    with serving("--idle-exit", 3) as served:
        with connect(served.url) as client:
            with pytest.raises(subprocess.TimeoutExpired):
                served.process.wait(3.5)
            send(client, **ENDLESS)
        assert served.process.wait(60) == 0


def test_a_model_given_by_path_is_served_by_name(tmp_path):
    (tmp_path / "mine.npz").symlink_to(shipped_models()["small"])
    with serving("--model", tmp_path / "mine.npz") as served, connect(served.url) as client:
        assert "mine" in ask(client, type="describe")[-1]["models"]
        assert ask(client, type="generate", options={"bars": 1, "model": "mine"})[-1]["event"] == "done"


def test_a_busy_port_is_one_clear_line():
    with sockets.create_server(("127.0.0.1", 0)) as taken:
        result = run_descant("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1 and re.fullmatch(r"descant: port \d+ is in use.*--port.*\n", result.stderr)


@pytest.mark.parametrize(
    "arguments",
    [("--port", "99999"), ("--bpm", "fast"), ("--trigger", "cc999"), ("--allow-origin", "*"), ("--model", __file__)],
    ids=lambda arguments: arguments[0],
)
def test_a_bad_option_is_one_line_that_names_it(arguments):
    result = run_descant("serve", "--port", 0, *arguments)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and not result.stdout
    assert arguments[0][2:] in line.replace("_", "-") or arguments[1] in line


def test_the_client_in_the_docs_runs(shared_bridge, tmp_path):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/protocol.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert len(code.splitlines()) <= 10
    (tmp_path / "idea.mid").write_bytes(base64.b64decode(MIDI))
    code = code.replace("ws://127.0.0.1:7440/", shared_bridge.url)
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, timeout=120)
    bars = [descant.inspect(descant.load(tmp_path / name))["bars"] for name in ("idea.mid", "longer.mid")]
    assert bars[1] > bars[0]

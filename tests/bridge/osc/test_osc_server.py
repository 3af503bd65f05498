"""`descant serve --osc`, through real sockets."""

import socket
import subprocess

import pytest
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from descant_bridge.osc.packets import Message
from descant_bridge.osc.session import Session
from osc_client import Patch, fields_of, serving_osc
from support import EXAMPLES, need, run_descant


@pytest.fixture(scope="module")
def port():
    with serving_osc() as (_, patch):
        yield patch.port


@pytest.fixture
def patch(port):
    with Patch(port) as patch:
        patch.tell("reset")
        yield patch


@pytest.fixture
def listener():
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(120)
        yield udp


def bundle_of(*contents):
    builder = OscBundleBuilder(IMMEDIATELY)
    for content in contents:
        builder.add_content(content)
    return builder.build()


def test_an_answer_has_notochords_names_order_and_types(patch):
    patch.tell("feed", 1, 60, 0, 99)
    answer = patch.ask("feed_query", 1, 60, 0.2, 0, next_inst=1, min_vel=1, handle="first")
    assert list(answer) == ["inst", "pitch", "time", "vel", "end", "step", "handle"]
    assert list(map(type, answer.values())) == [int, int, float, float, float, int, str]
    assert (answer["inst"], answer["end"], answer["step"], answer["handle"]) == (1, 0, 3, "first")
    assert answer["vel"] >= 1


@pytest.mark.parametrize("pitches", [[61, 66], "%JSON:[61, 66]", 61, 66.0])
def test_sets_are_taken_as_each_kind_of_client_sends_them(patch, pitches):
    assert patch.ask("query", include_pitch=pitches, max_time=None)["pitch"] in (61, 66)


def test_an_answer_can_be_fed_back_as_it_came(patch):
    answer = patch.ask("query")
    patch.tell("feed", **answer)
    off = patch.ask("query", next_vel=0)
    assert (off["inst"], off["pitch"], off["vel"]) == (answer["inst"], answer["pitch"], 0)


def test_senders_share_the_performance_and_get_their_own_answers(patch):
    assert patch.ask("query_feed", handle=1)["step"] == 1
    with Patch(patch.port) as other:
        assert other.ask("query", handle=2)["step"] == 2
    assert patch.ask("query", handle=3)["handle"] == 3


def test_bundles_are_taken_in_order(patch):
    feed, query = build_msg("/notochord/feed", [1, 60, 0, 90]), build_msg("/notochord/query", [])
    patch.send(bundle_of(feed, bundle_of(query, bundle_of(), feed), query))
    assert [fields_of(patch.reply().params)["step"] for _ in range(2)] == [2, 3]


def test_tempo_reply_port_and_prompt_reach_the_session(listener):
    with serving_osc("--osc-bpm", 70, "--osc-reply-port", listener.getsockname()[1]) as (_, patch):
        twin = Session({"bpm": 70})
        queries = [Message("/notochord/query_feed", ["min_time", 0.01])] * 12
        prompt = Message("/notochord/prompt", [str(EXAMPLES / "duet.mid")])
        for message in [Message("/descant/options", ["seed", 3]), *queries, prompt, *queries]:
            patch.send_message(*message)
            if wanted := twin.answer(message):
                assert OscMessage(listener.recv(4096)).params == pytest.approx(wanted.arguments)


def test_junk_never_stops_it_or_floods_the_terminal(listener):
    bundle = b"#bundle\0" + bytes(8)
    junk = [
        b"",
        b"hello",
        b"/\xff\xfe\0",
        bytes(9000),
        b"/notochord/feed\0,iiii\0\0\0",
        bundle + (-4).to_bytes(4, signed=True),
        (bundle + bytes([0, 0, 1, 0])) * 400,
        b"/a\0\0," + b"?" * 4002 + b"\0",
        b"/a\0\0," + b"[" * 2001 + b"]" * 2001 + b"\0",
    ]
    with serving_osc(stderr=subprocess.PIPE) as (served, patch):
        for packet in junk * 10:
            listener.sendto(packet, ("127.0.0.1", patch.port))
            assert patch.ask("query")["step"] == 1
        with Patch(patch.port) as gone:
            gone.tell("query")
        patch.tell("query", include_inst="%JSON:" + "[" * 8000)
        refusal = patch.reply()
        assert (refusal.address, refusal.params) == (
            "/return/descant/error",
            ["/notochord/query: include_inst: is not valid JSON"],
        )
        served.process.terminate()
        lines = served.process.stderr.read().splitlines()
    assert lines[0] == "descant: OSC: a packet is not OSC"
    assert len(lines) < len(junk) * 10
    assert all(line.startswith("descant: OSC: ") and "internal" not in line for line in lines)


def test_a_port_in_use_is_refused_in_one_line(listener):
    result = run_descant("serve", "--port", 0, "--osc", "--osc-port", listener.getsockname()[1])
    assert result.returncode
    (line,) = result.stderr.splitlines()
    assert "in use" in line and "--osc-port" in line


def test_a_pure_data_patch_gets_an_answer(patch, tmp_path):
    query = "list 1 60 0 99 next_inst 34 next_pitch 40 min_vel 1"
    boxes = [
        "obj 0 0 loadbang", "obj 0 0 t b b", f"msg 0 0 connect 127.0.0.1 {patch.port}", f"msg 0 0 {query}",
        "obj 0 0 oscformat notochord feed_query", "obj 0 0 list prepend send", "obj 0 0 list trim",
        "obj 0 0 netsend -u -b", "obj 0 0 oscparse", "obj 0 0 t b a", "obj 0 0 print", r"msg 0 0 \; pd quit",
    ]  # fmt: skip
    wires = "0 0 1,1 1 2,1 0 3,2 0 7,3 0 4,4 0 5,5 0 6,6 0 7,7 1 8,8 0 9,9 1 10,9 0 11"  # box, outlet, box
    lines = [
        "#N canvas 0 0 400 300 12",
        *(f"#X {box}" for box in boxes),
        *(f"#X connect {wire} 0" for wire in wires.split(",")),
    ]
    (file := tmp_path / "ask.pd").write_text("".join(f"{line};\n" for line in lines))
    command = [need("pd"), "-nogui", "-noaudio", "-nomidi", "-noprefs", "-nrt", file]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=120).stderr
    assert "return notochord query inst 34 pitch 40 time" in printed

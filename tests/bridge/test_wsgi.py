import base64
import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

import descant
from descant_bridge import limits
from support import EXAMPLES

# Python's own server, under its check of the WSGI rules. As on a read-only disk, no file opens for writing.
SERVER = """
import os, sys
def read_only(event, arguments):
    if event == "os.mkdir" or event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        os._exit(1)
sys.addaudithook(read_only)
from wsgiref import simple_server, validate
from descant_bridge.wsgi import app
server = simple_server.make_server("127.0.0.1", 0, validate.validator(app))
print(server.server_port, flush=True)
server.serve_forever()
"""


@pytest.fixture(scope="module")
def post():
    def request(body, method="POST", **headers):
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            text = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, "/", text, {"Content-Type": "application/json; charset=utf-8", **headers})
            response = connection.getresponse()
            return response.status, json.load(response)

    with subprocess.Popen([sys.executable, "-B", "-c", SERVER], stdout=subprocess.PIPE) as server:
        port = int(server.stdout.readline())
        yield request
        server.terminate()


def test_the_midi_comes_inline(post):
    options = {"bars": 2, "seed": 4, "takes": 2}
    status, answer = post({"type": "generate", "id": 9, "options": options})
    assert (status, answer["event"], answer["id"], answer["seed"]) == (200, "done", 9, 4)
    files = [base64.b64decode(take["midi"]) for take in answer["takes"]]
    assert files == [clip.to_bytes() for clip in descant.generate(**options)]


def test_it_reads_a_clip_too(post):
    status, answer = post({"type": "inspect", "midi": base64.b64encode((EXAMPLES / "duet.mid").read_bytes()).decode()})
    assert (status, len(answer["clip"]["tracks"])) == (200, 2)


def test_refusals_are_error_events_with_a_fitting_status(post):
    refusals = [
        (400, "options.bars", post({"type": "generate", "options": {"bars": -1}})),
        (400, "not JSON", post("{")),
        (405, "POST", post(None, "GET")),
        (413, "limit", post(None, **{"Content-Length": str(limits.MESSAGE_BYTES + 1)})),
        (415, "application/json", post(None, **{"Content-Type": "text/plain"})),
    ]
    for wanted, words, (status, answer) in refusals:
        assert (status, answer["event"]) == (wanted, "error") and words in answer["message"]

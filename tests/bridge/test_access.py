"""Who gets in. Every connection goes to a server of the test's own, on loopback; only the headers claim otherwise."""

import os
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets import Headers, Request

from descant_bridge.access import Access
from descant_site import PAGE
from served import serving

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
TOKEN = "correct-horse-battery"


def get(served, path="/", **headers):
    port = urlsplit(served.url).port
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path, headers={name: value.format(port=port) for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, response.headers, response.read()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 101),
        ({"Origin": "http://127.0.0.1:{port}"}, 101),
        ({"Origin": "http://localhost:{port}"}, 101),
        ({"Origin": "http://localhost:{port}", "Host": "localhost:{port}"}, 101),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "http://127.0.0.1:{port}.example.org"}, 403),
        ({"Host": "example.org:{port}"}, 403),
        ({"Host": "localhost.example.org:{port}", "Origin": "http://localhost.example.org:{port}"}, 403),
    ],
)
def test_by_default_only_local_programs_and_its_own_page_connect(shared_bridge, headers, status):
    assert get(shared_bridge, **UPGRADE, **headers)[0] == status


def test_another_origin_needs_the_option_and_the_token():
    with serving(
        "--allow-origin", "HTTPS://Example.org:443/descant/", env=os.environ | {"DESCANT_TOKEN": TOKEN}
    ) as served:
        assert served.url.endswith(f"/?token={TOKEN}")
        allowed = UPGRADE | {"Origin": "https://example.org"}
        assert get(served, f"/?token={TOKEN}", **allowed)[0] == 101
        assert get(served, Authorization=f"Bearer {TOKEN}", **allowed)[0] == 101
        assert [get(served, path, **allowed)[0] for path in ("/", "/?token=", "/?token=wr%C3%B6ng")] == [403] * 3
        assert get(served, f"/?token={TOKEN}", Origin="https://example.com", **UPGRADE)[0] == 403
        assert get(served, **UPGRADE)[0] == 101


@pytest.mark.parametrize("host", ["studio.example:7440", "127.0.0.1:7440"])
def test_another_computer_needs_the_option_and_the_token_whatever_host_it_claims(host):
    def refusal(access, path, socket=True):
        return access.refusal(Request(path, Headers(Host=host, Origin=f"http://{host}")), "192.0.2.7", socket)

    assert "--host" in refusal(Access(TOKEN), f"/?token={TOKEN}")
    assert "token" in refusal(Access(TOKEN, remote=True), "/")
    assert not refusal(Access(TOKEN, remote=True), f"/?token={TOKEN}")
    assert not refusal(Access(TOKEN, remote=True), "/main.js", socket=False)


def test_it_serves_the_page_and_nothing_else(shared_bridge):
    status, headers, body = get(shared_bridge, "/?anything")
    assert (status, headers.get_content_type(), body) == (200, "text/html", (PAGE / "index.html").read_bytes())
    assert "javascript" in get(shared_bridge, "/main.js")[1].get_content_type()
    assert [get(shared_bridge, path)[0] for path in ("/../__init__.py", "/%2e%2e/__init__.py", "/%00")] == [404] * 3
    assert get(shared_bridge, Host="example.org")[0] == 403

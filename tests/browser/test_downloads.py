"""Fetching the site's packages, from registries that the tests run."""

import hashlib
import io
import json
import os
import threading
import zipfile
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from descant import DescantError
from descant_site.downloads import ONNX_RUNTIME, PYODIDE, Package, obtain
from support import ROOT

TARBALL = b"a package"
FROM_NPM = Package("thing", "1.0", "npm", "MIT", hashlib.sha256(TARBALL).hexdigest())


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Every setting points at it, in a scratch home."""
    files, asked = {"/npm/thing/-/thing-1.0.tgz": TARBALL}, []

    class Answers(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Authorization"]))
            self.send_response(200 if self.path in files else 404)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

        def log_message(self, *_):
            pass

    for name in list(os.environ):
        if name.lower().startswith(("npm_config_", "pip_", "uv_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), Answers) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        host = f"127.0.0.1:{server.server_port}"
        for name, value in {
            "HOME": tmp_path,
            "XDG_CACHE_HOME": tmp_path / "cache",
            "PIP_CONFIG_FILE": os.devnull,
        }.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.chdir(tmp_path)
        (npmrc := tmp_path / ".npmrc").write_text(f'; mine\nregistry = "http://{host}/npm/" # a mirror\n')
        yield SimpleNamespace(host=host, files=files, asked=asked, npmrc=npmrc, cache=tmp_path / "cache")
        server.shutdown()


def test_a_package_is_fetched_once_and_again_if_its_copy_is_damaged(registry):
    said = []
    assert [obtain(FROM_NPM, said.append) for _ in range(2)] == [TARBALL] * 2
    assert len(registry.asked) == 1
    assert said == ["fetching thing 1.0 from npm"]
    next(registry.cache.rglob("thing-*")).write_bytes(b"a pack")
    assert obtain(FROM_NPM, print) == TARBALL


def test_a_package_with_another_checksum_is_refused_and_not_kept(registry):
    registry.files["/npm/thing/-/thing-1.0.tgz"] = b"something else"
    with pytest.raises(DescantError, match=r"thing 1\.0 from npm does not have the checksum"):
        obtain(FROM_NPM, print)
    assert not list(registry.cache.rglob("thing-*"))


def test_the_environment_beats_npmrc_and_a_failure_names_the_host(registry, monkeypatch):
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://{registry.host}/other")
    with pytest.raises(DescantError, match=r"cannot fetch thing 1\.0 from npm: 127\.0\.0\.1:\d+: Not Found"):
        obtain(FROM_NPM, print)
    assert registry.asked == [("/other/thing/-/thing-1.0.tgz", None)]


@pytest.mark.parametrize(("path", "header"), [("npm", "Bearer sesame"), ("np", None), ("other", None)])
def test_a_token_goes_only_to_its_own_registry(registry, monkeypatch, path, header):
    monkeypatch.setenv("TOKEN", "sesame")
    registry.npmrc.write_text(registry.npmrc.read_text() + f"//{registry.host}/{path}/:_authToken=${{TOKEN}}\n")
    obtain(FROM_NPM, print)
    assert registry.asked[0][1] == header


def test_a_login_in_the_address_is_used_and_never_shown(registry):
    registry.npmrc.write_text(f"registry=http://me:open%20sesame@{registry.host}/other")
    with pytest.raises(DescantError, match="Not Found") as refusal:
        obtain(FROM_NPM, print)
    assert "sesame" not in str(refusal.value)
    assert registry.asked[0][1] == f"Basic {b64encode(b'me:open sesame').decode()}"


@pytest.mark.parametrize("setting", ["PIP_INDEX_URL", "UV_DEFAULT_INDEX"])
def test_a_wheel_comes_from_the_users_index(registry, monkeypatch, setting):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as wheel:
        wheel.writestr("thing-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: thing\nVersion: 1.0\n")
        wheel.writestr("thing-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    registry.files["/simple/thing/"] = b'<!DOCTYPE html><a href="thing-1.0-py3-none-any.whl">thing</a>'
    registry.files["/simple/thing/thing-1.0-py3-none-any.whl"] = data = buffer.getvalue()
    monkeypatch.setenv(setting, f"http://{registry.host}/simple")
    package = Package("thing", "1.0", "PyPI", "MIT", hashlib.sha256(data).hexdigest())
    assert obtain(package, print) == data
    with pytest.raises(DescantError, match=r"cannot fetch thing 2\.0 from PyPI: .*pip's settings"):
        obtain(package._replace(version="2.0"), print)


def test_the_page_is_type_checked_against_the_pinned_versions():
    versions = json.loads((ROOT / "browser/package.json").read_text())["devDependencies"]
    assert (versions["pyodide"], versions["onnxruntime-common"]) == (PYODIDE.version, ONNX_RUNTIME.version)

"""An installed Descant does its main job away from the checkout."""

import shutil
import subprocess
import sys

import pytest

from other_readers import symusic_notes
from support import EXAMPLES, ROOT, need

FRAMEWORKS = {"torch", "tensorflow", "tensorflow-cpu", "keras", "jax", "onnx", "onnxruntime"}


def run(*command, folder):
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(need("uv"), "build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT, folder=folder)
    return next(folder.glob("descant-*-py3-none-any.whl"))


def repository(_):
    need("git")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
def test_an_install_continues_a_clip(source, tmp_path):
    uv, python = need("uv"), tmp_path / "env/bin/python"
    run(uv, "venv", "--python", sys.executable, "env", folder=tmp_path)
    run(uv, "pip", "install", "--python", python, source(tmp_path), folder=tmp_path)
    installed = run(uv, "pip", "freeze", "--python", python, folder=tmp_path)
    assert not FRAMEWORKS & {line.partition("==")[0] for line in installed.splitlines()}
    home = run(python, "-c", "from descant.model.weights import SHIPPED; print(SHIPPED)", folder=tmp_path)
    assert home.startswith(str(tmp_path))
    files = (file for package in tmp_path.glob("env/lib/*/site-packages/*") for file in package.rglob("*"))
    assert sum(file.stat().st_size for file in files if "site-packages/numpy" not in str(file)) < 60e6

    shutil.copy(EXAMPLES / "melody.mid", tmp_path)
    run(tmp_path / "env/bin/descant", "continue", "melody.mid", "-o", "out.mid", folder=tmp_path)
    assert symusic_notes((tmp_path / "out.mid").read_bytes()) > symusic_notes((EXAMPLES / "melody.mid").read_bytes())

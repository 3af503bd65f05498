"""Each page's commands, run in order in a folder that holds the files that they name."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from descant_cli.main import build_parser
from support import DESCANT, EXAMPLES, ROOT
from tiny_model import random_style, tiny_checkpoint, tiny_shard
from tunes import tune, write_tunes

# These need a DAW, MIDI ports or a download. Other tests run them; here their arguments are checked.
ELSEWHERE = {"--daw", "jam", "--prompt", "site"}
# Added to a command, so that it is quick and disturbs nothing.
ADDED = {
    "serve": ["--port", "0"],
    "--osc": ["--osc-port", "0"],
    "arena": ["--port", "0", "--no-browser"],
    "train": ["--steps", "2", "--checks", "1", "--length", "256", "--rows", "1"],
    "learn": ["--steps", "1"],
    "tune": ["--rounds", "1"],
}


def commands(page):
    blocks = re.findall(r"```\w*\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    lines = re.findall(r"^(?:\$ |uv run )?descant (.*)", "".join(blocks).replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if commands(page)]


@pytest.fixture
def desk(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    shutil.copy(EXAMPLES / "duet.mid", tmp_path / "idea.mid")
    for folder in ("my-midi", "my-songs", "chorales", "corpus"):
        write_tunes(tmp_path / folder, {f"{name}.mid": tune(seed) for seed, name in enumerate(["ant", "bee", "cat"])})
    random_style("me").save(tmp_path / "me.npz")
    tiny_checkpoint(tmp_path / "checkpoint.npz")
    tiny_shard(tmp_path / "valid.xz")
    return tmp_path


@pytest.mark.timeout(900)
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_run(page, desk):
    if ["train", "my-midi", "-o", "me.npz"] in commands(page):
        (desk / "me.npz").unlink()
    quick = {"XLA_FLAGS": "--xla_backend_optimization_level=0", "DESCANT_DATA": str(desk / "data")}
    for words in commands(page):
        build_parser(words[:1]).parse_args(words)
        if ELSEWHERE & set(words):
            continue
        typed = [re.sub(r"~/|\.\./shared/model/", "", word) for word in words]
        typed += [more for word in words for more in ADDED.get(word, ())]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([DESCANT, *typed], cwd=desk, env=os.environ | quick, **pipes) as process:
            if words[0] in ("serve", "arena") and "http://127.0.0.1:" in process.stdout.readline():
                process.terminate()
            errors = process.communicate()[1]
        assert process.returncode == 0, (words, errors)
        # TensorFlow has remarks of its own about the processor.
        assert not re.search(r"^(descant:|Traceback)|\w+Warning:", errors, re.MULTILINE), (words, errors)

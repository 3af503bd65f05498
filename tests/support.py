"""What tests in every folder share."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"  # third-party music and the reference model, which are not part of the project
DESCANT = str(Path(sysconfig.get_path("scripts"), "descant"))

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the test music and reference model in ../shared")


def missing(what):
    """Skip, except in CI, which installs everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need(program):
    """The path of a program that the test cannot do without."""
    return shutil.which(program) or missing(program)


def run_descant(*arguments, **keywords):
    return subprocess.run([DESCANT, *map(str, arguments)], capture_output=True, text=True, timeout=120, **keywords)

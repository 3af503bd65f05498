"""Drives other people's models, each in whichever Python has it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import median

NO_NOTOCHORD = "not run: set NOTOCHORD_PYTHON to a Python that has it"
_SETTLE_SECONDS = 0.2  # PyTorch's threads spin for a while after their work


def beside_notochord(ours: Callable[[int], float], rounds: int = 7) -> tuple[float, float] | None:
    """Notochord's seconds to query and feed an event, and what `ours` measures: medians of rounds taken in turn.

    `ours` is told the round. None if Notochord is not installed.
    """
    python = os.environ.get("NOTOCHORD_PYTHON") or (find_spec("notochord") and sys.executable)
    if not python:
        return None
    command = [python, str(Path(__file__).with_name("rival_notochord.py"))]
    theirs, measured = [], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rival:
        for number in range(rounds):
            print(file=rival.stdin, flush=True)
            theirs.append(float(rival.stdout.readline()))
            time.sleep(_SETTLE_SECONDS)
            measured.append(ours(number))
    return median(theirs), median(measured)

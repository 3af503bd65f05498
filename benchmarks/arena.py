"""The arena: how long a listener waits."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from websockets.sync.client import connect

import descant
from benchmarks.harness import EXAMPLES, ROOT, Row, ms, side_by_side, timed

sys.path.append(str(ROOT / "tests"))  # for the real server that the tests use

from arena_rig import arena
from served import ask

LISTENING_SECONDS = 2


def rows() -> Iterator[Row]:
    duet = descant.load(EXAMPLES / "duet.mid")
    (writing,) = side_by_side(lambda: [descant.extend(duet, seed=seed) for seed in (1, 2)], rounds=5)
    offers, waits, votes = [], [], []
    with TemporaryDirectory() as data, arena(Path(data)) as served, connect(served.url) as socket:
        for _ in range(7):
            time.sleep(LISTENING_SECONDS)
            waits.append(timed(lambda: offers.extend(ask(socket, type="arena.match"))))
            votes.append(timed(lambda: ask(socket, type="arena.vote", match=offers[-1]["match"], choice="tie")))
    wait = median(waits)
    yield Row(
        "The next match", f"{ms(wait)}, {wait / writing:.2f}× the writing of two answers", "under 0.1 s", wait < 0.1
    )
    yield Row("A vote, stored and answered with the ratings", ms(median(votes)))

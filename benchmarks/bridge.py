"""The bridge: how soon it answers, how steadily it plays, and how it bears load."""

import base64
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from websockets.sync.client import ClientConnection, connect

import descant
from benchmarks.harness import EXAMPLES, ROOT, Row, ms, side_by_side

sys.path.append(str(ROOT / "tests"))  # for the real servers and ports that the tests use

from benchmarks import bridge_load, bridge_ports
from served import ask, send, serving, until

MELODY = (EXAMPLES / "melody.mid").read_bytes()
CONTINUE = {"type": "continue", "midi": base64.b64encode(MELODY).decode()}
SEEDS = range(5)


def rows() -> Iterator[Row]:
    with serving() as served, connect(served.url) as socket:
        yield _first_bar(socket, "First bar of a new melody", {"type": "generate"}, parts="melody")
        yield _first_bar(socket, "First bar that continues an 8-bar melody", CONTINUE)
        yield _whole(
            "Continue a melody by 8 bars, file in and out",
            lambda seed: ask(socket, **CONTINUE, options={"seed": seed}),
            lambda seed: descant.extend(descant.from_bytes(MELODY), seed=seed).to_bytes(),
        )
        yield _whole(
            "Generate 8 bars of four parts",
            lambda seed: ask(socket, type="generate", options={"seed": seed}),
            lambda seed: descant.generate(seed=seed),
        )
    yield from bridge_ports.rows()
    yield from bridge_load.rows()


def _first_bar(socket: ClientConnection, work: str, request: dict[str, str], **options: object) -> Row:
    def wait(seed: int) -> float:
        start = time.perf_counter()
        send(socket, **request, options={"seed": seed, **options})
        until(socket, lambda event: event["event"] == "bar")
        seconds = time.perf_counter() - start
        until(socket, lambda event: event["event"] == "done")
        return seconds

    seconds = median(map(wait, range(31)))
    return Row(f"{work}, over the websocket", ms(seconds), "30 ms", seconds <= 0.03)


def _whole(work: str, *calls: Callable[[int], object]) -> Row:
    turns = [partial(call, seed) for seed in SEEDS for call in calls]
    times = side_by_side(*turns, rounds=5)
    served, library = (sum(times[first::2]) / len(SEEDS) for first in (0, 1))
    measured = f"{ms(served)} against the library's {ms(library)}: {served / library:.2f}×"
    return Row(f"{work}, over the websocket", measured, "1.15×", served / library <= 1.15)

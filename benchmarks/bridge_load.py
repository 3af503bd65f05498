"""Many clients at once, with junk and dropped connections among their requests."""

import asyncio
import base64
import json
import random
import time
from collections import Counter
from collections.abc import Iterator

import psutil
from websockets.asyncio.client import connect

import descant
from benchmarks.harness import Row
from descant.protocol.handler import Handler, encode
from served import serving

CLIENTS, REQUESTS, ROUNDS = 20, 2000, 4
DUET = base64.b64encode(descant.generate(parts="melody,bass", bars=2, seed=0).to_bytes()).decode()
TASKS = {
    "continue": {"bars": 1},
    "generate": {"bars": 1, "parts": "melody,bass", "takes": 2},
    "accompany": {"add": "melody"},
    "fill": {"range": "2"},
    "vary": {"range": "1-2"},
    "humanize": {"range": "1"},
}
GOOD = [
    *({"type": task, "midi": DUET, "options": {"seed": seed, **TASKS[task]}} for task in TASKS for seed in range(3)),
    *({"type": task, "midi": DUET} for task in ("inspect", "convert", "score")),
]
JUNK = [
    "{",
    "[]",
    b"\xff\x00",
    '{"type": "sing"}',
    '{"type": "fill", "midi": "?"}',
    '{"type": "daw.get"}',
    "9" * 99_999,
]


def rows() -> Iterator[Row]:
    answers = {json.dumps(request): list(map(encode, Handler().events(request))) for request in GOOD}
    tally, megabytes, start = Counter[str](), [], time.perf_counter()

    async def crowd(url: str, first_seed: int) -> None:
        await asyncio.gather(*(_client(url, random.Random(first_seed + n), answers, tally) for n in range(CLIENTS)))

    with serving() as served:
        for turn in range(ROUNDS):
            asyncio.run(crowd(served.url, turn * CLIENTS))
            time.sleep(0.2)  # for it to see the last clients out
            megabytes.append(psutil.Process(served.process.pid).memory_info().rss / 1e6)
    work = f"{CLIENTS} clients, {REQUESTS:,} requests ({tally['junk']} junk, {tally['dropped']} dropped)"
    measured = (
        f"{tally['right']:,} answered as by the handler, {tally['wrong']} not, in {time.perf_counter() - start:.0f} s"
    )
    yield Row(work, measured, "none wrong", not tally["wrong"])
    measured = ", ".join(f"{size:.0f}" for size in megabytes) + " MB"
    yield Row(
        "The server's memory after each quarter of them", measured, "within 10%", megabytes[-1] <= 1.1 * megabytes[0]
    )


async def _client(url: str, rng: random.Random, answers: dict[str, list[str]], tally: Counter[str]) -> None:
    socket = await connect(url, max_size=None)
    for _ in range(REQUESTS // ROUNDS // CLIENTS):
        request = rng.choice(list(answers))
        if (luck := rng.random()) < 0.15:
            await socket.send(rng.choice(JUNK))
            tally["junk" if json.loads(await socket.recv())["event"] == "error" else "wrong"] += 1
        elif luck < 0.2:
            await socket.send(request)
            await socket.recv()
            socket.transport.abort()
            socket = await connect(url, max_size=None)
            tally["dropped"] += 1
        else:
            await socket.send(request)
            events = [await socket.recv()]
            while json.loads(events[-1])["event"] not in ("done", "error"):
                events.append(await socket.recv())
            tally["right" if events == answers[request] else "wrong"] += 1
    await socket.close()

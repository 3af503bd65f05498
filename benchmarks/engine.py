"""What one note costs, against the arithmetic beneath it and against other ways of getting it."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import starmap
from statistics import median

import numpy as np
import psutil

import descant
from benchmarks.harness import SHARED, Row, ms, timed
from benchmarks.rivals import NO_NOTOCHORD, beside_notochord
from descant.model.cache import Cache
from descant.model.engine import Engine
from descant.model.network import Network, load_network
from descant.model.stream import Step, encode
from descant.model.weights import HEAD_SIZE, KV_HEADS, WINDOW, aligned
from descant.options import parse_options
from descant.writing.compose import Composition
from descant.writing.pose import pose

ROUNDS = 15


def rows() -> Iterator[Row]:
    yield from _late_notes()  # first, so that memory freed by other work hides no growth
    network, band = load_network("small"), descant.generate(bars=64, seed=5)
    steps = _steps(band)
    assert len(steps) > WINDOW + 500, "the prompt must fill the cache"

    others = [(_bare_products(network), 100), (partial(_recompute, Engine(network), steps[:100]), 5)]
    others += [(port, 5) for port in _plain_port(steps[:100])]
    rounds = [(_drawn(band, seed), _given(network, steps), *starmap(_each, others)) for seed in range(ROUNDS)]
    note, given, products, window, *port = map(median, zip(*rounds, strict=True))
    yield Row(
        "one note, full cache, sampling included",
        f"{ms(note)}, {note / products:.2f}x the bare products ({ms(products)})",
        "at most 1.3x",
        note / products <= 1.3,
    )
    for plain in port:
        measured = f"{plain / note:.1f}x faster ({ms(plain)})"
        yield Row("against recomputing 100 notes in a plain NumPy port", measured, "6x", plain >= 6 * note)
    yield Row("against recomputing them in our own engine", f"{window / note:.1f}x faster ({ms(window)})")
    yield _against_notochord(band)
    yield Row("a given note, full cache", f"{given / note:.3f} of a drawn one ({ms(given)})", "0.1", given <= note / 10)


def _steps(clip: descant.Clip) -> list[Step]:
    """The whole clip, as a part added to it would be shown it."""
    job = Composition("accompany", clip, parse_options("accompany", {"add": "pad"})).job
    return encode(pose(job, np.random.default_rng(0))[0].bars).steps


def _each(call: Callable[[], object], times: int) -> float:
    return timed(lambda: [call() for _ in range(times)]) / times


def _drawn(clip: descant.Clip, seed: int) -> float:
    """Seconds a note, from the end of the first new bar to the finished clip."""
    stamps: list[float] = []
    take = descant.extend(clip, bars=9, seed=seed, progress=lambda _: stamps.append(time.perf_counter()))
    second_bar = take.written[0] + 3.95
    return (stamps[-1] - stamps[0]) / sum(note.onset > second_bar for track in take.tracks for note in track.new)


def _bare_products(network: Network) -> Callable[[], object]:
    """Every product of one step, over the same weights and as large a cache, into ready buffers, and nothing else."""
    calls = []

    def multiply(left: np.ndarray, right: np.ndarray) -> None:
        left += 0.01
        product = left.dot if right.ndim == 2 else partial(np.matmul, left)
        calls.append(partial(product, right, aligned(*(left @ right).shape)))

    group = network.width // HEAD_SIZE // KV_HEADS
    for layer in network.layers:
        for matrix in layer:
            multiply(aligned(len(matrix.values)), matrix.values)
        for shape in ((HEAD_SIZE, WINDOW), (WINDOW, HEAD_SIZE)):
            (cached := aligned(KV_HEADS, 1, *shape)).fill(0.01)
            multiply(aligned(KV_HEADS, group, 1, shape[0]), cached)
    for matrix in (*network.mix, *network.logits):
        multiply(aligned(network.width), matrix.values)
    return lambda: [call() for call in calls]


def _recompute(engine: Engine, steps: list[Step]) -> None:
    """With our own tuned engine, its buffers kept, and no sampling: all in the rival's favour."""
    engine.cache = Cache(1)
    engine.run(steps, [0] * len(steps), [len(steps) - 1])


def _plain_port(steps: list[Step]) -> Iterator[Callable[[], object]]:
    """The model's reference definition, if it is at hand."""
    if (folder := SHARED / "model" / "reference").is_dir():
        sys.path.append(str(folder))
        forward = import_module("forward")
        weights = forward.load(folder.parent / "small.npz")
        yield partial(forward.states, weights, np.array(steps))


def _given(network: Network, steps: list[Step]) -> float:
    engine, later = Engine(network), steps[WINDOW : WINDOW + 384]
    engine.run(steps[:WINDOW], [0] * WINDOW, ())
    return timed(lambda: engine.run(later, [0] * len(later), ())) / len(later)


def _against_notochord(band: descant.Clip) -> Row:
    if not (both := beside_notochord(partial(_drawn, band))):
        return Row("against Notochord", NO_NOTOCHORD, "12x")
    theirs, ours = 2 * both[0], both[1]  # two events make a note
    return Row("against Notochord", f"{theirs / ours:.1f}x faster a note ({ms(theirs)})", "12x", theirs >= 12 * ours)


def _late_notes() -> Iterator[Row]:
    """Two runs of one piece, one near bar 100 and one near bar 1,000, take turns to write a bar."""
    options = parse_options("generate", {"bars": 1040, "seed": 2, "parts": "chords,drums", "density": 8})

    def paused_at(bar: int) -> tuple[Iterator, Engine]:
        engines: list[Engine] = []
        run = Composition("generate", None, options).run(lambda *given: engines.append(Engine(*given)) or engines[0])
        for _ in range(bar):
            next(run)
        return run, engines[0]

    def a_step(run: Iterator, engine: Engine) -> float:
        before = engine.cache.counts[0]
        return timed(lambda: next(run)) / (engine.cache.counts[0] - before)

    late_run, process = paused_at(100), psutil.Process()
    before = process.memory_info().rss
    for _ in range(885):
        next(late_run[0])
    after = process.memory_info().rss
    measured = f"{after / before:.2f}x bar 100 ({before / 1e6:.0f} MB resident), the notes so far included"
    yield Row("a note in bar 1,000: memory", measured, "at most 1.1x", after <= 1.1 * before)

    runs = paused_at(85), late_run
    early, late = map(median, zip(*([a_step(*run) for run in runs] for _ in range(30)), strict=True))
    yield Row("a note in bar 1,000: time", f"{late / early:.2f}x bar 100", "at most 1.1x", late <= 1.1 * early)

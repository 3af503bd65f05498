"""The one decoding loop. It hands out steps and is handed states, so any engine can drive it, at its own pace."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import NamedTuple

from descant.arrays import Floats
from descant.model.cache import Cache
from descant.model.head import Head
from descant.model.matrix import FEW_ROWS
from descant.model.network import Network
from descant.model.stream import Step, Stream
from descant.writing.plan import Plan, Written
from descant.writing.sampler import Sampler
from descant.writing.take import NOTHING, STATE, Take


class Feed(NamedTuple):
    """The arguments of an engine's `run`. The loop wants its result sent back."""

    steps: Sequence[Step]
    lanes: Sequence[int]
    wanted: Sequence[int]


class Finished(NamedTuple):
    """A bar that a take has written."""

    lane: int
    notes: Sequence[Written]


def lanes_for(plan: Plan) -> int:
    """How many takes are best decoded together. Each step attends over all lanes, which shown steps do not repay."""
    shown = sum(len(bar.given) for bar in plan.bars[plan.first + plan.lookahead + 1 :])
    shown += sum(not draft.redrawn for cell in plan.strikes.values() for strike in cell for draft in strike.drafts)
    return FEW_ROWS if shown <= 16 * (plan.last - plan.first) * len(plan.voices) or shown < 400 else 1


def decode(
    plan: Plan, network: Network, cache: Cache, samplers: Sequence[Sampler]
) -> Generator[Feed | Finished, Floats | None, None]:
    """Write a take for each sampler. `cache` belongs to the engine that will run the steps."""
    prefix, openings = _play_opening(plan)
    takes = [Take(plan, replace(prefix, steps=[]), sampler) for sampler in samplers]
    for take in takes:
        take.openings.extend(openings)
        take.steps_run = len(prefix.steps)
    if prefix.steps:
        yield Feed(prefix.steps, [0] * len(prefix.steps), ())
    if len(takes) > 1:
        cache.fork()

    writers = [take.write() for take in takes]
    asks = [next(writer) for writer in writers]
    reported = [0] * len(takes)
    heads: dict[int, Head] = {}
    active = list(range(len(takes)))
    while True:
        for lane in active:
            bars = takes[lane].bars
            while reported[lane] < len(bars):
                yield Finished(lane, bars[reported[lane]])
                reported[lane] += 1
        if NOTHING in asks and not (active := [lane for lane in active if asks[lane] != NOTHING]):
            return

        steps, lanes, wanted = list[Step](), list[int](), list[int]()
        for lane in active:
            take = takes[lane]
            pending = take.stream.steps
            steps += pending
            lanes += [lane] * len(pending)
            wanted.append(len(steps) - 1)
            take.steps_run += len(pending)
            pending.clear()
            cache.forget(lane, take.openings[0])
        head = heads.get(len(active)) or heads.setdefault(len(active), Head(network, len(active)))
        head.states[:] = yield Feed(steps, lanes, wanted)

        # Every take goes through the head's fields in the same order, so each field is one product for all.
        for row, lane in enumerate(active):
            asks[lane] = writers[lane].send((head, row))
        for field in range(STATE):
            if field in asks:
                for lane, logits in zip(active, head.logits(field), strict=True):
                    if asks[lane] == field:
                        asks[lane] = writers[lane].send(logits)


def _play_opening(plan: Plan) -> tuple[Stream, list[int]]:
    """The stream up to the first written bar, which all takes share, and how many steps came before each bar."""
    stream, openings = Stream(plan.bars, plan.lookahead), []
    for index, bar in enumerate(plan.bars[: plan.first]):
        openings.append(len(stream.steps))
        stream.open_bar(index, (note.slot for note in bar.notes))
        for note in bar.notes:
            stream.stand(bar, note.tick, note.slot)
            stream.play(bar, note)
    return stream, openings

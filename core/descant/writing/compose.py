"""Runs a task from start to finish, on any engine."""

from collections.abc import Awaitable, Callable, Generator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descant.arrays import Floats
from descant.model.engine import AnyEngine, Engine, EngineMaker
from descant.model.fields import SLOTS
from descant.model.kinds import MELODY_RNN
from descant.model.network import Network, load_network
from descant.moods import MOODS
from descant.music.clip import Clip
from descant.music.editing import only_new
from descant.options import Options
from descant.writing.decode import Finished, decode, lanes_for
from descant.writing.delivery import Delivery, NewBar
from descant.writing.job import Job
from descant.writing.melody import check_melody, decode_melody, melody_options
from descant.writing.place import Placement
from descant.writing.plan import Plan
from descant.writing.pose import pose
from descant.writing.sampler import Sampler, Sampling, temperature_for
from descant.writing.tasks import job_for

Progress = Callable[[float], object]  # is told the share of the work that is done
_PASS = 12  # parts written together when there are more than the model has slots for


class Advance(NamedTuple):
    share: float  # of all the work
    take: int  # from 0
    bars: Sequence[NewBar]  # those that this take has just made final, if it is streamed


class Composition:
    """One request. After `run` is exhausted, `takes` holds a clip for each take."""

    def __init__(self, task: str, clip: Clip | None, options: Options) -> None:
        self._network = load_network(options.model, options.style)
        self._network.require(task)
        self._sings = self._network.weights.kind == MELODY_RNN
        options = melody_options(options) if self._sings else options
        self._planning, *streams = np.random.default_rng(options.seed).spawn(1 + options.takes)
        self._samplers = [Sampler(sampling_for(options, self._network), stream) for stream in streams]
        if clip and clip.written:
            clip = replace(clip, tracks=[replace(track, new=frozenset()) for track in clip.tracks], written=None)
        self.job = job_for(task, clip, options, self._planning)
        self.takes = [self.job.clip] * options.takes
        self._passes = _passes(self.job)
        self._share = 0.0

    def run(
        self, make_engine: EngineMaker = Engine, streamed: bool = False
    ) -> Generator[Advance | Awaitable[Floats], Floats | None, None]:
        """An asynchronous engine's results are handed out to be awaited, and must be sent back."""
        job, everyone = self.job, range(len(self.takes))
        yield from self._write(replace(job, tracks=self._passes[0]), everyone, make_engine, streamed)
        for tracks in self._passes[1:]:  # each hears what the passes before it wrote
            for take in everyone:
                yield from self._write(
                    replace(job, clip=self.takes[take], tracks=tracks), [take], make_engine, streamed
                )
        self.takes = [replace(clip, remarks=(*clip.remarks, *job.ruler.grid.remarks)) for clip in self.takes]

    def _write(
        self, job: Job, takes: Sequence[int], make_engine: EngineMaker, streamed: bool
    ) -> Generator[Advance | Awaitable[Floats], Floats | None, None]:
        plan, parts = pose(job, self._planning, self._network.window)
        if self._sings:
            check_melody(job, plan)
        step = 1 / (plan.last - plan.first) / len(self._passes) / len(self.takes)
        together = lanes_for(plan)
        for at in range(0, len(takes), together):
            group = takes[at : at + together]
            deliveries = [Delivery(job, plan, Placement(job, plan, parts), streamed) for _ in group]
            loop = self._decode(plan, make_engine(self._network, len(group)), group)
            for message in loop:
                while not isinstance(message, Finished):
                    message = loop.send((yield message))
                self._share += step
                yield Advance(min(self._share, 1), group[message.lane], deliveries[message.lane].add(message.notes))
            for take, delivery in zip(group, deliveries, strict=True):
                self.takes[take] = delivery.clip

    def _decode(
        self, plan: Plan, engine: AnyEngine, takes: Sequence[int]
    ) -> Generator[Finished | Awaitable[Floats], Floats | None, None]:
        samplers = [self._samplers[take] for take in takes]
        loop = (decode_melody if self._sings else decode)(plan, self._network, engine.cache, samplers)
        for message in loop:
            while not isinstance(message, Finished):
                states = engine.run(*message)
                message = loop.send(states if isinstance(states, np.ndarray) else (yield states))
            yield message


def compose(
    task: str, clip: Clip | None, options: Options, progress: Progress | None = None, make_engine: EngineMaker = Engine
) -> list[Clip]:
    """A clip for each take, from an engine that is not asynchronous."""
    composition = Composition(task, clip, options)
    for advance in composition.run(make_engine):
        if progress and isinstance(advance, Advance):
            progress(advance.share)
    return list(map(only_new, composition.takes)) if options.only_new else composition.takes


def _passes(job: Job) -> list[Sequence[int]]:
    drums = [index for index in job.tracks if job.clip.tracks[index].drums]  # they share one slot
    pitched = [index for index in job.tracks if index not in drums]
    if len(pitched) + bool(drums) + bool(job.options.chords) <= SLOTS:
        return [job.tracks]
    first, *rest = (pitched[at : at + _PASS] for at in range(0, len(pitched), _PASS))
    return [[*first, *drums], *rest]


def sampling_for(options: Options, network: Network) -> Sampling:
    creativity = MOODS[options.mood].creativity if options.mood else 0.5
    creativity = creativity if options.creativity is None else options.creativity
    temperature = temperature_for(creativity, network.temperatures)
    return Sampling(temperature if options.temperature is None else options.temperature, options.min_p, options.top_p)

"""Runs core's decoding loop on an exercise, and keeps what PPO needs of every draw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descant import Clip
from descant.arrays import Doubles, Floats, Ints
from descant.model.engine import Engine
from descant.model.fields import DRAWN_FIELDS, TOLD_FIELDS
from descant.model.head import DURATION, PITCH, POSITION, TRACK, Head
from descant.model.matrix import FEW_ROWS
from descant.model.network import Network
from descant.model.stream import BAR, NOT_DRAWN, NOTE, encode
from descant.options import parse_options
from descant.writing.compose import sampling_for
from descant.writing.decode import Feed, Finished, decode
from descant.writing.job import Job
from descant.writing.place import Placement
from descant.writing.plan import Plan, Written
from descant.writing.pose import pose
from descant.writing.sampler import Sampler, Sampling
from descant.writing.tasks import job_for
from descant_training.tuning.exercises import Exercise
from descant_training.tuning.measures import CHECKS, part_so_far
from descant_training.tuning.rewards import rewards

TAKES = FEW_ROWS
# The draws of a step that tuning may change. A position is drawn again if the first would leave a part silent too long.
# No reward hears velocity or offset, so they are left as the model has them.
DRAWS = (PITCH, DURATION, POSITION, POSITION, TRACK)
CLOSED = -1e9  # a finite mask, as gradients need
_SIZES = list(DRAWN_FIELDS.values())


class Steps(NamedTuple):
    """A row for each step at which the head was asked."""

    states: Floats
    told: Ints  # the values of TOLD_FIELDS
    biases: tuple[Floats, ...]  # for each of DRAWS: what the loop added to the logits, min-p's cut included
    choices: Ints  # for each of DRAWS, or NOT_DRAWN
    log_chances: Floats  # of all the step's choices together, as they were sampled


class Episode(NamedTuple):
    steps: Steps
    checks: Ints  # the row after which each of CHECKS was judged
    scores: Doubles  # (CHECKS, REWARDS)
    clip: Clip


class _Draw(NamedTuple):
    row: int
    column: int  # in DRAWS
    logits: Floats  # as drawn from, with -inf for all that could not be chosen
    choice: int


class Recorder(Sampler):
    """Draws exactly as a Sampler does."""

    def __init__(self, sampling: Sampling, rng: np.random.Generator) -> None:
        super().__init__(sampling, rng)
        self.states: list[Floats] = []
        self.places: list[int] = []  # for each state, which of the take's bar and note steps it belongs to
        self.draws: list[_Draw] = []

    def draw(self, logits: Floats) -> int:
        choice = super().draw(logits)
        if (field := _SIZES.index(len(logits))) in DRAWS:  # no two fields have one size
            row, column = len(self.states) - 1, DRAWS.index(field)
            again = bool(self.draws) and self.draws[-1][:2] == (row, column)
            offered = np.where(logits < self.floor(logits, logits.max()), -np.inf, logits)
            self.draws.append(_Draw(row, column + again, offered, choice))
        return choice


def roll_out(network: Network, exercise: Exercise, rng: np.random.Generator) -> list[Episode]:
    """TAKES takes at the default settings: with the same seed, the very ones that the task itself writes."""
    options = parse_options(exercise.task, exercise.options)
    planning, *streams = rng.spawn(1 + TAKES)
    job, sampling = job_for(exercise.task, exercise.clip, options, planning), sampling_for(options, network)
    plan, parts = pose(job, planning, network.window)
    recorders = [Recorder(sampling, stream) for stream in streams]
    # The model may see one of the musician's bars as several: 5/4 as 3 + 2.
    starts = [bar.start for bar in plan.bars[plan.first : plan.last]]
    checked = np.searchsorted(starts, job.ruler.lines[job.first + np.array(CHECKS)]) - 1
    episodes = []
    for recorder, bars in zip(recorders, _record(plan, network, recorders), strict=True):
        placement = Placement(job, plan, parts)
        placement.add([note for bar in bars for note in bar])
        clip = placement.clip()
        ends = np.cumsum([len(bar) + 1 for bar in bars])[checked]
        checks = (np.searchsorted(recorder.places, ends) - 1).clip(0)
        steps = _steps(recorder, _told(plan, bars)[recorder.places], network, sampling.temperature)
        episodes.append(Episode(steps, checks, _judge(job, clip), clip))
    return episodes


def _record(plan: Plan, network: Network, recorders: Sequence[Recorder]) -> list[list[Sequence[Written]]]:
    """Drive the loop, showing each recorder the states that it draws from. Returns each take's bars."""
    engine = Engine(network, len(recorders))
    bars: list[list[Sequence[Written]]] = [[] for _ in recorders]
    stood = [0] * len(recorders)

    def run(feed: Feed) -> Floats:
        states = engine.run(*feed)
        for step, lane in zip(feed.steps, feed.lanes, strict=True) if feed.wanted else ():
            stood[lane] += step[0] in (BAR, NOTE)
        for state, at in zip(states.copy(), feed.wanted, strict=True):
            recorders[lane := feed.lanes[at]].states.append(state)
            recorders[lane].places.append(stood[lane] - 1)
        return states

    loop = decode(plan, network, engine.cache, recorders)
    for message in loop:
        while not isinstance(message, Finished):
            message = loop.send(run(message))
        bars[message.lane].append(message.notes)
    return bars


def _told(plan: Plan, written: Sequence[Sequence[Written]]) -> Ints:
    """What the head was told at each bar and note step."""
    frames = zip(plan.bars[plan.first : plan.last], written, strict=True)
    _, told, drawn = encode([replace(bar, notes=[note for note, _ in notes], given=()) for bar, notes in frames])
    return np.array([values for values, answer in zip(told, drawn, strict=True) if answer[POSITION] != NOT_DRAWN])


def _steps(recorder: Recorder, told: Ints, network: Network, temperature: float) -> Steps:
    states = np.array(recorder.states)
    plain = dict(_plain_logits(network, states, told))
    biases = tuple(np.zeros_like(plain[field]) for field in DRAWS)
    choices, log_chances = np.full((len(states), len(DRAWS)), NOT_DRAWN), np.zeros(len(states), np.float32)
    for column, field in enumerate(DRAWS):
        if draws := [draw for draw in recorder.draws if draw.column == column]:
            rows, _, logits, chosen = map(np.array, zip(*draws, strict=True))
            biases[column][rows], choices[rows, column] = np.maximum(logits - plain[field][rows], CLOSED), chosen
            odds = (logits - logits.max(1, keepdims=True)) / temperature
            log_chances[rows] += odds[np.arange(len(rows)), chosen] - np.log(np.exp(odds).sum(1))
    return Steps(states, told, biases, choices, log_chances)


def _plain_logits(network: Network, states: Floats, told: Ints) -> Iterator[tuple[int, Floats]]:
    """Each field's logits before the loop's masks and biases."""
    head = Head(network, len(states))
    head.states[:] = states
    for field in range(len(DRAWN_FIELDS)):
        if field in DRAWS:
            yield field, np.array(head.logits(field))
        if field < len(TOLD_FIELDS):
            head.tell_all(field, told[:, field])


def _judge(job: Job, clip: Clip) -> Doubles:
    grid = job.ruler.grid
    lines = grid.beats(grid.lines[: job.last + 1])
    parts = [part_so_far(clip, track, lines, job.first) for track in job.tracks]
    return np.array([rewards(together) for together in zip(*parts, strict=True)])

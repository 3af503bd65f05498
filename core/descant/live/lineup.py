"""Who plays in a jam and by which rules: a plan for one round of the chart, which the jam goes round and round."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descant.errors import DescantError
from descant.live.cycle import Cycle
from descant.model.fields import PartFields
from descant.music.clip import Track
from descant.music.keys import Key
from descant.music.parts import NewPart
from descant.options import Options
from descant.writing.plan import Plan
from descant.writing.pose import pose
from descant.writing.tasks import job_for

MUSICIAN = NewPart("You", "melody", 0, (0, 127), 4, 1)
DEFAULT_PARTS = {
    "accompany": "bass,drums",
    "trade": "melody",
    "harmonize": "chords",
    "solo": "melody,chords,bass,drums",
}
_ENDLESS = 1 << 60


class Lineup(NamedTuple):
    options: Options
    plan: Plan
    cycle: Cycle  # of the plan's bars
    tracks: Sequence[Track]  # by slot, with no notes
    musician: int  # the slot of what is heard
    key: Key | None
    bar_ticks: int  # of the musician's bar, which may be several of the model's

    @property
    def ours(self) -> list[int]:
        return [slot for slot, track in enumerate(self.tracks) if track.name != MUSICIAN.name]

    @property
    def turn_ticks(self) -> int:
        return self.options.turn * self.bar_ticks

    @property
    def cycle_ticks(self) -> int:
        """After which the chart, and the turns of a trade, are where they began."""
        return math.lcm(self.plan.end, 2 * self.turn_ticks if self.options.mode == "trade" else 1)

    def is_their_turn(self, tick: int) -> bool:
        return tick // self.turn_ticks % 2 == 0


def line_up(options: Options, rng: np.random.Generator, drawn_key: Key | None = None) -> Lineup:
    """`drawn_key` is the key that a solo has had so far."""
    if options.mode == "harmonize" and any(part.role == "drums" for part in options.add):
        raise DescantError("drums cannot harmonize", "add")
    if options.mode == "solo" and not (options.key or options.chords) and drawn_key:
        options = replace(options, key=drawn_key)
    job = job_for(
        "generate", None, replace(options, parts=(MUSICIAN, *options.add), bars=len(options.chords or "1")), rng
    )
    if options.mode != "solo" and not (options.key or options.chords):
        if options.strict or options.scale:
            raise DescantError("say which key, since the musician's is not known beforehand", "key")
        job = replace(job, key=None)

    # Within a tick the stream runs by slot. Backing must choose before it hears that tick, drums first as they never
    # wait; companions come after the note that they answer; an answer goes on in the musician's own slot.
    ours = sorted(job.tracks[1:], key=lambda index: (options.mode == "accompany") != job.clip.tracks[index].drums)
    order = {"accompany": [*ours, 0], "harmonize": [0, *ours]}.get(options.mode, ours)
    plan, _ = pose(replace(job, tracks=order), rng)
    musician = order.index(0) if 0 in order else 0
    parts = [PartFields() if index == 0 else plan.voices[slot].fields for slot, index in enumerate(order)]
    bars = [replace(bar, parts=[*parts, *bar.parts[len(order) :]]) for bar in plan.bars[: plan.last]]
    led = options.mode != "solo"
    voices = [replace(voice, leads=False, patience=math.inf if led else voice.patience) for voice in plan.voices]
    if options.mode == "trade":
        voices[0].rest = 0
    plan = replace(plan, bars=bars, voices=voices, closing=_ENDLESS)
    tracks = [job.clip.tracks[index] for index in order]
    return Lineup(options, plan, Cycle(bars), tracks, musician, job.key, int(job.ruler.lines[1]))

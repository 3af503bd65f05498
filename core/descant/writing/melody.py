"""melody-rnn's decoding loop: a sixteenth at a time, under the same plan, masks and sampler as the other models."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

import numpy as np

from descant.arrays import Floats
from descant.errors import DescantError
from descant.model.cache import Cache
from descant.model.fields import BEAT, DURATIONS, ON_GRID, GridNote, duration_bins
from descant.model.head import Head
from descant.model.kinds import MELODY_RNN
from descant.model.lookback import EVENTS, HOLD, REST, SIXTEENTH, Line, event_logits, lookbacks, positions
from descant.model.network import Network
from descant.model.stream import Bar
from descant.music.parts import find_part
from descant.options import Options
from descant.writing.decode import Feed, Finished
from descant.writing.job import Job
from descant.writing.pitches import lean_on_harmony, lean_on_memory
from descant.writing.plan import FORBID, Plan, Written
from descant.writing.sampler import Sampler
from descant.writing.turns import Turns

_STRIKE, _HOLD, _REST = range(3)
_USUAL_VELOCITY = 22  # a bin
_ECHO = 0.8  # the lean toward repeating a bar; left alone, the model repeats far less than real melodies do
_LONGEST_NOTE = round(DURATIONS[-1] * BEAT)


def melody_options(options: Options) -> Options:
    """Unless parts were asked for, it generates a melody and not the usual band."""
    if options.loop:
        raise DescantError(f"{MELODY_RNN} cannot look ahead to the start of a loop; choose another model", "loop")
    if any(most > 1 for most in (options.polyphony or {}).values()):
        raise DescantError(f"{MELODY_RNN} plays one note at a time; choose another model", "polyphony")
    parts = (find_part("melody"),) if options.parts is Options.parts else options.parts
    return replace(options, parts=parts, polyphony={"": 1})


def check_melody(job: Job, plan: Plan) -> None:
    tracks, grid = [job.clip.tracks[index] for index in job.tracks], plan.voices[0].grid
    lines = [track.label for track in tracks if track.role in ("melody", "bass")]
    if not lines:
        raise DescantError(
            f"{MELODY_RNN} writes a single line, not {tracks[0].role} as in {tracks[0].label}; choose another model",
            "model",
        )
    if len(tracks) > 1:
        field = "parts" if job.added else "tracks"
        raise DescantError(f"{MELODY_RNN} writes one part; choose {' or '.join(lines)}", field)
    if grid > 1 and grid % SIXTEENTH:
        raise DescantError(f"{MELODY_RNN} writes on sixteenths, and cannot play triplets", "grid")


def decode_melody(
    plan: Plan, network: Network, cache: Cache, samplers: Sequence[Sampler]
) -> Generator[Feed | Finished, Floats | None, None]:
    """What `decode` does, for melody-rnn."""
    line, lanes = Line(), range(len(samplers))
    if opening := line.encode(plan.bars[: plan.first]).steps:
        yield Feed(opening, [0] * len(opening), ())
    if len(samplers) > 1:
        cache.fork()

    singers, head = [_Singer(plan, line.copy(), sampler) for sampler in samplers], Head(network, len(lanes))
    for index in range(plan.first, plan.last):
        bar = plan.bars[index]
        for singer in singers:
            singer.open_bar(index)
        for position in positions(bar):
            steps = [singer.line.step(bar, position) for singer in singers]
            head.states[:] = yield Feed(steps, lanes, lanes)
            drawn = np.array(head.logits(0))
            drawn[:, EVENTS:] += _ECHO
            by_lane = event_logits(drawn, np.array(list(map(lookbacks, steps))))
            for singer, logits in zip(singers, by_lane, strict=True):
                singer.sing(logits, bar, position)
        for lane, singer in enumerate(singers):
            yield from (Finished(lane, notes) for notes in singer.close_bar(index))


class _Singer:
    """One take."""

    def __init__(self, plan: Plan, line: Line, sampler: Sampler) -> None:
        self._plan, self.line, self._draw = plan, line, sampler.draw
        self._turns, self._voice = Turns(plan, 0), plan.voices[0]
        heard = [note.velocity for bar in plan.bars[: plan.first] for note in bar.notes]
        self._velocity = int(np.median(heard[-32:])) if heard else _USUAL_VELOCITY  # the model has no dynamics
        self._bars: list[list[Written]] = []  # those not handed over yet
        self._held: tuple[GridNote, list[Written]] | None = None  # the note that sounds, and its bar

    def open_bar(self, index: int) -> None:
        self._turns.open_bar(index, entered=True)
        self._bars.append([])

    def sing(self, logits: Floats, bar: Bar, position: int) -> None:
        """Whether to strike is drawn before what, so that masks on the pitch leave the rhythm alone."""
        tick, pitches = bar.start + position, logits[:HOLD]
        moves = np.array([np.logaddexp.reduce(pitches), logits[HOLD], logits[REST]], np.float32)
        move = _STRIKE if self._turns.deadline < position + SIXTEENTH else self._move(moves, position, tick)
        if move != _HOLD:
            self._release(tick)
        if move != _STRIKE:
            self.line.play(HOLD if move == _HOLD else REST)
            return
        lean_on_harmony(pitches, self._voice, tick - self._plan.start, tick)
        lean_on_memory(pitches, self._plan, self._turns, position, tick)
        note = GridNote(tick, 0, self._draw(pitches), 0, self._velocity, ON_GRID)
        self._held = note, self._bars[-1]
        self._turns.played(note)
        self.line.play(note.pitch)

    def close_bar(self, index: int) -> Iterator[list[Written]]:
        """The bars whose notes have all ended."""
        self._turns.close_bar()
        if index == self._plan.last - 1:
            self._release(self._plan.end)
        while self._bars and not (self._held and self._held[1] is self._bars[0]):
            yield self._bars.pop(0)

    def _move(self, moves: Floats, position: int, tick: int) -> int:
        plan, voice = self._plan, self._voice
        if not self._turns.open >> position & 1:
            moves[_STRIKE] = FORBID
        if not self.line.sounding:
            moves[_HOLD] = FORBID
        if self._held:
            onset = self._held[0].tick
            if plan.ends and onset == plan.closing:
                return _HOLD
            now, longer = duration_bins(np.array([tick - onset, tick - onset + SIXTEENTH]) / BEAT)
            if tick - onset >= _LONGEST_NOTE or (voice.sustain and longer > voice.sustain[onset - plan.start]):
                moves[_HOLD] = FORBID
            if voice.durations is not None:  # the best length that is still to be had, against the one it has now
                moves[_HOLD] += voice.durations[longer:].max() - voice.durations[now]
        return self._draw(moves)

    def _release(self, tick: int) -> None:
        if self._held:
            (note, bar), self._held = self._held, None
            bar.append(Written(note._replace(duration=int(duration_bins((tick - note.tick) / BEAT))), None))

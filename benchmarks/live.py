"""Live play: how soon the next note is known, here and through each socket, and whether an hour wears it down."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import count, islice
from multiprocessing import get_context
from statistics import median
from typing import Any

import numpy as np
import psutil
from websockets.sync.client import connect

import descant
from benchmarks.harness import EXAMPLES, ROOT, Row, ms, timed
from benchmarks.rivals import NO_NOTOCHORD, beside_notochord
from descant.live.predictor import Prediction
from descant.model.weights import WINDOW
from descant.music.events import NOTE_OFF, NOTE_ON

sys.path.append(str(ROOT / "tests"))  # for the real servers that the tests use

from osc_client import serving_osc
from served import ask

_TIMED = 1000  # answers behind each percentile
_PAUSE = 0.005  # seconds between requests, which keeps within the bridge's rate limit
_LIMIT = 0.005  # seconds at the 99th percentile
_MINUTE = 120  # beats
_INSTS = {"melody": 74, "chords": 1, "bass": 34, "drums": 129}  # as Notochord numbers them
_LATER_FIELDS = {
    "pitch fixed": {"pitch": 48},
    "pitch in a range": {"pitch": {"min": 60, "max": 72}},
    "velocity in a range": {"velocity": {"min": 100}},
    "pitch, duration and velocity all limited": {"pitch": [48, 55], "duration": {"min": 1}, "velocity": {"max": 80}},
}


def rows() -> Iterator[Row]:
    yield from _queries()
    yield from _through_sockets()
    yield _companions()
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # where no memory freed earlier can hide growth
        yield from fresh.submit(_an_hour).result()


@cache
def _band() -> list[Prediction]:
    """Four parts, with notes enough to fill the model's cache before any is timed."""
    tracks = descant.generate(bars=128, seed=5).tracks
    notes = [Prediction(t.role, n.pitch, n.onset, n.velocity, n.duration) for t in tracks for n in t.notes]
    assert len(notes) >= WINDOW + _TIMED
    return sorted(notes, key=lambda note: note.time)[: WINDOW + _TIMED]


def _spread(work: str, seconds: list[float], limit: float | None = None) -> Row:
    p99 = float(np.percentile(seconds, 99))
    measured = f"median {ms(median(seconds))}, p99 {ms(p99)}"
    return Row(work, measured, f"p99 under {ms(limit)}", p99 < limit) if limit else Row(work, measured)


def _feeds_and_queries(times: int, seed: int = 0, **limits: Any) -> list[float]:
    predictor = descant.Predictor(seed=seed)
    for note in _band()[:WINDOW]:
        predictor.feed(*note)
    predictor.query(**limits)

    def feed_and_query(note: Prediction) -> None:
        predictor.feed(*note)
        predictor.query(**limits)

    return [timed(lambda note=note: feed_and_query(note)) for note in _band()[WINDOW : WINDOW + times]]


def _queries() -> Iterator[Row]:
    yield _spread("Feed plus query, full cache", _feeds_and_queries(_TIMED))
    work, target = "Feed plus query, against Notochord", "at most a third"
    if both := beside_notochord(lambda seed: median(_feeds_and_queries(100, seed))):
        theirs, ours = both
        yield Row(
            work, f"{ours / theirs:.2f} of its median ({ms(ours)} against {ms(theirs)})", target, 3 * ours <= theirs
        )
    else:
        yield Row(work, NO_NOTOCHORD, target)
    for name, limits in _LATER_FIELDS.items():
        yield _spread(f"Feed plus query, {name}", _feeds_and_queries(100, **limits))


def _through_sockets() -> Iterator[Row]:
    notes = _band()
    waits = np.diff([note.time for note in notes], prepend=0) * 60 / _MINUTE

    def paced(request: Callable[[int], object]) -> list[float]:
        return [time.sleep(_PAUSE) or timed(lambda at=at: request(at)) for at in range(WINDOW, len(notes))]

    predictor = descant.Predictor(seed=0)
    for note in notes[:WINDOW]:
        predictor.feed(*note)
    in_library = paced(lambda at: predictor.feed(*notes[at]) or predictor.query())
    yield _spread(f"Feed plus query in the library, with the sockets' pause of {ms(_PAUSE)} between", in_library)

    with serving_osc() as (served, patch), connect(served.url) as socket:

        def over_osc(at: int) -> None:
            """Note-offs are ruled out: they need no model, and would flatter the figure."""
            note = notes[at]
            patch.ask("feed_query", _INSTS[note.instrument], note.pitch, float(waits[at]), note.velocity, min_vel=1)

        def over_websocket(at: int) -> None:
            (event,) = ask(socket, type="query", feed=[notes[at]._asdict()])
            assert "note" in event, event

        for at in range(WINDOW):
            over_osc(at)
        yield _spread("Feed plus query through OSC", paced(over_osc), _LIMIT)
        ask(socket, type="query", feed=[note._asdict() for note in notes[:WINDOW]])
        yield _spread("Feed plus query through the websocket", paced(over_websocket), _LIMIT)


def _musician(example: str) -> Iterator[tuple[float, tuple[int, int, int]]]:
    """An example's notes as MIDI messages, round and round, each a little off its beat."""
    notes, rng = descant.load(EXAMPLES / example).tracks[0].notes, np.random.default_rng(0)
    length = 4 * np.ceil(max(note.end for note in notes) / 4)
    for start in count(0, length):
        messages = []
        for note in notes:
            onset = start + max(note.onset + rng.normal(0, 0.02), 0)
            end = min(onset + 0.9 * note.duration, start + length)
            messages += [(onset, (NOTE_ON, note.pitch, note.velocity)), (end, (NOTE_OFF, note.pitch, 0))]
        yield from sorted(messages)


def _companions() -> Row:
    player, seconds = descant.Player(mode="harmonize", seed=1), []
    for beat, message in islice(_musician("melody.mid"), 2 * _TIMED):
        player.advance(beat)
        start, answers = time.perf_counter(), player.feed(beat, message)
        if message[0] == NOTE_ON:
            seconds.append(time.perf_counter() - start)
            assert any(data[0] & 0xF0 == NOTE_ON for _, data in answers)
    return _spread("A played note to its companions", seconds)


class _Jam:
    """A bass behind a pianist, in simulated time. It listens to what is played, as a synthesizer would."""

    def __init__(self) -> None:
        self._player, self._musician = descant.Player(mode="accompany", add="bass", seed=1), _musician("chords.mid")
        self._coming = next(self._musician)
        self._sounding: dict[tuple[int, int], float] = {}
        self.beat, self.notes, self.unended, self.longest = 0, 0, 0, 0.0

    def play(self, beats: int) -> list[float]:
        """The seconds that each call took."""
        self.beat, seconds = self.beat + beats, []
        while (beat := min(self._coming[0], self._player.next_due)) < self.beat:
            heard, start = beat == self._coming[0], time.perf_counter()
            messages = self._player.feed(*self._coming) if heard else self._player.advance(beat)
            seconds.append(time.perf_counter() - start)
            self._listen(messages)
            if heard:
                self._coming = next(self._musician)
        return seconds

    def stop(self) -> None:
        """Only note-offs count as endings; the panic's "all notes off" does not."""
        self._listen(self._player.panic())
        self.unended += len(self._sounding)

    def _listen(self, messages: list[Any]) -> None:
        for beat, (status, pitch, *_) in messages:
            key = status & 15, pitch
            if status & 0xF0 == NOTE_ON:
                self.notes, self.unended = self.notes + 1, self.unended + (key in self._sounding)
                self._sounding[key] = beat
            elif status & 0xF0 == NOTE_OFF:
                self.longest = max(self.longest, beat - self._sounding.pop(key))


def _an_hour() -> list[Row]:
    """For the last minutes, the old jam and a young one take turns to play a bar."""
    old, process = _Jam(), psutil.Process()
    old.play(4 * _MINUTE)
    early_bytes = process.memory_info().rss
    for _ in range(54):
        old.play(_MINUTE)
    late_bytes = process.memory_info().rss
    (young := _Jam()).play(2 * _MINUTE)
    bars = [(young.play(4), old.play(4)) for _ in range(2 * _MINUTE // 4)]
    early, late = ([seconds for bar in jam for seconds in bar] for jam in zip(*bars, strict=True))
    old.stop()

    slower, larger = float(np.percentile(late, 90) / np.percentile(early, 90)), late_bytes / early_bytes
    memory = f"{larger:.2f}x minute 4 ({early_bytes / 1e6:.0f} MB), the recording included"
    ended = f"{old.unended} of {old.notes:,}; the longest lasted {old.longest:.3g} beats"
    return [
        _spread("Accompanying, each call in the last minutes of an hour", late),
        Row("After an hour: time", f"p90 {slower:.2f}x minutes 3 and 4", "at most 1.2x", slower <= 1.2),
        Row("After an hour: the process's memory", memory, "at most 1.1x", larger <= 1.1),
        Row("After an hour: notes never ended", ended, "none", not old.unended and old.longest <= 16.1),
    ]

"""The live player: MIDI messages and time in, MIDI messages out. Time is in beats from the jam's first downbeat."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from descant.errors import DescantError
from descant.live.companions import Companions
from descant.live.conductor import Conductor
from descant.live.ear import Ear
from descant.live.hands import Hands, Message
from descant.live.lineup import DEFAULT_PARTS, MUSICIAN, Lineup, line_up
from descant.model.fields import BEAT
from descant.model.network import load_network
from descant.music.clip import DEFAULT_BPM, DEFAULT_METER, Clip, Track
from descant.music.events import CONTROL, NOTE_OFF, NOTE_ON, SUSTAIN, Note
from descant.music.roles import DRUM_CHANNEL
from descant.options import parse_options
from descant.writing.compose import sampling_for
from descant.writing.sampler import Sampler

LONGEST_STEP = 64  # beats; a clock that moves further at once has jumped
_OVERSHOOT = 0.25  # beats that a caller may have looked past a loop's end
_FIXED = ("meter", "model", "seed", "count_in")
_CLICKS, _STICKS = Track((), "Count-in", channel=DRUM_CHANNEL), 37
_SILENCING = (120, 123)  # controllers


class Player:
    """Call `advance` by `next_due`, and `feed` with whatever the musician plays. Send on what each call returns."""

    def __init__(self, /, **options: Any) -> None:
        self._given = {name: value for name, value in options.items() if value is not None}
        parsed = parse_options("jam", self._given)
        self.model = self._given["model"] = parsed.model  # a later style must fit it, and may not choose another
        self._given["style"] = parsed.style  # so that steering never reads its file again
        self._network, self._rng = load_network(parsed.model, parsed.style), np.random.default_rng(parsed.seed)
        self._network.require("jam")
        self._ear, self._hands = Ear(), Hands()
        self._conductor = Conductor(self._network, *self._line_up(self._given, None), self._ear, self._hands)
        self._companions = Companions(self._conductor, self._hands)
        self.start = self._click = self._conductor.now  # before 0 if there is a count-in
        self.meter = parsed.meter or DEFAULT_METER
        self._skew = 0.0  # the jam's own time is the caller's plus this
        self._keys: dict[int, Note] = {}  # the musician's, while they are down
        self._hands.enrol(Track((), MUSICIAN.name))
        self._set_up(())

    @property
    def bpm(self) -> float:
        return self._conductor.lineup.options.bpm or DEFAULT_BPM

    @property
    def tracks(self) -> list[Track]:
        """The parts that it plays, with their names, channels and programs."""
        lineup = self._conductor.lineup
        return sorted((lineup.tracks[slot] for slot in lineup.ours), key=lambda track: track.channel)

    @property
    def next_due(self) -> float:
        """The beat by which `advance` should be called again."""
        click = self._click if self._click < 0 else math.inf
        return min(self._conductor.next_due, self._hands.next_end, click) - self._skew

    def advance(self, beat: float) -> list[Message]:
        """The messages due up to a beat. Time never goes back here; `locate` is for that."""
        if beat + self._skew > self._conductor.now + LONGEST_STEP:
            return self.locate(beat)
        return self._run_until(beat + self._skew + 1e-9 * bool(self._skew))

    def feed(self, beat: float, message: Sequence[int]) -> list[Message]:
        """A MIDI message from the musician, on any channel. Returns all that is due by then, answers included."""
        before = self.advance(beat)
        status, first, second = (*message, 0, 0, 0)[:3]
        kind, first, second, beat = status & 0xF0, first & 127, second & 127, beat + self._skew
        if kind in (NOTE_ON, NOTE_OFF):
            self._key_up(first, beat)
            if kind == NOTE_ON and second:
                self._key_down(Note(beat, 0, first, second))
        elif kind == CONTROL and first == SUSTAIN:
            self._pedal(second >= 64, beat)
        elif kind == CONTROL and first in _SILENCING:
            self._forget_keys()
        return before + self._run_until(self._conductor.now)

    def steer(self, /, **options: Any) -> list[Message]:
        """Change options while playing. None puts one back to its default."""
        for name in _FIXED:
            if name in options and options[name] != self._given.get(name):
                raise DescantError("cannot change during a jam", name)
        given, old = {name: value for name, value in (self._given | options).items() if value is not None}, self.tracks
        network = self._network
        if "style" in options:
            given["style"] = parse_options("jam", {"model": self.model, "style": options["style"]}).style
            network = load_network(self.model, given["style"])
        self._conductor.steer(*self._line_up(given, self._conductor.lineup))
        if network is not self._network:
            self._conductor.restyle(network)
            self._network = network
        self._given = given
        self._set_up(old)
        return self._run_until(self._conductor.now)

    def locate(self, beat: float) -> list[Message]:
        """The clock has jumped, as at a DAW's loop point. The jam goes on from that place in its bar and its chart."""
        now, cycle = self._conductor.now, self._conductor.lineup.cycle_ticks / BEAT
        self._hands.release(list(self._hands.sounding), now)
        ended = [Message(beat, message.data) for message in self._messages()]
        self._skew, self._click = math.ceil((max(now, 0) - _OVERSHOOT - beat) / cycle) * cycle, 0
        self._conductor.skip_to(beat + self._skew)
        return ended + self._run_until(beat + self._skew)

    def panic(self) -> list[Message]:
        """Silence everything now. The jam goes on if `advance` is called again."""
        self._forget_keys()
        self._hands.panic(self._conductor.now)
        return self._messages()

    def clip(self) -> Clip:
        """The jam so far: the musician's track, and one for each part that has played."""
        now = self._conductor.now
        held = [(MUSICIAN.name, note._replace(duration=now - note.onset)) for note in self._keys.values()]
        return Clip.of(self._hands.recorded(held, now), self.bpm, self.meter)

    def _line_up(self, given: dict[str, Any], old: Lineup | None) -> tuple[Lineup, Sampler]:
        mode = parse_options("jam", {"mode": given.get("mode")}).mode
        options = parse_options("jam", {"add": DEFAULT_PARTS[mode], "bpm": DEFAULT_BPM} | given)
        return line_up(options, self._rng, old and old.key), Sampler(sampling_for(options, self._network), self._rng)

    def _set_up(self, old: Sequence[Track]) -> None:
        now, kept = self._conductor.now, {track.channel for track in self.tracks if track in old}
        self._hands.release([key for key in self._hands.sounding if key[0] not in kept], now)
        for track in self.tracks:
            if track not in old:
                self._hands.set_up(track, now)

    def _run_until(self, beat: float) -> list[Message]:
        while self._click < 0 and self._click <= beat:
            downbeat = self._click * BEAT % self._conductor.lineup.bar_ticks == 0
            self._hands.strike(_CLICKS, Note(self._click, 0.0625, _STICKS, 120 if downbeat else 80))
            self._click += 4 / self.meter[1]
        self._conductor.run_until(beat)
        self._hands.release_due(self._conductor.now)
        return self._messages()

    def _messages(self) -> list[Message]:
        messages, self._hands.messages = self._hands.messages, []
        return [Message(beat - self._skew, data) for beat, data in messages] if self._skew else messages

    def _key_down(self, note: Note) -> None:
        self._companions.release([note.pitch])  # the pedal may still hold them
        self._keys[note.pitch] = note
        self._ear.strike(note.pitch, note.onset)
        self._conductor.hear(note)
        if self._conductor.lineup.options.mode == "harmonize":
            self._companions.add(note, self._keys)

    def _key_up(self, pitch: int, beat: float) -> None:
        if note := self._keys.pop(pitch, None):
            note = note._replace(duration=max(beat - note.onset, 0.0))
            self._hands.record(MUSICIAN.name, note)
            self._conductor.hear_end(note)
            self._companions.release(self._ear.release(pitch, beat))

    def _pedal(self, down: bool, beat: float) -> None:
        if down != self._ear.pedal:
            self._hands.record_pedal(beat, down)
            self._companions.release(self._ear.set_pedal(down, beat))

    def _forget_keys(self) -> None:
        for pitch in list(self._keys):
            self._key_up(pitch, self._conductor.now)
        self._pedal(False, self._conductor.now)

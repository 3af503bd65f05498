"""Notes to steps. Scoring and decoding both go through `Stream`, so they cannot disagree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from descant.model.fields import DRUMS, LONGEST_BAR, NEXT_BAR, STILL_HELD, BarFields, GridNote, PartFields

NOTE, BAR, GIVEN, CUE = range(4)
NOT_DRAWN = -100

Step = tuple[int, ...]  # the STEP_FIELDS, the time that the step stands at, and the time of the note it reports
Report = tuple[int, int, int, int, int]  # pitch, duration, velocity, offset and source, as a step numbers them
NO_REPORT: Report = (0, 0, 0, 0, 0)
_NO_PART = PartFields()


@dataclass(slots=True)
class Bar:
    start: int  # in ticks
    fields: BarFields
    parts: Sequence[PartFields]  # by slot
    notes: Sequence[GridNote] = ()  # the notes to predict, in stream order
    given: Sequence[GridNote] = ()  # the notes shown ahead of time, in stream order
    given_slots: frozenset[int] = frozenset()  # the slots that are shown, silent ones too
    cued: frozenset[int] = frozenset()  # slots announced even if they do not enter here


@dataclass(slots=True)
class Stream:
    """Turns bars into steps, in order. Read them from `steps`."""

    bars: Sequence[Bar]
    lookahead: int = 0
    steps: list[Step] = field(default_factory=list)
    _shown: int = 0
    _entered: frozenset[int] = frozenset()
    _report: Report = NO_REPORT
    _reported_at: int | None = None

    def has_entered(self, bar: Bar, slot: int) -> bool:
        """Whether a slot may sound in this bar with no cue."""
        return slot in self._entered and slot not in bar.given_slots

    def open_bar(self, index: int, sounding: Iterable[int], cued: frozenset[int] = frozenset()) -> None:
        """The given notes now due, cues for those of `sounding` that enter or are `cued`, and the bar line."""
        for ahead in self.bars[self._shown : index + self.lookahead + 1]:
            self.show(ahead)
        self._shown = index + self.lookahead + 1
        self.begin(self.bars[index], sounding, cued)

    def show(self, bar: Bar) -> None:
        self.steps += [
            (GIVEN, *self.report(bar, note), 1, note.tick - bar.start, note.slot + 1,
             *bar.parts[note.slot], *bar.fields, note.tick, note.tick)
            for note in bar.given
        ]  # fmt: skip

    def begin(self, bar: Bar, sounding: Iterable[int], cued: frozenset[int] = frozenset()) -> None:
        self._entered -= bar.given_slots
        for slot in sorted(set(sounding)):
            if slot in cued or slot not in self._entered:
                self.steps.append((CUE, *NO_REPORT, 0, 0, slot + 1, *bar.parts[slot], *bar.fields, *[bar.start] * 2))
                self._entered |= {slot}
        self.stand(bar, bar.start, -1)
        self._report, self._reported_at = NO_REPORT, None

    def stand(self, bar: Bar, tick: int, slot: int) -> None:
        """The step from which the note at this tick and slot is drawn. Slot -1 is the bar line."""
        at = self._reported_at
        gap, at = (0, tick) if at is None else (1 + min(tick - at, LONGEST_BAR), at)
        kind, part = (BAR, _NO_PART) if slot < 0 else (NOTE, bar.parts[slot])
        self.steps.append((kind, *self._report, gap, tick - bar.start, slot + 1, *part, *bar.fields, tick, at))

    def play(self, bar: Bar, note: GridNote) -> Report:
        """Settle the note last stood at, for the next step to report."""
        self._report, self._reported_at = self.report(bar, note), note.tick
        return self._report

    def report(self, bar: Bar, note: GridNote) -> Report:
        _, slot, pitch, duration, velocity, offset = note
        return (
            pitch + (129 if bar.parts[slot].instrument == 1 + DRUMS else 1),
            duration + 1,  # STILL_HELD becomes 0, unknown
            velocity + 1,
            offset + 1,
            slot + 1,
        )


class Encoded(NamedTuple):
    steps: list[Step]
    told: list[Step]  # for each step, the values of TOLD_FIELDS
    drawn: list[Step]  # for each step, the right values of DRAWN_FIELDS, or NOT_DRAWN


def encode(bars: Sequence[Bar], lookahead: int = 0) -> Encoded:
    """The steps of a finished passage, with what the head is told and should draw at each.

    Notes that are STILL_HELD were played live: nothing announces them, and their durations are not asked for.
    """
    stream = Stream(bars, lookahead)
    told: list[Step] = []
    drawn: list[Step] = []
    for index, bar in enumerate(bars):
        stream.open_bar(index, (note.slot for note in bar.notes if note.duration != STILL_HELD), bar.cued)
        shown = len(stream.steps) - 1 - len(told)
        told += [(0,) * 5] * shown
        drawn += [(NOT_DRAWN,) * 6] * shown
        report, answer = NO_REPORT, (NOT_DRAWN,) * 4
        for note in bar.notes:
            told.append((*report[:4], note.tick - bar.start))
            drawn.append((*answer, note.tick - bar.start, note.slot))
            stream.stand(bar, note.tick, note.slot)
            report, answer = stream.play(bar, note), note[2:]
            if note.duration == STILL_HELD:
                answer = (note.pitch, NOT_DRAWN, note.velocity, note.offset)
        told.append((*report[:4], NEXT_BAR))
        drawn.append((*answer, NEXT_BAR, NOT_DRAWN))
    return Encoded(stream.steps, told, drawn)

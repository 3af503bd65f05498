"""Keeps new notes from inheriting a pedal, a bend or a fade that was meant for other notes."""

from dataclasses import replace

from descant.music.clip import Clip, Track
from descant.music.events import BEND, CONTROL, EXPRESSION, LAST, SOSTENUTO, SUSTAIN, VOLUME, Event

_FADED = 0.3  # of a level's highest value
_UNBENT = b"\x00\x40"


def neutralised(clip: Clip, track: Track, end: float) -> Track:
    """The track with such settings undone from its first new note, and restored at `end` if more music follows."""
    controls, first_note = clip.controls(track), min(track.new).onset
    goes_on = track.notes[-1].onset >= end - 0.25 and track.notes[-1] not in track.new
    events = list(track.events)

    def settings(kind: bytes) -> tuple[list[bytes], list[Event]]:
        """The values up to the first new note, and the events among the new notes."""
        found = [event for event in controls if event.data.startswith(kind) and event.beat < end]
        before = [event.data[len(kind) :] for event in found if event.beat <= first_note]
        return before, found[len(before) :]

    def undo(kind: bytes, neutral: bytes, resumed: bytes) -> None:
        events.append(Event(first_note, LAST, kind + neutral))
        if goes_on and resumed != neutral:
            events.append(Event(end - 1 / clip.resolution, LAST, kind + resumed))

    before, later = settings(kind := bytes([BEND | track.channel]))
    bends = [*before[-1:], *(event.data[1:] for event in later)]
    if set(bends) - {_UNBENT}:
        # Bends among the new notes were played for others. They stay in the file, each undone on its own tick.
        events += {Event(event.beat, LAST, kind + _UNBENT) for event in later if event.data[1:] != _UNBENT}
        undo(kind, _UNBENT, bends[-1])

    for pedal in (SUSTAIN, SOSTENUTO):
        before, later = settings(kind := bytes([CONTROL | track.channel, pedal]))
        lifted_soon = any(event.data[2] < 64 and event.beat < first_note + 1 for event in later)
        if before and before[-1][0] >= 64 and not lifted_soon:
            undo(kind, b"\0", b"\0" if later else before[-1])

    for level in (VOLUME, EXPRESSION):
        before, later = settings(kind := bytes([CONTROL | track.channel, level]))
        if before and not later and before[-1][0] < _FADED * max(before)[0]:
            undo(kind, max(before), before[-1])
    return replace(track, events=tuple(sorted(events)))

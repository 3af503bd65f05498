"""Applies drawn velocities and timing to a track, keeping its notes in their order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from descant.model.fields import BEAT, FINE, VELOCITIES
from descant.music.clip import Track
from descant.music.events import Note
from descant.writing.job import Job
from descant.writing.plan import Written


def with_feel(job: Job, index: int, written: Sequence[Written]) -> Track:
    track, resolution = job.clip.tracks[index], job.clip.resolution
    drawn = {draft.source[1]: (note, draft.note) for note, draft in written if draft and draft.source[0] == index}
    # In the file's own ticks from here on, so that order is exact.
    first, last = (round(job.ruler.grid.start(bar) * resolution) for bar in (job.first, job.last))
    order = sorted(range(len(track.notes)), key=lambda number: (track.notes[number].onset, track.notes[number].pitch))
    old = [round(track.notes[number].onset * resolution) for number in order]
    movable = [number in drawn for number in order]

    shifts = [
        round((drawn[number][0].offset - drawn[number][1].offset) * resolution / (BEAT * FINE)) if moves else 0
        for number, moves in zip(order, movable, strict=True)
    ]
    # A chord rolls upward, so that it still reads from the bottom.
    shifts = [
        shift for _, chord in groupby(zip(old, shifts, strict=True), lambda x: x[0]) for _, shift in sorted(chord)
    ]
    new = [
        min(max(tick + shift, min(first, tick)), max(last - 1, tick)) if moves else tick
        for tick, shift, moves in zip(old, shifts, movable, strict=True)
    ]
    released: dict[int, int] = {}
    for at, number in enumerate(order):
        note = track.notes[number]
        if movable[at]:
            after = new[at - 1] + (old[at] > old[at - 1]) if at else 0
            new[at] = max(new[at], after, min(released.get(note.pitch, 0), old[at]))
        else:
            released[note.pitch] = round(note.end * resolution)

    notes, changed = list(track.notes), []
    next_strike: dict[int, tuple[int, float]] = {}
    for at, number in reversed(list(enumerate(order))):
        note = notes[number]
        if movable[at]:
            if at + 1 < len(order):
                new[at] = min(new[at], new[at + 1] - (old[at + 1] > old[at]))
            length = round(note.duration * resolution)
            if note.pitch in next_strike:  # it may overlap the same key no more than it did
                strike, was = next_strike[note.pitch]
                length = min(length, strike - new[at] + max(round((note.end - was) * resolution), 0))
            notes[number] = Note(
                new[at] / resolution, length / resolution, note.pitch, VELOCITIES[drawn[number][0].velocity]
            )
            changed.append(notes[number])
        next_strike[note.pitch] = new[at], note.onset
    return replace(track, notes=notes, new=frozenset(changed))

"""Puts a take into the clip: from the model's bins back to beats, on the right tracks, around the musician's notes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from descant.model.fields import BEAT, DURATIONS, FINE, ON_GRID, VELOCITIES
from descant.model.head import DURATION as DURATION_FIELD
from descant.model.head import VELOCITY as VELOCITY_FIELD
from descant.music.clip import Clip, Track
from descant.music.events import Note
from descant.writing.controllers import neutralised
from descant.writing.feel import with_feel
from descant.writing.fitting import Fitting
from descant.writing.job import Job
from descant.writing.plan import Plan, Source, Written
from descant.writing.view import NOTE, PITCH, TRACK, Part

_HIT = 0.25  # beats; the longest that a new drum note lasts
_TICKS: list[float] = (DURATIONS * BEAT).tolist()


class Placement:
    """Takes a take's notes in order, in as many batches as suits the caller. The result does not depend on that."""

    def __init__(self, job: Job, plan: Plan, parts: Sequence[Part]) -> None:
        self._job, self._parts = job, parts
        self._start, self._end = job.lines[0], job.lines[-1]
        self._feel: list[Written] = []
        self._pads = [_pads(job.clip, part) if part.role == "drums" else {} for part in parts]
        self._velocities = [_own_velocities(job.clip.tracks[part.tracks[0]]) for part in parts]
        self.fittings: dict[int, Fitting] = {}  # by track
        for slot, part in enumerate(parts if job.task != "humanize" else ()):
            gone = _replaced(job, plan, slot, part)
            for index in part.tracks:
                notes = job.clip.tracks[index].notes
                kept = [note for number, note in enumerate(notes) if (index, number) not in gone] if gone else notes
                self.fittings[index] = Fitting(kept, plan.voices[slot].at_once, job.clip.resolution)

    def add(self, written: Sequence[Written]) -> None:
        changed = [item for item in written if not item.draft or item.draft.redrawn]
        if self._job.task == "humanize":
            self._feel += changed
        elif changed:
            by_track = defaultdict(list)
            for index, note, source in self._in_beats(changed):
                by_track[index].append((note, source))
            for index, notes in by_track.items():
                self.fittings[index].add(notes)

    def clip(self) -> Clip:
        job, tracks = self._job, list(self._job.clip.tracks)
        if job.task == "humanize":
            for index in job.tracks:
                tracks[index] = with_feel(job, index, self._feel)
        for index, fitting in self.fittings.items():
            fitting.settle(math.inf)
            new = fitting.settled
            tracks[index] = replace(tracks[index], notes=[*fitting.kept, *new], new=frozenset(new))
            if new and not job.drafter:
                tracks[index] = neutralised(job.clip, tracks[index], self._end)
        length = job.clip.length and max(job.clip.length, self._end)
        return replace(job.clip, tracks=tuple(tracks), written=(self._start, self._end), length=length)

    def _in_beats(self, written: Sequence[Written]) -> Iterator[tuple[int, Note, Note | None]]:
        """Each note with its track and the note it stands in for, whose exact values it keeps where not redrawn."""
        clip, start, end = self._job.clip, self._start, self._end
        resolution, tick = clip.resolution, 1 / clip.resolution
        onsets = [note.tick + (note.offset - ON_GRID) / FINE for note, _ in written]
        stops = [onset + _TICKS[note.duration] for onset, (note, _) in zip(onsets, written, strict=True)]
        times = (np.rint(self._job.ruler.beats([onsets, stops]) * resolution) / resolution).tolist()

        for (note, draft), onset, stop in zip(written, *times, strict=True):
            part, onset = self._parts[note.slot], min(max(onset, start), end - tick)
            index, pitch, hit = self._pads[note.slot].get(note.pitch, (part.tracks[0], note.pitch, _HIT))
            duration = max(min(hit if part.role == "drums" else stop - onset, end - onset), tick)
            velocity, source = self._velocities[note.slot][note.velocity], None
            if draft:
                source = clip.tracks[draft.source[0]].notes[draft.source[1]]
                if note.pitch == draft.note.pitch or index != draft.source[0]:  # a hit stays on its own track
                    index, pitch = draft.source[0], source.pitch
                if note.tick == draft.note.tick:
                    onset = source.onset
                    if DURATION_FIELD not in draft.redrawn or note.duration == draft.note.duration:
                        duration = source.duration
                if VELOCITY_FIELD not in draft.redrawn:
                    velocity = source.velocity
            yield index, Note(onset, round(duration * resolution) / resolution, pitch, velocity), source


def _replaced(job: Job, plan: Plan, slot: int, part: Part) -> set[Source]:
    """The musician's notes that make way: those to be redrawn, and all those in cells that are written afresh."""
    gone: set[Source] = set()
    for index in range(plan.first, plan.last) if len(part.rows) and job.task != "continue" else ():
        if (strikes := plan.strikes.get((index, slot))) is None:
            bar = plan.bars[index]
            rows = part.between(bar.start, bar.start + bar.fields.ticks, doubles=True)
            gone.update(map(tuple, rows[:, TRACK:].tolist()))
        else:
            gone.update(draft.source for strike in strikes for draft in strike.drafts if draft.redrawn)
    return gone


def _pads(clip: Clip, part: Part) -> dict[int, tuple[int, int, float]]:
    """For each of the model's drum pitches: the track that last played it, its pad there, and how long a hit is."""
    latest = part.rows[::-1][np.unique(part.rows[::-1, PITCH], return_index=True)[1]]
    notes = {row[PITCH]: (row[TRACK], clip.tracks[row[TRACK]].notes[row[NOTE]]) for row in latest.tolist()}
    return {pitch: (index, note.pitch, min(note.duration or _HIT / 2, _HIT)) for pitch, (index, note) in notes.items()}


def _own_velocities(track: Track) -> list[int]:
    """A velocity for each bin: the one that the musician used last, so that a flat 100 stays 100."""
    velocities = list(VELOCITIES)
    for note in track.notes[-256:]:
        velocities[note.velocity // 4] = note.velocity
    return velocities

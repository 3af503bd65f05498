"""The one form that all music takes in the arena, so that nothing but its notes says who wrote it."""

import math
from dataclasses import replace

from descant import Clip, Note, Track
from descant.arrays import Ints
from descant.model.fields import BEAT, DURATIONS, FINE, VELOCITIES
from descant.music.clip import SLOWEST_BPM
from descant.music.events import bar_length
from descant.music.grid import EARLY, Grid
from descant.music.roles import DRUM_CHANNEL
from descant.music.timing import Hints
from descant.writing.ruler import Ruler
from descant.writing.view import DURATION, PITCH, TICK, VELOCITY, Part, view_parts

PROMPT_BARS = 4
_FINE_DURATIONS: list[int] = (DURATIONS * BEAT * FINE).round().astype(int).tolist()
_ONE_VOICE = 1.1  # notes an onset; below this, a model gives a melody or a bass no second voice


def normal_form(clip: Clip, bars: int) -> Clip:
    """The prompt and the `bars` after it, with only what a model can write: no controllers, and values in its bins."""
    ruler = Ruler(Grid(replace(clip, length=1), Hints()), straighten=False)  # with a length, the grid is trusted
    meter = ruler.grid.meter(0)
    split, end = (round(bar_length(meter) * BEAT) * count for count in (PROMPT_BARS, PROMPT_BARS + bars))
    tracks = []
    for number, part in enumerate(view_parts(clip, ruler, range(len(clip.tracks)))):
        prompt = part.between(0, split)
        answer = part.between(split, math.ceil(end - EARLY * BEAT))  # in real music, a later note is the next bar's
        alone = _is_one_voice(part, prompt)
        notes = [*_notes(prompt, split, alone), *_notes(answer, end, alone)]
        if part.role == "drums":
            tracks.append(Track(notes, "Drums", 0, DRUM_CHANNEL, part.role))
        else:
            tracks.append(Track(notes, part.role.title(), clip.tracks[part.tracks[0]].program, number, part.role))
    bpm = round(float(clip.bpm_at(split / BEAT)))
    return replace(Clip.of(tracks, max(bpm, SLOWEST_BPM), meter), length=end / BEAT)


def _is_one_voice(part: Part, rows: Ints) -> bool:
    return part.role in ("melody", "bass") and len(rows) < _ONE_VOICE * len(set(rows[:, TICK]))


def _notes(rows: Ints, end: int, alone: bool) -> list[Note]:
    """Each stops by the `end` tick, and when its key is struck again. A voice that is `alone` has one key."""
    notes, struck = [], dict[int, int]()
    for row in reversed(rows.tolist()):
        tick, key = row[TICK], 0 if alone else row[PITCH]
        if length := min(_FINE_DURATIONS[row[DURATION]], (struck.get(key, end) - tick) * FINE):
            notes.append(Note(tick / BEAT, length / (BEAT * FINE), row[PITCH], VELOCITIES[row[VELOCITY]]))
        struck[key] = tick
    return notes

"""Each task picks the tracks and bars to write. Everything after that is shared."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from descant.errors import DescantError, blaming
from descant.moods import MOODS
from descant.music.clip import DEFAULT_METER, Clip
from descant.music.editing import find_tracks, with_parts, with_resumed_meter, with_roles
from descant.music.grid import Grid
from descant.music.keys import Key, estimate_key
from descant.music.summary import key_of
from descant.options import Options
from descant.writing.drafts import humanizing, varying
from descant.writing.job import Job
from descant.writing.ruler import Ruler
from descant.writing.view import is_effect

_RECENT_BARS = 16
_USUAL_BPM = 110
_EASY_TONICS = (0, 2, 4, 5, 7, 9)


def job_for(task: str, clip: Clip | None, options: Options, rng: np.random.Generator) -> Job:
    if clip is None:
        return _check_parts_named(_generate(options, rng))
    clip.require_notes()
    clip = with_roles(clip, options.role) if options.role else clip
    ruler = Ruler(Grid(clip, options.hints), straighten=task != "humanize")
    job = _EDITS[task](Job(task, options, clip, ruler, (), 0, 0))
    if not job.tracks:
        raise DescantError("the clip has no notes before its end")
    _check_parts_named(job)
    if options.key or options.scale or options.strict or options.mood:
        near = [ruler.grid.start(bar) for bar in (max(job.first - _RECENT_BARS, 0), job.last)]
        job = replace(job, key=_key_for(options, key_of(clip, *near) or key_of(clip)))
    return job


def _check_parts_named(job: Job) -> Job:
    for name in ("density", "length", "register", "polyphony", "grid"):
        for wanted in filter(None, getattr(job.options, name) or ()):
            with blaming(name):
                find_tracks(job.clip, wanted)
    return job


def _generate(options: Options, rng: np.random.Generator) -> Job:
    mood = MOODS[options.mood] if options.mood else None
    clip = Clip.of((), options.bpm or (mood.bpm if mood else _USUAL_BPM), options.meter or DEFAULT_METER)
    clip = with_parts(clip, options.parts)
    if options.chords:
        chords = [chord for bar in options.chords for chord in bar if chord]
        tones = [tone for chord in [*chords, chords[0]] for tone in (chord.root, *chord.classes)]
        key = _key_for(options, estimate_key(np.bincount(tones, minlength=12).astype(float)))
    else:
        drawn = Key(int(rng.choice(_EASY_TONICS)), mood.scale if mood else "major" if rng.random() < 0.6 else "minor")
        key = _key_for(replace(options, mood=None), drawn)
    added = dict(enumerate(options.parts))
    return Job("generate", options, clip, Ruler(Grid(clip, options.hints)), list(added), 0, options.bars, added, key)


def _continue(job: Job) -> Job:
    end = job.ruler.grid.bars
    tracks = _chosen(job) or _sounding(job, end - _RECENT_BARS, end) or _sounding(job, 0, end)
    clip = with_resumed_meter(job.clip, job.ruler.grid.resumed_meter)
    return replace(job, clip=clip, tracks=tracks, first=end, last=end + job.options.bars)


def _accompany(job: Job) -> Job:
    added = dict(enumerate(job.options.add, len(job.clip.tracks)))
    clip = with_parts(job.clip, job.options.add)
    return replace(job, clip=clip, tracks=list(added), added=added, last=job.ruler.grid.bars)


def _fill(job: Job) -> Job:
    if not job.options.range:
        raise DescantError("say which bars to fill, as in 5-6", "range")
    first, last = _range(job)
    before, after = set(_sounding(job, first - 2, first)), set(_sounding(job, last, last + 2))
    inside = {*_sounding(job, first, last), *(before & after)}
    tracks = _chosen(job) or sorted(inside or before | after) or _sounding(job, 0, job.ruler.grid.bars)
    return replace(job, tracks=tracks, first=first, last=last)


def _vary(job: Job) -> Job:
    return replace(_rewrite(job), drafter=partial(varying, job.options.amount, job.options.keep))


def _humanize(job: Job) -> Job:
    return replace(_rewrite(job), drafter=humanizing)


def _rewrite(job: Job) -> Job:
    first, last = _range(job)
    sounding = _sounding(job, first, last)
    if not (tracks := [index for index in _chosen(job) or sounding if index in sounding]):
        raise DescantError(f"there are no notes to {job.task} in bars {first + 1}-{last}")
    return replace(job, tracks=tracks, first=first, last=last)


_EDITS: dict[str, Callable[[Job], Job]] = {
    "continue": _continue,
    "accompany": _accompany,
    "fill": _fill,
    "vary": _vary,
    "humanize": _humanize,
}


def _range(job: Job) -> tuple[int, int]:
    bars = job.ruler.grid.bars
    first, last = job.options.range or (1, bars)
    if last > bars:
        raise DescantError(f"the clip has only {bars} bar{'s' * (bars > 1)}; use continue to go past its end", "range")
    return first - 1, last


def _chosen(job: Job) -> Sequence[int]:
    with blaming("tracks"):
        return sorted({index for wanted in job.options.tracks or () for index in find_tracks(job.clip, wanted)})


def _sounding(job: Job, first: int, last: int) -> list[int]:
    """The tracks with a note in these bars. Sound effects count only in a clip that has nothing else."""
    only_effects = all(map(is_effect, job.clip.tracks))
    found = []
    for index, track in enumerate(job.clip.tracks):
        bars = job.ruler.grid.bars_of(track.table[:, 0])
        if ((bars >= first) & (bars < last)).any() and (only_effects or not is_effect(track)):
            found.append(index)
    return found


def _key_for(options: Options, heard: Key | None) -> Key | None:
    """A mood takes music that has a key to its relative major or minor, so that nothing clashes."""
    key = options.key or heard
    if options.scale:
        return Key(key.tonic if key else 0, options.scale)
    if key and options.mood and not options.key and key.minor != Key(0, MOODS[options.mood].scale).minor:
        return Key((key.tonic + 3) % 12) if key.minor else Key((key.tonic + 9) % 12, "minor")
    return key

"""What the contestants are asked to continue: one of Descant's sketches, or a passage from the listener's folder."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

import descant
from descant import Clip, DescantError
from descant.music.events import bar_length
from descant.music.passages import lead_track, stretches
from descant.writing.view import is_effect
from descant_bridge.arena.normal import PROMPT_BARS, normal_form
from descant_bridge.arena.sketches import ENSEMBLES, MELODIES

_MOST_TRACKS = 4
_FARTHEST_KEY = 3  # semitones


@dataclass(frozen=True)
class Brief:
    whole: Clip  # in normal form: the prompt, and what really followed it, if anything did
    bars: int  # to be written
    source: str  # a title or a file's name, which is told after the vote

    @classmethod
    def of(cls, clip: Clip, bars: int, source: str) -> "Brief":
        return cls(normal_form(clip, bars), bars, source)

    @property
    def split(self) -> float:
        """The beat at which the answers begin."""
        return PROMPT_BARS * bar_length(self.whole.meters[0])

    @cached_property
    def prompt(self) -> Clip:
        tracks = [replace(t, notes=[note for note in t.notes if note.onset < self.split]) for t in self.whole.tracks]
        return replace(self.whole, tracks=tracks, length=self.split)

    @cached_property
    def id(self) -> str:
        """Of the first part's tune, so that a passage is known again with other parts around it, or louder."""
        return hashlib.sha256(self.prompt.tracks[0].table[:, [0, 2]].tobytes()).hexdigest()[:16]


def own_briefs(bars: int, ensembles: bool, chance: Random) -> Iterator[Brief]:
    """Endless. Each comes round once before any comes again, in another key."""
    sketches = [*MELODIES, *ENSEMBLES * ensembles]
    while True:
        for sketch in chance.sample(sketches, len(sketches)):
            yield Brief.of(sketch.clip(chance.randint(-_FARTHEST_KEY, _FARTHEST_KEY)), bars, sketch.title)


def folder_briefs(
    files: Sequence[Path], bars: int, ensembles: bool, chance: Random, heard: set[str] | None
) -> Iterator[Brief]:
    """Given `heard`, none of those and no passage twice. A file is read when it is drawn, so any number will do."""
    files = list(files)
    while files:
        path = files[drawn := chance.randrange(len(files))]
        fresh = []
        with suppress(DescantError):
            fresh = [brief for brief in _passages(path, bars, ensembles) if brief.id not in (heard or ())]
        if not fresh:
            del files[drawn]
            continue
        brief = chance.choice(fresh)
        if heard is not None:
            heard.add(brief.id)
        yield brief


def _passages(path: Path, bars: int, ensembles: bool) -> list[Brief]:
    """With as many parts as play throughout, the melody first."""
    clip = descant.load(path)
    lead = lead_track(clip)
    others = [track for track in clip.tracks if ensembles and track is not lead and not is_effect(track)]
    others.sort(key=lambda track: -len(set(track.table[:, 0] // 4)))
    tracks = [*filter(None, [lead]), *others][:_MOST_TRACKS]
    while not all(track.drums for track in tracks):
        cut = stretches(clip, tracks, PROMPT_BARS + bars)
        briefs = [(Brief.of(passage, bars, path.name), lines[-1]) for passage, lines in cut]
        if sound := [brief for brief, end in briefs if brief.whole.length == end and _all_play(brief.prompt)]:
            return sound
        tracks.pop()
    return []


def _all_play(clip: Clip) -> bool:
    return all(track.notes for track in clip.tracks)

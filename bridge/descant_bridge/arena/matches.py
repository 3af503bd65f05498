"""Makes matches, and says what the listener may know of one before the vote and after it."""

import math
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from descant import Clip, DescantError, Note
from descant.music import statistics
from descant.music.events import note_table
from descant.protocol.handler import Event
from descant_bridge.arena.briefs import Brief
from descant_bridge.arena.contestants import Contestant
from descant_bridge.arena.normal import PROMPT_BARS, normal_form
from descant_bridge.arena.sketches import ENSEMBLES, MELODIES

_TRIES = 20
_HEAD_START = 5  # votes; with fewer, a newcomer would be in nearly every match
_NO_PASSAGE = (
    f"the folder has no passage left to hear. A passage is {PROMPT_BARS} bars and then --bars more, played to a click"
    " in one meter, of 3 quarter notes or more; against the real continuation, each is heard once"
)


class Side(NamedTuple):
    contestant: Contestant
    notes: Sequence[Sequence[Note]]  # by track


class Match(NamedTuple):
    id: str
    brief: Brief
    seed: int
    sides: Sequence[Side]

    def blind(self) -> Event:
        """All that is sent before the vote. A side is its notes alone; the seed would let one write them again."""
        prompt = self.brief.prompt
        return {
            "match": self.id,
            "bpm": round(prompt.tempos[0]),
            "meter": prompt.meters[0],
            "prompt_bars": PROMPT_BARS,
            "answer_bars": self.brief.bars,
            "tracks": [{"program": t.program, "drums": t.drums, "notes": t.notes} for t in prompt.tracks],
            "sides": [side.notes for side in self.sides],
        }

    def revealed(self) -> Event:
        sides = [
            {"id": contestant.id, "name": contestant.name, **_figures(self.brief.prompt, notes)}
            for contestant, notes in self.sides
        ]
        return {"source": self.brief.source, "seed": self.seed, "sides": sides}


def suits_ensembles(field: Sequence[Contestant]) -> bool:
    """Whether all can continue several parts. If one cannot, none is asked to, or the brief would say who plays."""
    melody, ensemble = (Brief.of(sketches[0].clip(), 1, "") for sketches in (MELODIES, ENSEMBLES))
    suits = True
    for contestant in field:
        try:
            contestant.answer(ensemble, 0)
        except DescantError:
            suits = False
    for contestant in field:
        try:
            contestant.answer(melody, 0)
        except DescantError as error:
            raise DescantError(f"contestant {contestant.name!r} cannot continue a melody: {error}") from None
    return suits


def make_match(field: Sequence[Contestant], briefs: Iterator[Brief], votes: Mapping[str, int], chance: Random) -> Match:
    """Any pair may meet, and those with few `votes` more often."""
    pairs = list(combinations(field, 2))
    weights = [sum(1 / (_HEAD_START + votes.get(one.id, 0)) for one in pair) for pair in pairs]
    for _ in range(_TRIES):
        if not (brief := next(briefs, None)):
            raise DescantError(_NO_PASSAGE)
        (pair,), seed = chance.choices(pairs, weights), chance.getrandbits(32)
        with suppress(Exception):  # whatever was said of a failure could name a side
            sides = [Side(one, _answered(brief, one.answer(brief, seed))) for one in pair]
            chance.shuffle(sides)  # only now, so that the order of the work says nothing
            return Match(secrets.token_urlsafe(16), brief, seed, sides)
    raise DescantError("no match could be made; if a contestant's file has changed, start the arena again")


def _answered(brief: Brief, clip: Clip) -> list[list[Note]]:
    tracks = normal_form(replace(brief.whole, tracks=clip.tracks), brief.bars).tracks
    return [[note for note in track.notes if note.onset >= brief.split] for track in tracks]


def _figures(prompt: Clip, notes: Sequence[Sequence[Note]]) -> Event:
    """Over the pitched parts. None where there are too few notes."""
    pitched = [
        (note_table(new), track.table) for track, new in zip(prompt.tracks, notes, strict=True) if not track.drums
    ]
    shares = [(statistics.repetition(new, before), len(new)) for new, before in pitched]
    known = [share for share in shares if not math.isnan(share[0])]
    divergence = statistics.corpus_divergence(np.concatenate([new for new, _ in pitched]))
    return {
        "repetition": sum(share * count for share, count in known) / sum(c for _, c in known) if known else None,
        "corpus_divergence": None if math.isnan(divergence) else divergence,
    }

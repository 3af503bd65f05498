"""Reads the phrase in a `ports.play` request."""

from collections.abc import Mapping
from typing import Any

from descant import values
from descant.errors import DescantError
from descant.music.grid import Grid
from descant.music.timing import Hints
from descant.protocol.clips import read_clip, read_field
from descant_bridge import limits
from descant_bridge.ports.player import Phrase

_BEAT = values.number(-1e9, 1e9)


def read_phrase(request: Mapping[str, Any], number: int) -> Phrase:
    """It lasts for the clip's `beats`, or else for its whole bars, of which a pickup ends the first."""
    clip = read_clip(request)
    if (count := sum(len(track.notes) for track in clip.tracks)) > limits.PHRASE_NOTES:
        raise DescantError(f"has {count:,} notes; the limit for a phrase is {limits.PHRASE_NOTES:,}", "clip")
    if clip.length:
        start, end = 0.0, clip.length
    else:
        clip.require_notes()
        grid = Grid(clip, Hints())
        start, end = grid.beats(grid.lines[[0, grid.bars]]).tolist()
    notes = [
        (max(onset - start, 0), duration, pitch, velocity, track.channel)
        for track in clip.tracks
        for onset, duration, pitch, velocity in track.notes
        if onset < end
    ]
    loop, at = read_field(request, "loop", values.flag), read_field(request, "at", _BEAT)
    return Phrase(number, sorted(notes), end - start, bool(loop), at if loop else None)

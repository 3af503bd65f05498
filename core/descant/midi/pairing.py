"""Pairs note-ons with the note-offs that end them."""

from typing import NamedTuple

import numpy as np

from descant.arrays import Flags, Ints
from descant.midi.smf import ORDER, PITCH, STATUS, TICK, VELOCITY, RawTrack
from descant.music.events import LAST, NOTE_OFF, NOTE_ON


class Pairs(NamedTuple):
    """Rows as in `RawTrack.keys`."""

    ons: Ints
    offs: Ints  # one for each of `ons`
    strays: Ints  # the note-offs that end nothing


def pressed(keys: Ints) -> Flags:
    """Which rows start a note. A note-on of velocity 0 ends one."""
    return (keys[:, STATUS] >= NOTE_ON) & (keys[:, VELOCITY] > 0)


def pair(track: RawTrack) -> Pairs:
    """On each channel and pitch, first goes with first. A note that is never released lasts to the track's end."""
    keys = track.keys[np.argsort(_voices(track.keys), kind="stable")]
    down = pressed(keys)
    ons, offs = keys[down], keys[~down]
    partners = _partners(ons, offs)
    released = partners >= 0
    endings = np.empty_like(ons)
    endings[:] = track.events[-1][0], LAST, NOTE_OFF, 0, 64
    endings[:, STATUS] |= ons[:, STATUS] & 0x0F
    endings[released] = offs[partners[released]]
    return Pairs(ons, endings, np.delete(offs, partners[released], 0))


def _voices(keys: Ints) -> Ints:
    return (keys[:, STATUS] & 0x0F) << 7 | keys[:, PITCH]


def _partners(ons: Ints, offs: Ints) -> Ints:
    """For each of `ons`, an index into `offs` or -1. Both are sorted by voice, then by order."""
    voices, off_voices = _voices(ons), _voices(offs)
    firsts, stops = np.searchsorted(off_voices, voices), np.searchsorted(off_voices, voices, "right")
    waiting = np.searchsorted(voices, voices, "right") - np.arange(len(ons))
    off_ticks, off_orders = offs[:, TICK].tolist(), offs[:, ORDER].tolist()
    columns = (column.tolist() for column in (ons[:, TICK], ons[:, ORDER], firsts, stops, waiting))
    partners, at = [], 0
    for tick, order, first, stop, needed in zip(*columns, strict=True):
        if at < first:
            at = first
        # An off listed just before its on is a note of no length, unless there are offs to spare.
        while at < stop and off_orders[at] < order and (off_ticks[at] < tick or stop - at > needed):
            at += 1
        if at < stop:
            partners.append(at)
            at += 1
        else:
            partners.append(-1)
    return np.array(partners, np.int64)

"""Which songs are versions or parts of one piece, by their titles and by the music that they share."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from descant.arrays import Ints
from descant.model.fields import DRUMS
from descant_exporters.shard import Song

_PHRASE = 12  # intervals in a row
_FEWEST_INTERVALS = 5  # different ones in a phrase; scales, trills and most broken chords are anyone's
_SHARED_PHRASES = 24  # link two songs, as does half of all that the shorter has
_MIXERS = np.random.default_rng(0).integers(1, 2**62, _PHRASE) | 1

_ASIDES = re.compile(r"\(.*?\)|\[.*?\]")
_VERSION = re.compile(
    r"(?:\.\d{1,2}| (?:v|ver|version|take|part|pt|mov|mvt|movement)[ .]*\d+"
    r"| (?:copy|final|edit|live|remix|new|old)(?: \d+)?)$"
)
# A file that is named for its track or for nothing belongs to the piece that its folder names.
_UNTITLED = re.compile(r"(?:untitled|track|melody|lead|vocals?|bass|chords|drums|piano|score|export|midi)")


def connected_groups(songs: Sequence[Song]) -> list[int]:
    """For each song, the index of the first song that a chain of shared titles or music leads to."""
    leaders = list(range(len(songs)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    for pair in (*_sharing_a_title(songs), *_sharing_music(songs)):
        first, second = sorted(map(leader, pair))
        leaders[second] = first
    return [leader(index) for index in range(len(songs))]


def title(name: str) -> str:
    """A file's name without its spelling and its marks of a version: "Let_It_Be (live) v2.mid" is "letitbe"."""
    path = PurePosixPath(name)
    text = re.sub(r"[\s_-]+", " ", _ASIDES.sub(" ", unicodedata.normalize("NFKD", path.stem).casefold())).strip()
    while (shorter := _VERSION.sub("", text)) != text:
        text = shorter
    letters = re.sub(r"\W", "", text)
    if not letters or letters.isdigit():  # a number means something only within its folder
        return f"{path.parent}/{letters or path.name}"
    return f"{path.parent}/" if path.parent.name and _UNTITLED.fullmatch(letters) else letters


def _sharing_a_title(songs: Sequence[Song]) -> Iterator[tuple[int, int]]:
    firsts: dict[str, int] = {}
    for index, song in enumerate(songs):
        yield firsts.setdefault(title(song.name), index), index


def _sharing_music(songs: Sequence[Song]) -> Iterator[tuple[int, int]]:
    """Each phrase is counted between one owner and the next, not between all, so the work grows as the corpus does."""
    phrases = [_phrases(song) for song in songs]
    sizes = np.array([len(own) for own in phrases])
    everything = np.concatenate(phrases)
    order = np.argsort(everything, kind="stable")
    owners, again = np.repeat(np.arange(len(songs)), sizes)[order], np.diff(everything[order]) == 0
    pairs, shared = np.unique(owners[:-1][again] * len(songs) + owners[1:][again], return_counts=True)
    first, second = np.divmod(pairs, len(songs))
    linked = shared >= np.minimum(np.minimum(sizes[first], sizes[second]) / 2, _SHARED_PHRASES)
    return zip(first[linked].tolist(), second[linked].tolist(), strict=True)


def _phrases(song: Song) -> Ints:
    """Hashes that a change of key, tempo, instrument or place in the file leaves as they are."""
    lines = [_intervals(rows) for kind, rows in zip(song.instruments, song.tracks, strict=True) if kind != DRUMS]
    # Songs share their beats, so drums count only when alone, and with their velocities.
    lines = lines or [rows[:, 1] * 32 + rows[:, 3] for rows in song.tracks]
    hashes = [np.empty(0, np.int64)]
    for line in (line for line in lines if len(line) >= _PHRASE):
        runs = sliding_window_view(line, _PHRASE)
        varied = np.count_nonzero(np.diff(np.sort(runs)), axis=1) + 1 >= _FEWEST_INTERVALS
        hashes.append(runs[varied] @ _MIXERS)
    distinct = np.unique(np.concatenate(hashes))
    return distinct if len(distinct) else np.array([hash(tuple(np.concatenate(lines).tolist()))])


def _intervals(rows: Ints) -> Ints:
    """Between the top notes of successive chords, without repeated notes."""
    tops = rows[np.diff(rows[:, 0], append=-1) != 0, 1]
    steps = np.diff(tops)
    return np.asarray(steps[steps != 0])

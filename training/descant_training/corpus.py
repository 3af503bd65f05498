"""A folder of MIDI or of packed shards, split so that no piece is on two sides."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from multiprocessing.pool import Pool, ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

import descant
from descant import DescantError
from descant.midi.folders import midi_files
from descant_exporters.shard import Song, read_shard
from descant_training.grouping import connected_groups
from descant_training.reading import song_of

MANIFEST_VERSION = 1
NOT_STATED = "not stated"
SIDES = ("train", "valid", "test")
LICENCES = {"lakh": "CC BY 4.0", "pop909": "MIT", "groove": "CC BY 4.0"}  # of the shipped corpus's sources
SIDE_NAMES = {side: side for side in SIDES} | {"training": "train", "validation": "valid", "val": "valid"}
_MOST_HELD_OUT = 300  # songs
_MANY_FILES = 2000  # worth starting a process on each core for


class Entry(NamedTuple):
    song: Song
    checksum: str  # SHA-256 of its file, which for a packed song is the shard
    licence: str
    side: str


@dataclass(frozen=True)
class Corpus:
    path: Path
    entries: Sequence[Entry]
    skipped: Sequence[str]  # a line for each file that is left out
    split: str  # how the sides were chosen

    @property
    def train(self) -> list[Song]:
        return self.side("train")

    @property
    def valid(self) -> list[Song]:
        return self.side("valid")

    @property
    def test(self) -> list[Song]:
        return self.side("test")

    def side(self, side: str) -> list[Song]:
        return [entry.song for entry in self.entries if entry.side == side]

    @cached_property
    def id(self) -> str:
        files = [(entry.checksum, entry.side, entry.song.group) for entry in self.entries]
        return hashlib.sha256(json.dumps(files).encode()).hexdigest()[:16]

    def summary(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "folder": self.path.resolve().name,
            "split": self.split,
            "songs": {side: len(self.side(side)) for side in SIDES},
            "notes": {side: sum(len(rows) for song in self.side(side) for rows in song.tracks) for side in SIDES},
            "licences": {entry.song.source: entry.licence for entry in self.entries},
            "skipped": len(self.skipped),
        }

    def manifest(self) -> dict[str, Any]:
        files = [
            {"file": song.name, "sha256": checksum, "source": song.source, "licence": licence}
            | {"side": side, "group": song.group}
            for song, checksum, licence, side in self.entries
        ]
        return {"manifest_version": MANIFEST_VERSION, **self.summary(), "files": files, "skipped": list(self.skipped)}


def load_corpus(path: Path, seed: int = 0, held_out: float = 0.1, licence: str = NOT_STATED) -> Corpus:
    """`held_out` is the share of songs to hold out, where the corpus has not set any aside itself."""
    if not path.exists():
        raise DescantError(f"{path}: no such folder")
    if not path.is_dir():
        raise DescantError(f"{path}: this is a file; give the folder that holds the music")
    if shards := [shard for shard in sorted(path.glob("*.xz")) if shard.name.startswith(SIDES)]:
        entries = [entry for shard in shards for entry in _packed(shard, licence)]
        return divide(path, entries, [], seed, held_out)

    source = path.resolve().name
    files = midi_files(path)
    entries, skipped = read_files(path, files, partial(_plain_song, source), licence)
    if not entries:
        raise DescantError(f"{path}: none of its MIDI files can be used ({skipped[0]})")
    entries = [entry._replace(side=_stated_side(entry.song.name)) for entry in grouped(entries)]
    return divide(path, entries, skipped, seed, held_out)


def read_files(
    root: Path, files: Sequence[Path], read: Callable[[Path], Song], licence: str
) -> tuple[list[Entry], list[str]]:
    """Those that can be read, all on the training side, and a line for each of the others."""
    with Pool() if len(files) >= _MANY_FILES else ThreadPool(1) as pool:
        attempts = pool.imap(partial(_entry, root, read, licence), files, 8)
        results = list(tqdm(attempts, "reading", len(files), leave=False, disable=None, delay=1))
    return [entry for entry in results if isinstance(entry, Entry)], [line for line in results if isinstance(line, str)]


def grouped(entries: Sequence[Entry]) -> list[Entry]:
    groups = connected_groups([entry.song for entry in entries])
    return [entry._replace(song=replace(entry.song, group=group)) for entry, group in zip(entries, groups, strict=True)]


def divide(path: Path, entries: Sequence[Entry], skipped: Sequence[str], seed: int, held_out: float) -> Corpus:
    """Keeps the sides that the entries have, and holds some out if none is."""
    # A piece that is on two sides stays on the later one, whose score it would otherwise flatter.
    homes = {entry.song.group: entry for entry in sorted(entries, key=lambda entry: SIDES.index(entry.side))}
    leaks = [
        f"{entry.song.name}: the same piece as {home.song.name}, which is held out"
        for entry in entries
        if (home := homes[entry.song.group]).side != entry.side
    ]
    entries = [entry for entry in entries if homes[entry.song.group].side == entry.side]
    training = Counter(entry.song.group for entry in entries if entry.side == "train")
    if not training:
        raise DescantError(f"{path}: all of its songs are held out, and none is left to train on")

    if any(entry.side == "valid" for entry in entries):
        split = "the corpus's own"
    elif len(training) > 1:
        split, chosen = "by connected groups of titles and content", _chosen_groups(training, seed, held_out)
        entries = [entry._replace(side="valid") if entry.song.group in chosen else entry for entry in entries]
    else:
        split = "one piece only, so its last bars are held out, and the held-out loss flatters it"
        entries = [part for entry in entries for part in (_cut(path, entry) if entry.side == "train" else [entry])]
    return Corpus(path, entries, [*skipped, *leaks], split)


def _chosen_groups(sizes: Counter[int], seed: int, share: float) -> set[int]:
    room = min(max(round(share * sizes.total()), 1), _MOST_HELD_OUT)
    chosen = set[int]()
    for group in np.random.default_rng(seed).permutation(sorted(sizes)).tolist():
        if sizes[group] <= room and len(chosen) < len(sizes) - 1:
            chosen.add(group)
            room -= sizes[group]
    return chosen or {min(sizes, key=sizes.__getitem__)}


def _cut(path: Path, entry: Entry) -> list[Entry]:
    """Before the bar in which the last fifth of its notes begins."""
    song = entry.song
    bars = np.sort(np.searchsorted(song.lines, np.concatenate([rows[:, 0] for rows in song.tracks]), "right") - 1)
    at = int(bars[len(bars) * 4 // 5])
    if at == bars[0]:
        raise DescantError(f"{path}: too little music to learn from and to hold some out; add another piece")
    return [
        entry._replace(song=song.excerpt(0, at)),
        entry._replace(song=song.excerpt(at, len(song.bars)), side="valid"),
    ]


def _plain_song(source: str, file: Path) -> Song:
    return song_of(descant.load(file), source=source)


def _entry(root: Path, read: Callable[[Path], Song], licence: str, file: Path) -> Entry | str:
    name = file.relative_to(root).as_posix()
    try:
        return Entry(replace(read(file), name=name), _checksum(file), licence, "train")
    except DescantError as error:
        return f"{name}: {str(error).removeprefix(f'{file}: ')}"


def _packed(shard: Path, licence: str) -> list[Entry]:
    songs, checksum = read_shard(shard), _checksum(shard)
    side = next(side for side in SIDES if shard.name.startswith(side))
    return [Entry(song, checksum, LICENCES.get(song.source, licence), side) for song in songs]


def _stated_side(name: str) -> str:
    folders = name.lower().split("/")[:-1]
    return next((SIDE_NAMES[folder] for folder in folders if folder in SIDE_NAMES), "train")


def _checksum(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()

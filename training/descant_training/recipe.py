"""Rebuilds the shipped corpus from downloads of its sources: `python -m descant_training.recipe --help`."""

import csv
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from descant import DescantError
from descant.files import write_whole
from descant.model.fields import DRUMS
from descant_exporters.shard import shard_bytes
from descant_training.corpus import LICENCES, SIDE_NAMES, Corpus, Entry, divide, grouped, read_files
from descant_training.history import write_json
from descant_training.sources import groove_song, lakh_song, pop909_song

_HELD_OUT = 0.02
_SHARD_SONGS = 1600
_OPENING = 200  # notes that identify a track


def rebuild(lakh: Path, pop909: Path, groove: Path, output: Path) -> Corpus:
    """Writes shards that `descant train` reads, and a manifest of the files in them."""
    lakh, pop909, groove = lakh.resolve(), pop909.resolve(), groove.resolve()
    takes = _groove_sides(groove)
    sources = [
        ("lakh", lakh, sorted(lakh.glob("*/*.mid")), lakh_song),
        ("pop909", pop909, sorted(pop909.glob("*/[0-9][0-9][0-9].mid")), pop909_song),
        ("groove", groove, list(takes), groove_song),
    ]
    for source, folder, files, _ in sources:
        if not files:
            raise DescantError(f"{folder}: the files of {source} are not in this folder")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise DescantError(f"{output}: this is not an empty folder")
    output.mkdir(parents=True, exist_ok=True)

    entries, skipped = list[Entry](), list[str]()
    for source, folder, files, read in sources:
        usable, bad = read_files(folder.parent, files, read, LICENCES[source])
        entries, skipped = entries + usable, skipped + bad
    entries = grouped(list(_without_copies(entries, skipped)))
    songs = divide(output, [entry for entry in entries if entry.song.source != "groove"], skipped, 0, _HELD_OUT)
    drums = [e._replace(side=takes[groove.parent / e.song.name]) for e in entries if e.song.source == "groove"]
    both = divide(output, [*songs.entries, *drums], songs.skipped, 0, _HELD_OUT)
    corpus = Corpus(output, both.entries, both.skipped, f"{songs.split}; Groove keeps its own")

    training = corpus.train
    shards = {
        f"train-{at // _SHARD_SONGS}": training[at : at + _SHARD_SONGS] for at in range(0, len(training), _SHARD_SONGS)
    }
    shards |= {"valid": corpus.valid, "test": corpus.test}
    write_whole({output / f"{name}.xz": shard_bytes(inside) for name, inside in shards.items() if inside})
    write_json(output / "manifest.json", corpus.manifest())
    return corpus


def _groove_sides(folder: Path) -> dict[Path, str]:
    """Its beats, without its fills."""
    try:
        with (folder / "info.csv").open(encoding="utf-8") as table:
            beats = [take for take in csv.DictReader(table) if take["beat_type"] == "beat"]
        return {folder / take["midi_filename"]: SIDE_NAMES[take["split"]] for take in beats}
    except (OSError, ValueError, KeyError) as error:
        raise DescantError(f"{folder}: Groove's info.csv is missing or damaged") from error


def _without_copies(entries: Sequence[Entry], skipped: list[str]) -> Iterator[Entry]:
    """Lakh has many files of one arrangement: most of their long tracks open with the same intervals."""
    seen = set[bytes]()
    for entry in entries:
        openings = {
            np.diff(rows[:_OPENING, 1]).astype(np.int8).tobytes()
            for kind, rows in zip(entry.song.instruments, entry.song.tracks, strict=True)
            if kind != DRUMS and len(rows) >= _OPENING and len(np.unique(rows[:, 1])) >= 8
        }
        if len(openings & seen) > len(openings) / 2:
            skipped.append(f"{entry.song.name}: a copy of an earlier file")
        else:
            yield entry
        seen |= openings


def main() -> None:
    parser = ArgumentParser("python -m descant_training.recipe", description="Rebuild the shipped corpus.")
    parser.add_argument("lakh", type=Path, help="the clean_midi folder of the Lakh MIDI Dataset")
    parser.add_argument("pop909", type=Path, help="the POP909 folder, with a numbered folder for each song")
    parser.add_argument("groove", type=Path, help="the Groove MIDI Dataset's folder, with its info.csv")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder for the shards")
    arguments = parser.parse_args()
    try:
        corpus = rebuild(arguments.lakh, arguments.pop909, arguments.groove, arguments.output)
    except (DescantError, OSError) as error:
        sys.exit(f"descant: {error}")
    print(f"{len(corpus.train):,} songs to train on, {len(corpus.valid):,} held out, {len(corpus.skipped):,} skipped")


if __name__ == "__main__":
    main()

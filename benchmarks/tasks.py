"""The targets for whole tasks, on the examples and on real songs."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import descant
from benchmarks.harness import DESCANT, EXAMPLES, SHARED, Row, ms, side_by_side
from descant import Clip
from descant.music.editing import excerpt

# A fresh, small process, because a child's peak memory starts from its parent's.
_PEAK = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"


def rows() -> Iterator[Row]:
    for name in ("melody", "duet"):
        yield _takes(name, descant.load(EXAMPLES / f"{name}.mid"))
    yield _styled(descant.load(EXAMPLES / "duet.mid"))
    with tempfile.TemporaryDirectory() as folder:
        output = str(Path(folder, "out.mid"))
        yield from _command(output)
        if not (songs := {path: descant.load(path) for path in sorted(SHARED.glob("music/songs/*.mid"))}):
            yield Row("real songs", "not run: they are expected in ../shared/music/songs")
            return
        bands = {path: song for path, song in songs.items() if len(song.tracks) >= 5}
        longest = min(bands, key=lambda path: abs(_seconds(bands[path]) - 300))
        yield _long_continuation(longest)
        yield from _added_bass([song for song in bands.values() if _seconds(song) >= 180][:9])


def _takes(name: str, clip: Clip) -> Row:
    def write(takes: int) -> None:
        for seed in range(8):
            descant.extend(clip, seed=seed, takes=takes)

    one, four = side_by_side(partial(write, 1), partial(write, 4), rounds=5)
    return Row(f"4 takes of the {name}", f"{four / one:.2f}x one ({ms(one / 8)})", "at most 2.2x", four <= 2.2 * one)


def _styled(clip: Clip) -> Row:
    """Humanizing draws the same number of notes under any style."""
    calls = (partial(descant.humanize, clip, seed=1, style=style) for style in (None, "bach:0.7,brahms:0.3"))
    plain, styled = side_by_side(*calls, rounds=100)
    return Row("a note with two styles", f"{styled / plain:.2f}x one without", "under 1.03x", styled < 1.03 * plain)


def _run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def _command(output: str) -> Iterator[Row]:
    command = (DESCANT, "continue", EXAMPLES / "melody.mid", "-o", output)
    ours, bare = side_by_side(partial(_run, *command), partial(_run, sys.executable, "-c", "import numpy, mido"))
    measured = f"{ms(ours)}, {ours / bare:.2f}x importing NumPy and mido"
    yield Row("the whole command, 8 bars of melody", measured, "under 3x", ours < 3 * bare)
    peak = int(_run(sys.executable, "-c", _PEAK, *command).split()[-1]) * (1 if sys.platform == "darwin" else 1024)
    yield Row("its peak memory", f"{peak / 1e6:.0f} MB", "under 150 MB", peak < 150e6)


def _beats(song: Clip) -> float:
    return max(track.notes[-1].onset for track in song.tracks)


def _seconds(song: Clip) -> float:
    return float((60 / song.bpm_at(range(int(_beats(song))))).sum())


def _notes(song: Clip) -> int:
    return sum(len(track.notes) for track in song.tracks)


def _cut(song: Clip, start: float, end: float) -> Clip:
    piece = excerpt(song, start, end)
    return replace(piece, tracks=[track for track in piece.tracks if track.notes])


def _long_continuation(path: Path) -> Row:
    song = descant.load(path)
    end = (_beats(song) - 32) // 4 * 4  # before the band winds down
    whole, tail = (_cut(song, start, end).to_bytes() for start in (0, end - 128))

    def go_on(data: bytes) -> None:
        descant.extend(descant.from_bytes(data), bars=4, seed=1)

    reading, long, short = side_by_side(partial(descant.from_bytes, whole), partial(go_on, whole), partial(go_on, tail))
    measured = (
        f"{ms(long)}, {long / (short + reading):.2f}x its last 32 bars ({ms(short)}) plus reading ({ms(reading)})"
    )
    work = f"4 more bars of a five-minute arrangement ({_notes(song):,} notes)"
    return Row(work, measured, "about 1x", long <= 1.1 * (short + reading))


def _added_bass(songs: list[Clip]) -> Iterator[Row]:
    def band(song: Clip) -> Clip:
        without = replace(song, tracks=[track for track in song.tracks if track.role != "bass"])
        return _cut(without, 0, _beats(song) * 180 / _seconds(song) // 4 * 4)

    def add(clip: Clip) -> partial[Clip]:
        return partial(descant.accompany, clip, add="bass", seed=1)

    bands = list(map(band, songs))
    times = side_by_side(*map(add, bands), rounds=2)
    measured = f"median {ms(median(times))}, slowest of {len(bands)} songs {ms(max(times))}"
    yield Row("a bass for three minutes of band", measured, "under 2 s", max(times) < 2)

    length = _beats(once := bands[0]) // 4 * 4 + 4
    tracks = [
        replace(track, notes=[note._replace(onset=note.onset + length * n) for n in range(4) for note in track.notes])
        for track in once.tracks
    ]
    short, long = side_by_side(add(once), add(replace(once, tracks=tracks)), rounds=2)
    yield Row("a bass for four times as long", f"{long / short:.2f}x the time", "linear", long <= 4.6 * short)

"""How well clips are read: `python -m benchmarks.reading [--tuning-half]`. docs/midi.md explains the method."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchmarks.playing import KINDS, Stretch, Take, songs, stretches, with_click, without_click
from descant import Clip, Track
from descant.music.grid import Grid
from descant.music.roles import DRUM_CHANNEL, infer_role, names_melody
from descant.music.timing import Hints

Verdict = tuple[str, str, bool]  # a row, a column, and whether it holds in one case

_PEOPLE = ("groove", "pop909")  # sources that were played, not programmed
_BASS_GUITARS = range(32, 40)
_CLIP_BEATS = 32


def false_alarms(stretch: Stretch, rng: np.random.Generator) -> Iterator[Verdict]:
    label = "as people played it" if stretch.source in _PEOPLE else "as sequenced"
    clips = {label: Clip.of(stretch.tracks, stretch.bpm, stretch.meter)}
    clips |= {f"played {ms} ms loose": with_click(stretch, ms / 1000, rng) for ms in (20, 40)}
    for label, clip in clips.items():
        yield label, stretch.kind, Grid(clip, Hints()).free is not None


def free_takes(stretch: Stretch, rng: np.random.Generator) -> Iterator[Verdict]:
    take = without_click(stretch, rng)
    grid = Grid(take.clip, Hints())
    octaves = np.log2(grid.bpm(0) / take.bpm)
    yield "noticed", stretch.kind, grid.free is not None
    yield "tempo within 4%", stretch.kind, abs(octaves) < np.log2(1.04)
    yield "or its half or double", stretch.kind, abs(octaves - np.rint(octaves)) < np.log2(1.04)
    yield "closing bar line", stretch.kind, _closes_right(grid, take)
    hints = Hints(round(take.bpm), stretch.meter)
    yield "with `--bpm` and `--meter`", stretch.kind, _closes_right(Grid(take.clip, hints), take)
    hints = Hints(hints.bpm, hints.meter, -round(stretch.first * 12) / 12 % stretch.bar)
    yield "and `--pickup`", stretch.kind, _closes_right(Grid(take.clip, hints), take)


def _closes_right(grid: Grid, take: Take) -> bool:
    """Whether new notes would start on a true bar line, to within a sixteenth note."""
    return bool(np.abs(take.lines - grid.start(grid.bars)).min() < 0.25 * take.clip.bpm_at(0) / take.bpm)


def roles(track: Track, rng: np.random.Generator) -> Iterator[Verdict]:
    """The role that the notes alone suggest, against what the channel, program or name says."""
    if track.channel == DRUM_CHANNEL:
        truth = "drum channel"
    elif track.program in _BASS_GUITARS:
        truth = "bass program"
    else:
        truth = "named as melody" if names_melody(track.name) else "any other"
    start = rng.choice(track.table[:, 0])
    notes = track.table[(track.table[:, 0] >= start) & (track.table[:, 0] < start + _CLIP_BEATS)]
    if len(notes) >= 8:
        found = infer_role(notes, "", None, False)
        yield from ((truth, role, role == found) for role in ("drums", "bass", "melody", "chords"))


def table(title: str, columns: Sequence[str], verdicts: Sequence[Verdict]) -> str:
    rows: Mapping[str, Mapping[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for row, column, holds in verdicts:
        rows[row][column].append(holds)
    lines = [[title, *columns], ["---"] * (len(columns) + 1)]
    for row, cells in rows.items():
        lines.append([row, *(f"{np.mean(cells[c]):.1%} of {len(cells[c])}" if cells[c] else "" for c in columns)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def main() -> None:
    sources, rng = list(songs(half=int("--tuning-half" not in sys.argv))), np.random.default_rng(0)
    cases = list(stretches(sources, rng))
    print(table("False alarms", KINDS, [verdict for case in cases for verdict in false_alarms(case, rng)]))
    print(table("Without a click", KINDS, [verdict for case in cases for verdict in free_takes(case, rng)]))
    tracks = [track for source, clip in sources if source != "lieder" for track in clip.tracks]
    verdicts = sorted(verdict for track in tracks for verdict in roles(track, rng))
    print(table("Track, and what it is taken for", ("drums", "bass", "melody", "chords"), verdicts))


if __name__ == "__main__":
    main()

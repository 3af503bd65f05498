"""A piano roll for the terminal. The musician's notes are thin lines, and new ones are thick."""

import math
import os
import shutil
import sys

import numpy as np

from descant import Clip, Track
from descant.arrays import Doubles
from descant.music.grid import Grid
from descant.music.keys import pitch_name
from descant.music.timing import Hints
from descant_cli.text import counted, plain

_MARGIN = 5
_MOST_ROWS, _MOST_TRACKS = 44, 6
_MOST_BARS = 32
# By cell: empty, a bar line, and the body and head of an old note and of a new one.
_GLYPHS = " ·─○━●"
_COLOURS = ("", "2", "37", "37", "1;36", "1;36")


def piano_roll(clip: Clip, hints: Hints | None) -> str:
    """The newly written bars with what leads into them, or the opening of a clip that has none."""
    grid = Grid(clip, hints or Hints())
    room = max(shutil.get_terminal_size((104, 0)).columns - _MARGIN, 16)
    eighths = min(math.ceil(2 * (grid.lines[grid.bars + 1] - grid.lines[grid.bars])), room // 2)
    first, last = _bars_shown(clip, grid, min(room // eighths, _MOST_BARS))
    per_bar = next(eighths * cells for cells in (4, 2, 1) if eighths * cells * (last - first) <= room)
    lines = grid.beats(grid.lines[first : last + 1])

    inside = [t for t in clip.tracks if ((t.table[:, 0] >= lines[0]) & (t.table[:, 0] < lines[-1])).any()]
    tracks = sorted(inside, key=lambda track: not track.new)[:_MOST_TRACKS]
    every = math.ceil(len(str(last)) * 1.3 / per_bar)
    ruler = "".join(str(bar + 1).ljust(per_bar * every) for bar in range(first, last, every))
    rows = [" " * _MARGIN + ruler.rstrip()]
    for track in tracks:
        rows += [plain(track.label), *_track_rows(track, lines, per_bar, _MOST_ROWS // len(tracks))]
    left_out = [counted(len(inside) - len(tracks), "more track")] * (len(inside) > len(tracks))
    left_out += [counted(grid.bars - last + first, "more bar")] * (grid.bars > last - first)
    legend = ["○─ yours  ●━ new"] * bool(clip.written) + [f"({' and '.join(left_out)} not shown)"] * bool(left_out)
    return "\n".join([*rows, "  ".join(legend)]).rstrip()


def _bars_shown(clip: Clip, grid: Grid, most: int) -> tuple[int, int]:
    start, end = clip.written or (0, 0)
    begins, bars = int(grid.bars_of(start)), max(grid.bars, int(grid.bars_of(end)), 1)
    lead_in = min(max(most - int(grid.bars_of(end)) + begins, 1), 8)
    first = max(begins - lead_in, 0)
    return first, min(first + most, bars)


def _track_rows(track: Track, lines: Doubles, per_bar: int, most_rows: int) -> list[str]:
    early, late = np.searchsorted(track.table[:, 0], [lines[0] - 0.1, lines[-1] - 0.1])
    notes, table = track.notes[early : max(late, early + 1)], track.table[early : max(late, early + 1)]
    width = (len(lines) - 1) * per_bar
    starts, ends = np.interp([table[:, 0], table[:, 0] + table[:, 1]], lines, np.arange(len(lines)) * per_bar) + 0.3

    # A row for each pitch in use, or for a few neighbours if there are too many.
    pitches = sorted({note.pitch for note in notes}, reverse=True)
    sharing = math.ceil(len(pitches) / most_rows)
    cells = np.zeros((math.ceil(len(pitches) / sharing), width + 1), np.int8)
    cells[:, ::per_bar] = 1
    for note, start, end in zip(notes, starts.astype(int), ends.astype(int), strict=True):
        row, body = cells[pitches.index(note.pitch) // sharing], 4 if note in track.new else 2
        row[start:end] = np.maximum(row[start:end], body)
        row[start] = max(row[start], body + 1)

    glyphs = list(_GLYPHS)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        glyphs = [
            f"\x1b[{code}m{glyph}\x1b[0m" if code else glyph for glyph, code in zip(glyphs, _COLOURS, strict=True)
        ]
    labels = (str(pitch) if track.drums else pitch_name(pitch) for pitch in pitches[::sharing])
    return [
        f"{label:>{_MARGIN - 1}} " + "".join(glyphs[cell] for cell in row[:width]).rstrip()
        for label, row in zip(labels, cells.tolist(), strict=True)
    ]

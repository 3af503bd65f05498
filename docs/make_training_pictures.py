"""Draws the piano rolls of training.md from real runs. It takes a few minutes, and needs the music in ../shared."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import descant
from descant.music.passages import lead_track

DOCS = Path(__file__).parent
SONGS = DOCS.parent.parent / "shared/music/styles/schubert"
MELODIES, BARS, SEED = 12, 8, 1
RUNS = ("", "--pitch-weight 0", "--step-weight 0", "--duration-weight 0")


def write_melodies(folder):
    """The vocal lines of the first few songs."""
    for path in sorted(SONGS.glob("*.mid"))[:MELODIES]:
        clip = descant.load(path)
        replace(clip, tracks=[lead_track(clip) or clip.tracks[0]]).save(folder / path.name)


def draw(axes, title, clip):
    (track,) = clip.tracks
    for note in track.notes:
        colour = "#ffb454" if note in track.new else "#8fa3c7"
        axes.barh(note.pitch, note.duration, 1.4, note.onset, color=colour, edgecolor="#171a21", linewidth=0.5)
    axes.set(facecolor="#171a21", xlim=(16, 64), ylim=(45, 95), xticks=[], yticks=[])
    axes.vlines(np.arange(16, 64, 4), 0, 127, "#2c313d", zorder=0)
    axes.set_title(title, loc="left", fontsize=10)


figure = Figure((9, 6.5), layout="constrained")
prompt = descant.load(DOCS.parent / "examples/melody.mid")
with tempfile.TemporaryDirectory() as scratch:
    write_melodies(Path(scratch))
    for number, (axes, options) in enumerate(zip(figure.subplots(len(RUNS)), RUNS, strict=True)):
        model = f"{scratch}/{number}.npz"
        command = ["train", scratch, "-o", model, "--backend", "tensorflow", *options.split()]
        subprocess.run([sys.executable, "-m", "descant_cli", *command], check=True)
        draw(axes, options or "the usual weights", descant.extend(prompt, bars=BARS, model=model, seed=SEED))
figure.savefig(DOCS / "images/loss-weights.png", dpi=100)

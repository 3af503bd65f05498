"""Rendering, as a multiple of real time."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

import descant
from benchmarks.harness import EXAMPLES, SHARED, Row, side_by_side
from descant_bridge.audio.soundfont import SoundFont
from descant_bridge.audio.synth import render
from descant_cli.render import SOUNDS

TARGET = 20
CLIPS = {
    "Eight bars of duet": EXAMPLES / "duet.mid",
    "Piano with pedal": SHARED / "music/exports/logic_piano_pedal.mid",
    "A 16-track song": SHARED / "music/songs/lakh-07.mid",
}


def in_python(source: Path, target: Path) -> None:
    with closing(render(descant.load(source), SoundFont(SOUNDS))) as sound:
        sound.save(target)


def by_command(source: Path, target: Path) -> None:
    subprocess.run(
        [sys.executable, "-m", "descant_cli", "render", source, "-o", target], check=True, capture_output=True
    )


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        target = Path(folder, "out.flac")
        for name, source in CLIPS.items():
            if not source.exists():
                yield Row(f"{name} to FLAC", "needs ../shared")
                continue
            times = side_by_side(*(partial(way, source, target) for way in (in_python, by_command)), rounds=3)
            seconds = soundfile.info(target).duration
            python, command = (seconds / time for time in times)
            measured = f"{python:.0f}× real time in Python, {command:.0f}× by the command"
            yield Row(f"{name} to FLAC ({seconds:.0f} s)", measured, f"{TARGET}×", min(python, command) >= TARGET)

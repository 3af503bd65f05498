"""A real `descant arena` on a free port, and music and contestants for it."""

import os
import subprocess
from contextlib import contextmanager
from random import Random

from descant import Clip, Note, Track
from descant.music.events import Event, tempo_event
from served import Served
from support import DESCANT
from tiny_model import random_style


@contextmanager
def arena(data, *arguments, environment=None, **keywords):
    """It keeps its votes in the folder `data`, and opens a browser only if an `environment` names one."""
    command = [DESCANT, "arena", "--port", "0", *["--no-browser"] * (not environment), *map(str, arguments)]
    variables = os.environ | {"DESCANT_DATA": str(data)} | (environment or {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables, **keywords) as process:
        try:
            page = process.stdout.readline().split()[-1]
            yield Served(process, page, page.replace("http", "ws"))
        finally:
            process.terminate()


def save_style(path, seed=0, model="small"):
    random_style(path.stem, str(model), seed=seed).save(path)
    return path


def performance(seed, bars=8):
    """A trio as a person might record it, with everything that no model writes."""
    rng, beats = Random(seed), range(4 * bars)

    def played(beat, length, pitch):
        return Note(beat + rng.uniform(0, 0.03), length * rng.uniform(1, 1.15), pitch, rng.randint(50, 110))

    tune = [played(beat, 1, rng.choice([67, 69, 72, 74, 76])) for beat in beats]  # legato, so its notes overlap
    chords = [played(beat, 0.5, pitch) for beat in beats[::4] for pitch in (48, 55, 64)]
    hits = [played(beat, rng.uniform(0.02, 0.9), 38 if beat % 2 else 36) for beat in beats]
    tune[-1] = tune[-1]._replace(duration=9)
    pedal = [Event(beat + at, 0, bytes([0xB1, 64, on])) for beat in beats[::4] for at, on in ((0.1, 127), (3.5, 0))]
    gestures = [Event(18, 0, b"\xe0\x00\x50"), Event(20, 0, b"\xc0\x28"), Event(21, 0, b"\xb0\x0b\x40")]
    tracks = [
        Track(tune, "Okapi vocal", 73, events=gestures),
        Track(chords, "Okapi piano", 0, channel=1, events=pedal),
        Track(hits, "Okapi kit", channel=9),
    ]
    clip = Clip.of(tracks, bpm=100)
    return Clip(tracks, ((*clip.chunks[0], tempo_event(24, 90)),), resolution=960)

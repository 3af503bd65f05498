"""The built CLAP plugin, in the small host of host/host.cpp, whose transport the test moves block by block."""

import json
import os
import subprocess
from typing import NamedTuple

from ardour import wait_until

RATE = 48000
OFFLINE, READY, WRITING = range(3)
TASKS = ["continue", "generate", "accompany", "fill", "vary", "humanize"]
PARTS = ["melody", "chords", "bass", "drums"]
ON, OFF, CONTROL = 0x90, 0x80, 0xB0


class Message(NamedTuple):
    frame: int  # since the host began
    status: int
    key: int
    value: int


def take_of(notes, start=0, end=8, replaces=False):
    """As the plugin saves one."""
    span = {"start": start, "end": end, "replaces": replaces}
    return {"task": "generate", "seed": 1, "bpm": 120, "meter": [4, 4], **span, "notes": [[*n, 1] for n in notes]}


def project_of(*takes, capture=()):
    captured = [[*note, 1] for note in capture]
    return {"version": 1, "capture": captured, "takes": takes, "current": 0, "chords": "", "style": ""}


class Host:
    def __init__(self, build, folder, port, **variables):
        """The plugin finds no `descant` command, unless `variables` lead it to one."""
        self.home, self.frame, self.played = folder, 0, []
        environment = {"HOME": folder, "DESCANT_PORT": port, "DESCANT_COMMAND": folder / "none"} | variables
        self._process = subprocess.Popen(
            [build / "tests/host", build / "bin/Descant.clap"],
            env={name: str(value) for name, value in (os.environ | environment).items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        """Every test also checks that the audio thread kept its rules, and that the plugin closes cleanly."""
        with self._process:
            if failure:
                self._process.kill()
            offences = failure or self.offences()
        assert failure or (offences, self._process.returncode) == ({"allocations": 0, "waits": 0}, 0)

    def ask(self, *words):
        print(*words, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        assert answer, "the host has crashed"
        return answer.split()

    def offences(self):
        return dict(zip(("allocations", "waits"), map(int, self.ask("offences")), strict=True))

    def set(self, **values):
        """They arrive with the next block."""
        for symbol, value in values.items():
            self.ask("set", symbol, value)

    def get(self, symbol):
        return float(self.ask("get", symbol)[0])

    def block(self, beat, frames, *, playing=True, bpm=120, meter=(4, 4), messages=()):
        words = [number for message in messages for number in message]
        numbers = list(map(int, self.ask("block", int(playing), beat, bpm, *meter, frames, *words)))
        for index in range(0, len(numbers), 4):
            assert 0 <= numbers[index] < frames
            self.played.append(Message(self.frame + numbers[index], *numbers[index + 1 : index + 4]))
        self.frame += frames

    def play(self, start, end, notes=(), *, bpm=120, meter=(4, 4), frames=4000):
        """Rolls from one beat to another, with `notes` on the track."""
        per_beat = RATE * 60 / bpm
        edges = [(onset, ON, pitch, velocity) for onset, _, pitch, velocity in notes]
        edges += [(onset + duration, OFF, pitch, 0) for onset, duration, pitch, _ in notes]
        timed = sorted((round((beat - start) * per_beat), *rest) for beat, *rest in edges)
        total = round((end - start) * per_beat)
        for first in range(0, total, frames):
            size = min(frames, total - first)
            due = [(frame - first, *rest) for frame, *rest in timed if first <= frame < first + size]
            self.block(start + first / per_beat, size, bpm=bpm, meter=meter, messages=due)

    def stop(self, beat=0, **keywords):
        self.block(beat, 8000, playing=False, **keywords)

    def press(self, button, **keywords):
        for value in (0, 0, 1):  # the first blocks after a load hear no press
            self.set(**{button: value})
            self.stop(**keywords)

    def write(self, button="go", **keywords):
        """Presses the button, and gives the take that comes of it."""
        count = len(self.project()["takes"])
        self.press(button, **keywords)
        return wait_until(lambda: self.project()["takes"][count:], "a new take")[0]

    def wait_for(self, status):
        wait_until(lambda: self.get("status") == status, f"status {status}")

    def save(self):
        self.ask("save", self.home / "state")
        return (self.home / "state").read_bytes()

    def load(self, state):
        (self.home / "state").write_bytes(state)
        self.ask("load", self.home / "state")

    def project(self):
        return json.loads(self.save().split(b"\0")[2])

    def load_project(self, project):
        fields = self.save().split(b"\0")
        self.load(b"\0".join([*fields[:2], json.dumps(project).encode(), *fields[3:]]))

    def sounding(self):
        down = {}
        for message in self.played:
            if message.status & 0xF0 in (ON, OFF):
                down[message.key] = message.status & 0xF0 == ON
        return {key for key in down if down[key]}

    def onsets(self):
        return [(message.frame, message.key) for message in self.played if message.status & 0xF0 == ON]

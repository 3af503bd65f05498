"""Checks of what comes with Descant."""

import csv
import hashlib
import re
import sys
from base64 import urlsafe_b64encode
from contextlib import closing
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

import descant
from descant import DescantError
from descant.model.style import load_style, shipped_styles
from descant.model.weights import DEFAULT_MODEL, load_weights, shipped_models
from descant.music.clip import Clip, Track
from descant.music.events import Note
from descant.styling import model_for, parse_styles
from descant_bridge.audio.soundfont import SoundFont
from descant_bridge.audio.synth import render
from descant_bridge.shelf import Shelf
from descant_cli.doctor.finding import ADVICE, FAILED, OK, Finding, Findings
from descant_cli.extras import EXTRAS, install_line, is_installed
from descant_cli.render import SOUNDS
from descant_cli.text import counted
from descant_site import PAGE

_REINSTALL = "In an undamaged checkout of Descant, run: pip install --force-reinstall --no-deps ."


def files() -> Findings:
    """Against the hashes that the installer recorded. A checkout that runs in place has none, nor has the app."""
    install = distribution("descant")
    # Read by hand, since from Python 3.12 `install.files` leaves out those that are missing.
    rows = csv.reader(("" if getattr(sys, "frozen", False) else install.read_text("RECORD") or "").splitlines())
    recorded = {name: digest for name, digest, _ in rows if digest and re.match(r"descant\w*/", name)}
    bad = [name for name, digest in recorded.items() if not _matches(Path(str(install.locate_file(name))), digest)]
    bad += [str(PAGE / name) for name in ("index.html", "main.js", "main.css") if not (PAGE / name).is_file()]
    if bad:
        yield Finding(FAILED, f"{counted(len(bad), 'file')} changed or missing, such as {bad[0]}", _REINSTALL)
    else:
        yield Finding(OK, f"all {len(recorded)} are as they were installed" if recorded else "the page is in place")


def _matches(path: Path, recorded: str) -> bool:
    method, _, expected = recorded.partition("=")
    try:
        digest = hashlib.new(method, path.read_bytes()).digest()
    except OSError:
        return False
    return urlsafe_b64encode(digest).decode().rstrip("=") == expected


def weights() -> Findings:
    for name in dict.fromkeys([DEFAULT_MODEL, *shipped_models()]):
        try:
            descant.generate(parts="melody", bars=1, seed=1, model=name)
            yield Finding(OK, f"{name} (id {load_weights(name).id}) wrote a bar")
        except DescantError as error:
            yield Finding(FAILED, str(error), _REINSTALL)


def styles() -> Findings:
    good = []
    for name, path in Shelf({}).items():
        try:
            doses = parse_styles(load_style(path))
            load_weights(model_for(doses)).styled(doses)
            good.append(name)
        except DescantError as error:
            if name in shipped_styles():
                yield Finding(FAILED, str(error), _REINSTALL)
            else:
                yield Finding(ADVICE, str(error), f"Learn it again with descant learn, or delete {path}")
    if good:
        yield Finding(OK, ", ".join(good))
    elif not shipped_styles():
        yield Finding(FAILED, "the shipped styles are missing", _REINSTALL)


def sound() -> Findings:
    if not find_spec("midirenderer"):
        yield Finding(ADVICE, "the synthesiser is missing", "For render and --play, run: pip install midirenderer")
        return
    try:
        with closing(render(Clip.of([Track([Note(0, 1, 60)])]), SoundFont(SOUNDS))) as note:
            if not note.read(0, note.frames).any():
                raise DescantError(f"{SOUNDS}: the piano is silent")
        yield Finding(OK, "the shipped SoundFont rendered a note")
    except DescantError as error:
        yield Finding(FAILED, str(error), _REINSTALL)


def extras() -> Findings:
    names = [name for name in EXTRAS if name != "ports"]  # that one is checked with the ports
    if present := list(filter(is_installed, names)):
        yield Finding(OK, ", ".join(present))
    for name in names:
        if name not in present:
            yield Finding(ADVICE, f"{name} is not installed", f"If you want it, {install_line(name)}")

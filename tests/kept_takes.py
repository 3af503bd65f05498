"""Takes to fill a library with."""

import base64

from descant import Clip, Note, Track
from descant_bridge.library.recipe import Recipe

AWKWARD_NAMES = [
    "'); DROP TABLE takes; --",
    '<img src=x onerror="document.title=1">',
    "../../outside",
    "/etc/notes",
    "C:\\CON",
    "-rf",
    "100%_done",
    "a\0b\nc\x1b[2J",
    "..",
    "🎹" * 200,
]


def tune(length=4, pitch=60):
    return Clip.of([Track([Note(beat, 1, pitch + beat % 5, 90) for beat in range(length)], "Tune")])


def recipe(*styles, **changes):
    return Recipe({"type": "generate", "options": {}}, 7, "small", styles, 1, "0" * 16, "0.1.0")._replace(**changes)


def as_option(style, strength=1):
    return {"name": style.name, "strength": strength, "data": base64.b64encode(style.to_bytes()).decode()}


def multiply(library, count):
    """Copies take 1 until there are `count`, in one transaction, which is far quicker than keeping each."""
    facts = "kept, bars, bpm, key, notes, task, seed, take, model, weights, styles"
    with library.database.transaction(write=True) as connection:
        connection.executemany(
            f"INSERT INTO takes (name, words, {facts}) SELECT ?, ?, {facts} FROM takes WHERE number = 1",
            [(f"Idea {number}", f"idea {number}") for number in range(2, count + 1)],
        )
        connection.execute(
            "INSERT INTO contents SELECT takes.number, midi, request, descant FROM takes, contents"
            " WHERE contents.number = 1 AND takes.number > 1"
        )

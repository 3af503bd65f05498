"""Writes examples.json: the example clips as `inspect` reads them, for a page whose Python is still loading."""

import base64
import json
from pathlib import Path

from descant.protocol.handler import Handler

HERE = Path(__file__).parent
FIELDS = ("meter", "key", "tempos", "meters", "bar_lines", "tracks")


def inspected(path: Path) -> dict[str, object]:
    (done,) = Handler().events({"type": "inspect", "midi": base64.b64encode(path.read_bytes()).decode()})
    return {name: done["clip"][name] for name in FIELDS}


if __name__ == "__main__":
    folder = HERE.parents[2] / "examples"
    clips = {name.title(): inspected(folder / f"{name}.mid") for name in ("melody", "chords", "duet", "drums")}
    (HERE / "examples.json").write_text(json.dumps(clips, separators=(",", ":")) + "\n")

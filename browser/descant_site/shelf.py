"""Runs in Pyodide: the site's models and styles. Each is a pack, which is downloaded when a request first needs it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from descant.errors import DescantError
from descant.model.weights import Weights
from descant.protocol.styles import read_styles

CATALOGUE = "catalogue.json"


class Shelf:
    def __init__(self, home: Path) -> None:
        """`home` is where packs are unpacked."""
        catalogue = json.loads((home / CATALOGUE).read_bytes())
        self._home, self._about = home, catalogue["models"]
        self.models = {name: str(home / f"models/{name}.npz") for name in catalogue["models"]}  # the default first
        self.styles = {name: str(home / f"styles/{name}.npz") for name in catalogue["styles"]}

    def lacking(self, options: object) -> Iterator[str]:
        """The packs that a request needs, each to be unpacked before the next. The handler refuses bad options."""
        if not isinstance(options, dict):
            return
        model, style = options.get("model"), options.get("style")
        words = _words(style)
        for name, path in self.styles.items():
            if name.lower() in words and not Path(path).exists():
                yield f"styles/{name}.pack"
        if style and not model:
            with suppress(DescantError):
                model = next((self.name_of(dose.style.weights_id) for dose in read_styles(style, self.styles)), None)
        if isinstance(model, str) and model in self.models and not Path(self.models[model]).exists():
            yield f"models/{model}.pack"

    def name_of(self, weights_id: str) -> str | None:
        return next((name for name, about in self._about.items() if about["id"] == weights_id), None)

    def graph(self, weights: Weights) -> dict[str, Any]:
        """What a session of ONNX Runtime is made from. The styles are in the matrices."""
        name = self.name_of(weights.id)
        matrices = {matrix: weights.matrix(matrix).ravel() for matrix in self._about[name]["matrices"]}
        return {"graph": (self._home / f"models/{name}.onnx").read_bytes(), "matrices": matrices}


def _words(style: object) -> set[str]:
    """Those that may be a shipped style's name."""
    entries = style if isinstance(style, list) else [style]
    names = (entry.get("name") if isinstance(entry, dict) and not entry.get("data") else entry for entry in entries)
    return {word for name in names if isinstance(name, str) for word in re.findall(r"[\w-]+", name.lower())}

"""Packs the site's models and styles, for the tab's shelf."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from descant import DescantError
from descant.model.style import shipped_styles
from descant.model.weights import load_weights, shipped_models
from descant_exporters.onnx.export import checked_graph
from descant_exporters.onnx.filling import structure_of, with_external_weights
from descant_site.packs import packed


def stock(default: str, say: Callable[[str], object]) -> tuple[dict[str, bytes], dict[str, Any]]:
    """A pack for each, and their catalogue. Weights that are not shipped must pass the parity check."""
    shipped = {name: name for name in shipped_models()}
    first = {Path(default).stem: default}
    packs, models = {}, {}
    for name, model in (first | shipped | first).items():
        weights, matrices = load_weights(model), list[str]()
        held = {f"models/{name}.npz": weights.to_bytes()}
        try:
            held[f"models/{name}.onnx"], matrices = with_external_weights(structure_of(weights), weights)
        except DescantError as error:
            say(f"{name}: {error}")
        if matrices and model not in shipped:
            checked_graph(model)
        packs[f"models/{name}.pack"], models[name] = packed(held), {"id": weights.id, "matrices": matrices}
    for name, path in shipped_styles().items():
        packs[f"styles/{name}.pack"] = packed({f"styles/{name}.npz": path.read_bytes()})
    return packs, {"models": models, "styles": list(shipped_styles())}

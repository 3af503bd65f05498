"""The site's models and styles, and which of them a request makes the tab download."""

import io
import json

import pytest

from descant.model.style import Dose
from descant.model.weights import load_weights
from descant.protocol.styles import styles_json
from descant_site.runtime import runtime_files
from descant_site.shelf import CATALOGUE, Shelf
from descant_site.stock import stock
from recurrent_models import random_model
from tiny_model import random_style, tiny_checkpoint


def downloads(home, packs, shelf, options):
    asked = []
    for pack in shelf.lacking(options):
        asked.append(pack)
        stream = io.BytesIO(packs[pack])
        for name, size in json.loads(stream.readline()):
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_bytes(stream.read(size))
    return asked


def shelf_of(home, catalogue):
    (home / CATALOGUE).write_text(json.dumps(catalogue))
    return Shelf(home)


@pytest.fixture(scope="module")
def stocked():
    return stock("small", print)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"model": "lstm"}, ["models/lstm.pack"]),
        ({"style": "Bach:0.5, brahms"}, ["styles/bach.pack", "styles/brahms.pack", "models/small.pack"]),
        ({"style": [{"name": "schubert"}], "model": "lstm"}, ["styles/schubert.pack", "models/lstm.pack"]),
        ({"style": "offenbach", "model": "../lstm"}, []),
        ({"style": [3, {"name": []}], "model": ["lstm"]}, []),
        ({"style": "none"}, []),
        ("lstm", []),
    ],
)
def test_a_request_downloads_what_it_names_once(tmp_path, stocked, options, wanted):
    packs, catalogue = stocked
    shelf = shelf_of(tmp_path, catalogue)
    assert downloads(tmp_path, packs, shelf, options) == wanted
    assert downloads(tmp_path, packs, shelf, options) == []


def test_a_style_file_downloads_its_own_model_and_no_style_of_the_same_name(tmp_path, stocked):
    packs, catalogue = stocked
    options = {"style": styles_json([Dose(random_style("bach", "lstm"))])}
    assert downloads(tmp_path, packs, shelf_of(tmp_path, catalogue), options) == ["models/lstm.pack"]


def test_the_users_weights_come_first_and_the_shipped_ones_stay(tmp_path):
    path = tiny_checkpoint(tmp_path / "my v1.2.npz")
    packs, catalogue = stock(str(path), print)
    shelf = shelf_of(tmp_path, catalogue)
    assert next(iter(shelf.models)) == "my v1.2"
    assert "small" in shelf.models
    downloads(tmp_path, packs, shelf, {"model": "my v1.2"})
    weights = load_weights(shelf.models["my v1.2"])
    assert weights.id == load_weights(str(path)).id
    assert set(shelf.graph(weights)["matrices"]) == {"embed", "qkv0", "out0", "up0", "down0"}


def test_a_site_for_a_model_without_a_graph_has_no_onnx_runtime_and_the_build_says_so(tmp_path):
    weights, said = random_model("lstm", layers=1), []
    (path := tmp_path / "odd.npz").write_bytes(weights.to_bytes())
    assert {"models/odd.pack", "wasm.js"} & runtime_files(str(path), said.append).keys() == {"models/odd.pack"}
    assert said[0].startswith("odd: ")
    assert "NumPy only" in said[0]

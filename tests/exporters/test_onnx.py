import io
import json
from itertools import combinations

import numpy as np
import onnx
import pytest

import descant
from descant.model.engine import Engine
from descant.model.network import Network, load_network
from descant.model.style import Dose
from descant.model.weights import SHIPPED, Weights, read_weights, tensor_shapes
from descant.protocol.handler import Handler
from descant_cli import extras
from descant_cli.main import main
from descant_exporters.onnx import export, graph
from descant_exporters.onnx.engine import OnnxEngine, open_session
from descant_exporters.onnx.parity import TOLERANCE, workout, workout_logits
from recurrent_models import random_model
from support import EXAMPLES
from tiny_model import random_style


def random_checkpoint(width, layers, dtype=np.float16):
    rng = np.random.default_rng(width)
    shapes = tensor_shapes(width, layers)
    tensors = {name: (rng.standard_normal(shape) / shape[0] ** 0.5).astype(dtype) for name, shape in shapes.items()}
    return Weights(tensors, {}).to_bytes()


def assert_agree(network, lanes, length, session=None):
    ours = workout_logits(network, Engine(network, lanes), lanes, length)
    theirs = workout_logits(network, OnnxEngine(network, lanes, session), lanes, length)
    assert ours.std() > 0.1
    np.testing.assert_allclose(theirs, ours, rtol=0, atol=TOLERANCE)
    return theirs


@pytest.mark.parametrize(("lanes", "length"), [(1, 4), (1, 128), (1, 2200), (2, 2200), (8, 40)])
def test_logits_agree_through_forks_the_window_and_compaction(lanes, length):
    assert_agree(Network(read_weights(io.BytesIO(random_checkpoint(128, 2)))), lanes, length)


@pytest.mark.parametrize(
    ("kind", "layers"), [("transformer", 1), ("lstm", 3), ("lstm-attention", 2), ("melody-rnn", 2)]
)
def test_styles_add_up_on_every_kind_of_model_and_no_strength_is_no_style(tmp_path, kind, layers):
    (path := tmp_path / "model.npz").write_bytes(random_model(kind, layers).to_bytes())
    one, other = (Dose(random_style("mine", str(path), seed=seed), 0.5) for seed in (1, 2))
    logits = [assert_agree(load_network(str(path), mix), 2, 8) for mix in [(), (one,), (other,), (one, other)]]
    assert min(np.abs(a - b).max() for a, b in combinations(logits, 2)) > 10 * TOLERANCE
    assert assert_agree(load_network(str(path), (one._replace(strength=0),)), 2, 8).tobytes() == logits[0].tobytes()


def test_a_styled_file_holds_its_style_and_names_it(tmp_path):
    (path := tmp_path / "model.npz").write_bytes(random_checkpoint(128, 1))
    doses = (Dose(random_style("mine", str(path)), 0.5),)
    data, _ = export.checked_graph(str(path), doses)
    assert_agree(load_network(str(path), doses), 1, 4, open_session(data))
    assert json.loads(onnx.load_from_string(data).metadata_props[0].value)["styles"] == [["mine", 0.5]]


def test_a_recurrent_model_without_a_graph_is_refused():
    with pytest.raises(descant.DescantError, match="NumPy only"):
        OnnxEngine(Network(random_model("lstm", layers=1)))


def test_a_lane_that_has_forgotten_everything_sees_only_itself():
    network = load_network("small")
    engines = Engine(network), OnnxEngine(network)
    steps = next(workout(network, engines[0].cache, 1, 4)).steps
    states = []
    for engine in engines:
        engine.run(steps[:2], [0, 0], [])
        engine.cache.forget(0, 2)
        states.append(engine.run(steps[2:], [0], [0]))
    np.testing.assert_allclose(*states, rtol=0, atol=1e-4)


def test_a_seed_gives_the_same_takes_on_both_engines():
    clip = {"tracks": descant.inspect(descant.load(EXAMPLES / "duet.mid"))["tracks"]}
    request = {"type": "continue", "clip": clip, "options": {"bars": 2, "takes": 3, "seed": 1}}
    events = list(Handler(make_engine=OnnxEngine).events(request))
    assert [event["event"] for event in events[-4:]] == ["take", "take", "take", "done"]
    assert events == list(Handler().events(request))


def test_the_shipped_model_exports_by_default_and_names_its_weights(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.onnx").write_text("mine")
    assert main(["export", "--onnx"]) == 0
    assert (tmp_path / "small.onnx").read_text() == "mine"
    path = tmp_path / "small2.onnx"
    assert path.name in capsys.readouterr().out
    network = load_network("small")
    assert_agree(network, 2, 40, open_session(path.read_bytes()))
    [about] = onnx.load(path).metadata_props
    assert json.loads(about.value)["weights_id"] == network.weights.header["id"]
    assert path.stat().st_size < (SHIPPED / "small.npz").stat().st_size


@pytest.mark.parametrize(("width", "layers", "dtype"), [(128, 1, np.float32), (384, 2, np.float16)])
def test_a_checkpoint_of_any_size_exports(tmp_path, width, layers, dtype):
    (source := tmp_path / "checkpoint.npz").write_bytes(random_checkpoint(width, layers, dtype))
    path = tmp_path / "model.onnx"
    assert main(["export", str(source), "-o", str(path)]) == 0
    assert_agree(load_network(str(source)), 2, 8, open_session(path.read_bytes()))


def test_a_graph_that_disagrees_with_numpy_is_not_written(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(graph, "_SCORE_SCALE", 0.251)
    assert main(["export", "--onnx", "-o", str(tmp_path / "small.onnx")]) == 1
    assert "fails the parity check" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_weights_that_overflow_are_refused(tmp_path):
    weights = read_weights(io.BytesIO(random_checkpoint(128, 1, np.float32)))
    (source := tmp_path / "wild.npz").write_bytes(
        Weights({**weights.tensors, "up0": weights.tensors["up0"] * 1e30}, {}).to_bytes()
    )
    with pytest.raises(descant.DescantError, match="up0 is damaged"):
        export.checked_graph(str(source))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nothing", "--onnx", "-o", "out.onnx"], "no such model"),
        (["text.npz", "--onnx", "-o", "out.onnx"], "not a Descant weights file"),
        (["text.npz", "--onnx", "-o", "text.npz"], "never written over"),
        (["--onnx", "-o", "no/folder.onnx"], "does not exist"),
        (["text.npz", "-o", "out.npz"], "--held-out"),
    ],
)
def test_refusals_name_the_cause(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.npz").write_text("words")
    assert main(["export", *arguments]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.read_text() for path in tmp_path.iterdir()] == ["words"]


@pytest.mark.parametrize("arguments", [["export", "--onnx", "-o"], ["site"]])
def test_without_the_extra_the_install_line_is_printed(tmp_path, monkeypatch, capsys, arguments):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert main([*arguments, str(tmp_path / "out")]) == 1
    assert 'pip install ".[onnx]"' in capsys.readouterr().err

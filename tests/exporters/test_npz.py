import numpy as np
import pytest

import descant
from descant.model.weights import read_weights
from descant_cli.main import main
from descant_exporters.npz import MOST_DIVERGENCE
from support import EXAMPLES
from tiny_model import random_weights, tiny_checkpoint, tiny_shard


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny_checkpoint(tmp_path / "tiny.npz")
    tiny_shard(tmp_path / "songs.xz")


def test_an_export_describes_itself_and_writes_music(tmp_path, capsys):
    assert main(["export", "tiny.npz", "-o", "out.npz", "--held-out", "songs.xz", "--data", "dice"]) == 0
    export, source = read_weights(tmp_path / "out.npz"), random_weights()
    header = export.header
    assert header["id"] in capsys.readouterr().out
    assert (header["format_version"], header["stream_version"], header["training_data"]) == (1, 1, "dice")
    size = {"width": 128, "layers": 1, "parameters": sum(tensor.size for tensor in source.values())}
    assert header["architecture"].items() >= size.items()
    held_out = header["held_out"]
    assert held_out["notes"] == 64
    assert held_out["nats_per_note"]["total"] == pytest.approx(held_out["checkpoint_total"], rel=0.01)
    assert 0 < held_out["divergence_from_checkpoint"] <= MOST_DIVERGENCE
    for name, tensor in source.items():
        assert export.tensors[name].dtype == np.int8
        assert np.abs(export.matrix(name) - tensor).max() <= float(np.abs(tensor).max()) / 250
    assert descant.extend(descant.load(EXAMPLES / "melody.mid"), bars=1, model="out.npz").tracks[0].new


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("spiky.npz -o out.npz --held-out songs.xz", "spiky.npz: the export fails the parity check"),
        ("tiny.npz -o out.npz --held-out short.xz", "short.xz: holds no melody"),
        ("tiny.npz -o out.npz --held-out tiny.npz", "tiny.npz: not a packed corpus shard"),
        ("songs.xz -o out.npz --held-out songs.xz", "songs.xz: not a Descant weights file"),
        ("tiny.npz -o tiny.npz --held-out songs.xz", "that is the input file"),
        ("tiny.npz -o out.npz", "--held-out"),
    ],
)
def test_a_refused_export_writes_nothing(arguments, cause, tmp_path, capsys):
    tensors = random_weights()
    tensors["up0"][:, 0], tensors["down0"][0] = 0, 1000  # an unused row that leaves int8 no room for the others
    np.savez("spiky.npz", **tensors)
    tiny_shard(tmp_path / "short.xz", bars=8)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["export", *arguments.split()]) == 1
    error = capsys.readouterr().err
    assert (cause in error, error.count("\n")) == (True, 1), error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

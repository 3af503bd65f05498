import os
import random

import numpy as np
import pytest

import descant
from descant import DescantError, limits
from descant.model.network import load_network
from descant.model.weights import FORMAT_VERSION, Weights, read_weights
from support import EXAMPLES, SHARED, needs_shared, run_descant
from tiny_model import random_weights, tiny_checkpoint

TENSORS = random_weights()
WHOLE = Weights(TENSORS, {}).to_bytes()


def changed(header=None, **tensors):
    return Weights({name: t for name, t in (TENSORS | tensors).items() if t is not None}, header or {}).to_bytes()


def test_the_shipped_weights_are_int8_and_describe_themselves():
    weights = load_network("small").weights
    header = weights.header
    assert {t.dtype for name, t in weights.tensors.items() if not name.endswith(".scale")} == {np.dtype(np.int8)}
    assert (header["architecture"]["width"], header["architecture"]["layers"]) == (weights.width, weights.layers)
    assert "Lakh" in header["training_data"]
    assert header["held_out"]["nats_per_note"]["total"] == pytest.approx(header["held_out"]["checkpoint_total"], 2e-3)


@pytest.mark.parametrize(("width", "layers"), [(128, 1), (384, 2)])
def test_weights_of_any_size_write_music(width, layers, tmp_path):
    model = tiny_checkpoint(tmp_path / "tiny.npz", width=width, layers=layers)
    takes = descant.extend(descant.load(EXAMPLES / "melody.mid"), bars=2, takes=2, seed=1, model=model)
    assert all(take.tracks[0].new for take in takes)


@needs_shared
def test_base_works_by_path(tmp_path):
    for name, model in {"base": SHARED / "model/base.npz", "small": "small"}.items():
        done = run_descant("continue", EXAMPLES / "melody.mid", "--seed=1", "--model", model, "-o", tmp_path / name)
        assert done.returncode == 0, done.stderr
    base, small = (descant.load(tmp_path / name) for name in ("base", "small"))
    assert descant.inspect(base)["bars"] > 8
    assert base.tracks != small.tracks


def test_a_file_that_changes_is_loaded_again(tmp_path):
    path = tiny_checkpoint(tmp_path / "tiny.npz")
    assert load_network(str(path)) is load_network(str(path))
    os.utime(tiny_checkpoint(path, width=256), (1, 1))
    assert load_network(str(path)).width == 256


REFUSED = {
    "empty": (b"", "not a Descant weights file"),
    "midi": ((EXAMPLES / "melody.mid").read_bytes(), "not a Descant weights file"),
    "cut short": (WHOLE[:-2000], "damaged"),
    "one byte changed": (WHOLE[:9000] + bytes([WHOLE[9000] ^ 1]) + WHOLE[9001:], "damaged"),
    "newer": (changed({"format_version": FORMAT_VERSION + 1}), "newer Descant"),
    "another stream": (changed({"stream_version": 99}), "another step stream"),
    "missing tensor": (changed(up0=None), "up0 is missing"),
    "wrong shape": (changed(out0=TENSORS["up0"]), "not 128 by 128"),
    "not a number": (changed(out0=TENSORS["out0"] * np.nan), "out0 is damaged"),
    "int8 with no scale": (changed(out0=TENSORS["out0"].astype(np.int8)), "out0 is damaged"),
    "huge": (changed(out0=TENSORS["out0"].astype(float) * 1e30), "out0 is damaged"),
    "floats with a scale": (changed(**{"out0.scale": np.full(128, np.nan)}), "out0 is damaged"),
    "endless band": (changed({"creativity": {"loops": 1, "natural": 1, "noise": 1e308}}), "creativity band"),
    "odd width": (Weights(random_weights(192), {}).to_bytes(), "multiple of 128"),
    "bad band": (changed({"creativity": {"loops": 2, "natural": 1, "noise": 3}}), "creativity band"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_bad_weights_are_refused(kind, tmp_path):
    data, cause = REFUSED[kind]
    (path := tmp_path / "bad.npz").write_bytes(data)
    with pytest.raises(DescantError, match=rf"bad\.npz: .*{cause}"):
        load_network(str(path))


def test_a_pickle_is_refused_unopened(tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    np.savez(path := tmp_path / "pickled.npz", **TENSORS, extra=np.array([Marker()]))
    with pytest.raises(DescantError, match="not a Descant weights file"):
        read_weights(path)
    assert list(tmp_path.iterdir()) == [path]


def test_an_unknown_name_and_an_oversized_file_are_refused(tmp_path, monkeypatch):
    with pytest.raises(DescantError, match=r"huge: no such model or file \(shipped: .*small"):
        load_network("huge")
    monkeypatch.setattr(limits, "WEIGHTS_BYTES", 1000)
    with pytest.raises(DescantError, match="the limit of 1,000 bytes"):
        read_weights(tiny_checkpoint(tmp_path / "tiny.npz"))


def test_damage_to_the_archives_directory_is_refused_or_harmless(tmp_path):
    rng, path, refused = random.Random(0), tmp_path / "bad.npz", 0
    for _ in range(150):
        data = bytearray(WHOLE)
        data[rng.choice([rng.randrange(200), -rng.randrange(1, 1400)])] = rng.randrange(256)
        path.write_bytes(data)
        try:
            assert np.array_equal(read_weights(path).tensors["embed"], TENSORS["embed"])
        except DescantError:
            refused += 1
    assert refused > 30

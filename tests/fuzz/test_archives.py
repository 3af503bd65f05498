"""Weights and styles whose zip directory, npy headers, tensors or JSON header lie."""

import io
import json
import struct
import zipfile

import numpy as np
import pytest

import descant
from descant.model.archive import pack, unpack
from descant.model.style import style_from_bytes
from descant.model.weights import read_weights
from fuzzing import fuzz, seeded
from junk import ODD
from tiny_model import random_style

SHAPES = [(), (0,), (-1,), (-2, -64), (2**29,), (2**20, 2**11), (2**40, 0), (0, 2**40), (2**32, 2**32), (1,) * 70]
TYPES = ["|V0", "|S0", "<U1", "|O", "<c8", "<M8[s]", "|b1", ">f4", "<f8", "|i1", [("a", "<f2", (2**28,))], "(9999,)f2"]


def npy(array, **claims):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array) | claims)
    return header.getvalue() + array.tobytes()


def zipped(entries, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, data in entries.items():
            archive.writestr(f"{name}.npy", data)
    return buffer.getvalue()


def claiming(data, size, packed=None):
    """An archive whose directory gives its first entry another size."""
    at = data.index(b"PK\1\2") + 20
    return (
        data[:at]
        + (data[at : at + 4] if packed is None else struct.pack("<I", packed))
        + struct.pack("<I", size)
        + data[at + 8 :]
    )


class Damaged:
    """One change to a sound file."""

    def __init__(self, rng, tensors, header):
        header, name = json.loads(json.dumps(header)), rng.choice(sorted(tensors))
        array, entries = tensors[name], {name: npy(array) for name, array in tensors.items()}
        match rng.randrange(5):
            case 0:
                self.change = rng.choice([{"shape": rng.choice(SHAPES)}, {"descr": rng.choice(TYPES)}])
                entries[name] = npy(array, **self.change)
            case 1:
                self.change = rng.choice(["<c8", "|b1", ">f4", "<f8", "|i1"]), rng.choice([1, 1, 1e4, 1e30, 1e300])
                with np.errstate(all="ignore"):
                    entries[name] = npy((array.astype(float) * self.change[1]).astype(self.change[0]))
            case 2:
                name = rng.choice([f"{name}.scale", "qkv7", "gates0", "a", ".a", "x\ny.a"])
                self.change = rng.choice([(), (0,), (3,), (128, 1), (2, 1, 1)]), rng.choice([0, 1, 6e4, np.nan])
                entries[name] = npy(np.full(*self.change, np.float16))
            case _:
                holder = rng.choice([header, *(value for value in header.values() if value and type(value) is dict)])
                name, self.change = rng.choice(sorted(holder)), rng.choice([*ODD, "a\nb", "x" * 99_999])
                holder[name] = self.change
        self.name = name
        self.data = zipped(entries | {"header": npy(np.frombuffer(json.dumps(header).encode(), np.uint8))})

    def __repr__(self):
        return f"{self.name!r}: {self.change!r}"


def write(**options):
    assert descant.generate(parts="bass", bars=1, density=4, creativity=1, seed=0, **options).tracks[0].notes


def test_weights_that_load_can_write(tiny, tmp_path):
    def use(damaged):
        (path := tmp_path / f"{id(damaged)}.npz").write_bytes(damaged.data)
        try:
            write(model=path)
        finally:
            path.unlink()

    weights = read_weights(tiny)
    header = weights.architecture.header() | {"id": "abc", "creativity": {"loops": 0.7, "natural": 1, "noise": 1.4}}
    assert fuzz(use, (Damaged(rng, weights.tensors, header) for rng in seeded(60))).keys() == {"used", "refused"}


@pytest.mark.parametrize(
    ("tensors", "header"),
    [
        ({"out0": np.full((128, 128), 1e30, np.float32)}, {}),
        ({"out0": np.ones((128, 128), np.int8), "out0.scale": np.full(128, 1e30, np.float32)}, {}),
        ({"out0.scale": np.ones(3, np.float32)}, {}),
        ({}, {"creativity": {"loops": 1, "natural": 1, "noise": 1e308}}),
    ],
)
def test_weights_that_would_overflow_or_not_fit_their_scale_are_refused(tiny, tensors, header):
    with pytest.raises(descant.DescantError, match="damaged"):
        read_weights(io.BytesIO(pack(read_weights(tiny).tensors | tensors, header)))


def test_a_style_that_loads_can_write_and_be_stored_again(tiny):
    def use(damaged):
        write(model=tiny, style=(style := style_from_bytes(damaged.data)))
        style_from_bytes(style.to_bytes())

    sound = unpack(io.BytesIO(random_style("me", tiny).to_bytes()), 10**6)
    assert fuzz(use, (Damaged(rng, *sound) for rng in seeded(60))).keys() == {"used", "refused"}


SMALL = np.zeros(4, np.float16)
LIARS = {
    "an array that claims a gigabyte": lambda: zipped({"embed": npy(SMALL, shape=(2**29,))}),
    "an array whose directory entry claims it too": lambda: claiming(
        zipped({"embed": npy(SMALL, shape=(2**29,))}), 2**30 + 128, 2**30 + 128
    ),
    "the same, deflated": lambda: claiming(
        zipped({"embed": npy(SMALL, shape=(2**29,))}, zipfile.ZIP_DEFLATED), 2**30 + 128
    ),
    "countless items of no size": lambda: zipped(
        {"header": npy(np.frombuffer(b'{"style_version": 1}', np.uint8))}
        | {f"up0.{side}": npy(SMALL[:0], descr="|S0", shape=(2**15, 2**15)) for side in "ab"}
    ),
    "a bomb that claims to be small": lambda: claiming(zipped({"embed": bytes(80_000_000)}, zipfile.ZIP_BZIP2), 200),
    "a JSON header of millions of lists": lambda: zipped(
        {"header": npy(np.frombuffer(b"[" + b"[]," * 2_500_000 + b"0]", np.uint8))}, zipfile.ZIP_DEFLATED
    ),
}


@pytest.mark.parametrize("kind", LIARS)
def test_a_small_file_that_claims_much_is_refused_before_the_memory_is_taken(kind):
    data = LIARS[kind]()
    assert len(data) < 10_000
    for read in (style_from_bytes, lambda data: read_weights(io.BytesIO(data))):
        assert fuzz(read, [data]) == {"refused": 1}


def test_compressed_and_column_major_arrays_are_still_read():
    table = np.asfortranarray(np.arange(6, dtype=">f4").reshape(2, 3))
    np.savez_compressed(buffer := io.BytesIO(), table=table, zeros=np.zeros(10**6), scale=np.float32(2), none=SMALL[:0])
    tensors, _ = unpack(buffer, 10**7)
    assert [tensors[name].tolist() for name in ("table", "scale", "none")] == [table.tolist(), 2, []]
    assert tensors["zeros"].shape == (10**6,)

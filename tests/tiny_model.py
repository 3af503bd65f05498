"""Random weights and a small corpus shard, for tests that need a model but not a good one."""

import io
import json
import lzma

import numpy as np

from descant.model.fields import MELODY
from descant.model.style import Style, style_from_bytes
from descant.model.weights import load_weights, tensor_shapes


def random_weights(width=128, layers=1, seed=0):
    """Float16 tensors, as a trainer saves them."""
    rng = np.random.default_rng(seed)
    return {
        name: rng.normal(0, 0.25 if name.startswith(("embed", "told")) else rows**-0.5, (rows, columns)).astype("f2")
        for name, (rows, columns) in tensor_shapes(width, layers).items()
    }


def tiny_checkpoint(path, **size):
    np.savez(path, **random_weights(**size))
    return path


def random_style(name, model="small", rank=2, seed=0):
    """One that changes every matrix enough to be heard, as it is read from a file."""
    weights, rng = load_weights(model), np.random.default_rng(seed)
    factors = {
        matrix: (rng.normal(0, 0.15, (len(stored), rank)), rng.normal(0, 0.15, (rank, stored.shape[1])))
        for matrix, stored in weights.tensors.items()
        if "." not in matrix and stored.ndim == 2
    }
    return style_from_bytes(Style(name, factors, weights.id, model, {}).to_bytes(), name)


def tiny_shard(path, bars=24):
    """One song: a melody of quarter notes in 4/4."""
    count = 4 * bars
    pitches = np.random.default_rng(0).choice([60, 62, 64, 65, 67, 69], count)
    gaps = np.r_[0, np.full(count - 1, 12)]
    index = [{"source": "test", "bars": bars, "tracks": [[MELODY, count]]}]
    buffer = io.BytesIO()
    np.savez(
        buffer,
        index=np.frombuffer(json.dumps(index).encode(), np.uint8),
        notes=np.array([gaps >> 8, gaps & 255, pitches, *np.full((count, 3), (13, 22, 4)).T], np.uint8),
        bars=np.full((bars, 3), (48, 0, 100), np.uint8).T,
    )
    path.write_bytes(lzma.compress(buffer.getvalue()))
    return path

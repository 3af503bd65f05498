"""A trainer's checkpoint to the weights file that Descant ships: quantised, checked, scored and calibrated."""

import io
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descant import DescantError
from descant.files import check_writable, write_whole
from descant.model.archive import content_id
from descant.model.fields import DRAWN_FIELDS, STREAM_VERSION
from descant.model.network import Network
from descant.model.stream import Encoded, encode
from descant.model.surprise import predictions
from descant.model.weights import FORMAT_VERSION, HEAD_SIZE, KV_HEADS, WINDOW, Weights, read_weights, tensor_shapes
from descant_exporters.calibration import calibrate
from descant_exporters.shard import Song, read_shard
from descant_exporters.trials import melody_trials

MOST_DIVERGENCE = 0.02  # nats a note between the checkpoint's predictions and the export's
_SCORED_BARS = (8, 24)
_TRIALS_A_SONG = 2


def export_npz(
    checkpoint: Path,
    output: Path,
    held_out: Path,
    training_data: str,
    progress: Callable[[float], object] = lambda _: None,
) -> dict[str, Any]:
    """Writes nothing unless the file, read back, predicts as the checkpoint does. Returns its header."""
    check_writable(output)
    source, songs = read_weights(checkpoint), read_shard(held_out)
    shapes = tensor_shapes(source.width, source.layers)
    tensors = {key: array for name in shapes for key, array in quantise(name, source.matrix(name)).items()}
    bare = Weights(tensors, {}).to_bytes()

    passages = _passages(songs)
    # The other half of the songs is left for reporting quality.
    trials = melody_trials((song.clip() for song in songs[::2]), _TRIALS_A_SONG)
    if not passages or not trials:
        raise DescantError(f"{held_out}: holds no melody of {_SCORED_BARS[1]} bars to check the weights on")
    scores = _compare(source, read_weights(io.BytesIO(bare)), passages, lambda share: progress(share / 2))
    if not scores["divergence_from_checkpoint"] <= MOST_DIVERGENCE:
        raise DescantError(
            f"{checkpoint}: the export fails the parity check: its predictions differ by"
            f" {scores['divergence_from_checkpoint']} nats a note, and the limit is {MOST_DIVERGENCE}"
        )
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, "draft.npz")).write_bytes(bare)
        creativity = calibrate(str(draft), trials, lambda share: progress((1 + share) / 2))

    header = {
        "format_version": FORMAT_VERSION,
        "stream_version": STREAM_VERSION,
        "id": content_id(tensors),
        "architecture": {
            "kind": "transformer",
            "width": source.width,
            "layers": source.layers,
            "head_size": HEAD_SIZE,
            "key_value_heads": KV_HEADS,
            "window": WINDOW,
            "parameters": sum(rows * columns for rows, columns in shapes.values()),
        },
        "training_data": training_data,
        "held_out": scores,
        "creativity": creativity,
    }
    write_whole({output: Weights(tensors, header).to_bytes()})
    return header


def quantise(name: str, values: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    """Int8 with a scale for each output column, or for each row of a table."""
    scale = np.abs(values).max(int(name.startswith(("embed", "told"))), keepdims=True).clip(1e-20) / 127
    return {name: np.rint(values / scale).astype(np.int8), f"{name}.scale": scale.astype(np.float32)}


def _passages(songs: Sequence[Song]) -> list[Encoded]:
    passages = (song.passage(*_SCORED_BARS) for song in songs if len(song.bars) >= _SCORED_BARS[1])
    encoded = (encode(bars) for bars in passages if any(bar.notes for bar in bars))
    return [Encoded(*(column[:WINDOW] for column in passage)) for passage in encoded]


def _compare(
    source: Weights, export: Weights, passages: Sequence[Encoded], progress: Callable[[float], object]
) -> dict[str, Any]:
    networks = Network(source), Network(export)
    nats, divergence, notes = np.zeros((2, len(DRAWN_FIELDS))), 0.0, 0
    for done, passage in enumerate(passages, 1):
        for (field, before, truth), (_, after, _) in zip(*(predictions(n, passage) for n in networks), strict=True):
            nats[:, field] -= [chances[np.arange(len(truth)), truth].sum() for chances in (before, after)]
            divergence += float((np.exp(before) * (before - after)).sum())
            notes += len(truth) * (field == 0)
        progress(done / len(passages))
    nats /= notes
    return {
        "passages": len(passages),
        "notes": notes,
        "nats_per_note": dict(
            zip([*DRAWN_FIELDS, "total"], np.r_[nats[1], nats[1].sum()].round(4).tolist(), strict=True)
        ),
        "checkpoint_total": round(float(nats[0].sum()), 4),
        "divergence_from_checkpoint": round(divergence / notes, 5),
    }

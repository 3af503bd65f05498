"""Trained weights to the file that Descant ships: quantised, checked, scored and calibrated."""

import io
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descant import DescantError
from descant.model.archive import content_id
from descant.model.kinds import KINDS
from descant.model.weights import Weights, read_weights
from descant_exporters.calibration import calibrate
from descant_exporters.comparison import Predictor, Progress, compare, predictor, scored_passages
from descant_exporters.shard import Song
from descant_exporters.trials import Trial, melody_trials

MOST_DIVERGENCE = 0.02  # nats a note between the original's predictions and the export's
_TRIALS_A_SONG = 2


def quantised(source: Weights, original: Predictor, songs: Sequence[Song], data: str, progress: Progress) -> Weights:
    """Refuses unless the file, read back, predicts `songs` as the `original` does."""
    architecture = source.architecture
    tensors = {key: array for name in architecture.shapes for key, array in _int8(name, source.matrix(name)).items()}
    header = architecture.header() | {"id": content_id(tensors), "training_data": data}
    export = read_weights(io.BytesIO(Weights(tensors, header).to_bytes()))

    passages = scored_passages(songs, source.kind)
    found = compare(original, predictor(export), passages, progress)
    if not found.divergence <= MOST_DIVERGENCE:
        raise DescantError(
            f"the export fails the parity check: its predictions differ by {found.divergence:.3g} nats a note,"
            f" and the limit is {MOST_DIVERGENCE}"
        )
    before, after = found.nats
    names = [*KINDS[source.kind].drawn_fields, "total"]
    scores = {
        "passages": len(passages),
        "notes": found.notes,
        "nats_per_note": dict(zip(names, np.r_[after, after.sum()].round(4).tolist(), strict=True)),
        "checkpoint_total": round(float(before.sum()), 4),
        "divergence_from_checkpoint": round(found.divergence, 5),
        "same_greedy": round(found.same_greedy, 4),
    }
    return Weights(tensors, header | {"held_out": scores})


def calibration_trials(songs: Sequence[Song]) -> list[Trial]:
    """From every other song. The rest are left for reporting quality."""
    return melody_trials((song.clip() for song in songs[::2]), _TRIALS_A_SONG)


def calibrated(weights: Weights, trials: Sequence[Trial], progress: Progress) -> Weights:
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, "draft.npz")).write_bytes(weights.to_bytes())
        return Weights(weights.tensors, {**weights.header, "creativity": calibrate(str(draft), trials, progress)})


def _int8(name: str, values: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    """With a scale for each output column, or for each row of a table. A vector is too small to matter."""
    if values.ndim == 1:
        return {name: values}
    scale = np.abs(values).max(int(name.startswith(("embed", "told"))), keepdims=True).clip(1e-20) / 127
    return {name: np.rint(values / scale).astype(np.int8), f"{name}.scale": scale.astype(np.float32)}

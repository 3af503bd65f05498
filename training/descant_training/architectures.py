"""The kinds of model that can be trained, by the names that `--architecture` takes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from descant.model.kinds import LSTM, LSTM_ATTENTION, MELODY_RNN, TRANSFORMER
from descant.model.weights import Weights
from descant_exporters.shard import Song
from descant_training.batches import Batches, BatchSource
from descant_training.model import StepModel
from descant_training.recurrent.lines import line_batches
from descant_training.recurrent.models import Lstm, LstmAttention, MelodyRnn
from descant_training.transformer import Transformer


class Recipe(NamedTuple):
    model: type[StepModel]
    batches: Callable[[Sequence[Song], int, int, int], BatchSource]  # for songs, rows, length and seed
    width: int  # as shipped
    layers: int


ARCHITECTURES = {
    TRANSFORMER: Recipe(Transformer, Batches, 256, 5),
    LSTM: Recipe(Lstm, Batches, 128, 3),
    LSTM_ATTENTION: Recipe(LstmAttention, Batches, 128, 2),
    MELODY_RNN: Recipe(MelodyRnn, line_batches, 128, 2),
}


def from_weights(weights: Weights) -> StepModel:
    return ARCHITECTURES[weights.kind].model.from_weights(weights)

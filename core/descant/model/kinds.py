"""The kinds of network. Each sums a step's table rows, then runs LSTM layers, attention layers, or both in turn."""

from collections.abc import Mapping
from typing import NamedTuple

from descant.model.fields import DRAWN_FIELDS, STEP_FIELDS, TOLD_FIELDS
from descant.model.lookback import MELODY_DRAWN_FIELDS, MELODY_STEP_FIELDS

TRANSFORMER, LSTM, LSTM_ATTENTION, MELODY_RNN = "transformer", "lstm", "lstm-attention", "melody-rnn"


class Kind(NamedTuple):
    attention: int | None  # the attention layers after the LSTM layers; None if there is nothing but attention
    step_fields: Mapping[str, int] = STEP_FIELDS
    drawn_fields: Mapping[str, int] = DRAWN_FIELDS
    told_fields: Mapping[str, int] = TOLD_FIELDS
    tasks: tuple[str, ...] | None = None  # None for all


KINDS = {
    TRANSFORMER: Kind(None),
    LSTM: Kind(0),
    LSTM_ATTENTION: Kind(1),
    MELODY_RNN: Kind(0, MELODY_STEP_FIELDS, MELODY_DRAWN_FIELDS, {}, ("continue", "generate", "score")),
}

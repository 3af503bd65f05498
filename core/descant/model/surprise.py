"""How well the network predicts notes that already exist."""

from collections.abc import Iterator

import numpy as np

from descant.arrays import Doubles, Floats, Ints
from descant.model.engine import BLOCK, Engine
from descant.model.fields import DRAWN_FIELDS, TOLD_FIELDS
from descant.model.head import Head
from descant.model.network import Network
from descant.model.stream import NOT_DRAWN, Encoded


def predictions(network: Network, passage: Encoded) -> Iterator[tuple[int, Floats, Ints]]:
    """Block by block and field by field: the field, its log-probabilities where it is drawn, and the right values."""
    engine, head = Engine(network), Head(network, BLOCK)
    for at in range(0, len(passage.steps), BLOCK):
        steps, told, drawn = (column[at : at + BLOCK] for column in passage)
        count = len(steps)
        head.states[:] = 0
        head.states[:count] = engine.run(steps, [0] * count, range(count))
        truth, telling = np.array(drawn, np.int64), np.pad(told, ((0, BLOCK - count), (0, 0)))
        for field in range(len(DRAWN_FIELDS)):
            asked = np.flatnonzero(truth[:, field] != NOT_DRAWN)
            logits = np.array(head.logits(field))[asked]
            logits -= logits.max(1, keepdims=True)
            yield field, logits - np.log(np.exp(logits).sum(1, keepdims=True)), truth[asked, field]
            if field < len(TOLD_FIELDS):
                head.tell_all(field, telling[:, field])


def surprise(network: Network, passage: Encoded) -> Doubles:
    """The nats spent on each of DRAWN_FIELDS, over the whole passage."""
    nats = np.zeros(len(DRAWN_FIELDS))
    for field, log_chances, truth in predictions(network, passage):
        nats[field] -= log_chances[np.arange(len(truth)), truth].sum(dtype=np.float64)
    return nats

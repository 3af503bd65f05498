"""How well the network predicts notes that already exist."""

from collections.abc import Iterator

import numpy as np

from descant.arrays import Doubles, Floats, Ints
from descant.model.engine import BLOCK, Engine, EngineMaker
from descant.model.head import Head
from descant.model.kinds import MELODY_RNN
from descant.model.lookback import HOLD, event_logits
from descant.model.network import Network
from descant.model.stream import NOT_DRAWN, Encoded


def predictions(
    network: Network, passage: Encoded, make_engine: EngineMaker = Engine
) -> Iterator[tuple[int, Floats, Ints]]:
    """Block by block and field by field: the field, its log-probabilities where it is drawn, and the right values."""
    engine, head = make_engine(network, 1), Head(network, BLOCK)
    for at in range(0, len(passage.steps), BLOCK):
        steps, told, drawn = (column[at : at + BLOCK] for column in passage)
        count = len(steps)
        head.states[:] = 0
        head.states[:count] = np.asarray(engine.run(steps, [0] * count, range(count)))
        truth, telling = np.array(drawn, np.int64), np.pad(told, ((0, BLOCK - count), (0, 0)))
        for field in range(len(network.drawn_fields)):
            asked = np.flatnonzero(truth[:, field] != NOT_DRAWN)
            logits = np.array(head.logits(field))[asked]
            if network.weights.kind == MELODY_RNN:
                logits = event_logits(logits, telling[asked])
            logits -= logits.max(1, keepdims=True)
            yield field, logits - np.log(np.exp(logits).sum(1, keepdims=True)), truth[asked, field]
            if field < len(network.told):
                head.tell_all(field, telling[:, field])


def surprise(network: Network, passage: Encoded) -> Doubles:
    """The nats spent on each drawn field, over the whole passage."""
    nats = np.zeros(len(network.drawn_fields))
    for field, log_chances, truth in predictions(network, passage):
        nats[field] -= log_chances[np.arange(len(truth)), truth].sum(dtype=np.float64)
    return nats


def melody_surprise(network: Network, line: Encoded) -> Doubles:
    """melody-rnn's nats, in two parts: on which pitch each note has, and on when notes begin and end."""
    nats = np.zeros(2)
    for _, log_chances, truth in predictions(network, line):
        right, struck = log_chances[np.arange(len(truth)), truth], truth < HOLD
        pitch = (right[struck] - np.logaddexp.reduce(log_chances[struck, :HOLD], 1)).sum(dtype=np.float64)
        nats -= pitch, right.sum(dtype=np.float64) - pitch
    return nats

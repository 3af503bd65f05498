from dataclasses import replace

import numpy as np
import pytest

from descant import DescantError
from descant.model.fields import DRUMS
from descant.model.lookback import HOLD
from descant.model.network import Network
from descant.model.stream import Encoded
from descant.model.surprise import surprise
from descant_exporters.shard import read_shard
from descant_training.architectures import ARCHITECTURES, from_weights
from descant_training.recurrent.cells import advance, run_cells
from descant_training.recurrent.lines import line_batches
from recurrent_models import RECURRENT, random_model
from tiny_model import tiny_shard


@pytest.fixture(scope="module")
def songs(tmp_path_factory):
    return read_shard(tiny_shard(tmp_path_factory.mktemp("songs") / "valid.xz", bars=4))


@pytest.mark.parametrize("kind", RECURRENT)
def test_keras_spends_on_each_passage_of_a_row_what_numpy_does_on_it_alone(kind, songs):
    weights = random_model(kind, window=8)
    batch = ARCHITECTURES[kind].batches(songs, 1, 80, 0)(0)
    nats, numbers = from_weights(weights).predict_on_batch(batch)[0], batch["passage"][0]
    assert numbers.max() > 1
    for number in set(numbers):
        passage = Encoded(*(batch[name][0, numbers == number].tolist() for name in Encoded._fields))
        assert nats[numbers == number].sum(0) == pytest.approx(surprise(Network(weights), passage), rel=1e-4)


def test_the_written_out_gradient_is_the_true_one():
    import jax

    rng = np.random.default_rng(0)
    drives, recur, slopes = (rng.normal(size=shape).astype("f4") for shape in [(5, 2, 12), (3, 12), (5, 2, 3)])
    goes_on = np.array([[0, 1, 1, 0, 1], [0, 1, 1, 1, 1]], "f4").T[..., None]

    def plainly(drives, recur, goes_on):
        output = cell = np.zeros((2, 3), "f4")
        outputs = []
        for drive, kept in zip(drives, goes_on, strict=True):
            output, cell = advance(drive + (output * kept) @ recur, cell * kept)
            outputs.append(output)
        return jax.numpy.stack(outputs)

    ours, true = (
        jax.jit(jax.grad(lambda *given, run=run: (run(*given, goes_on) * slopes).sum(), (0, 1)))(drives, recur)
        for run in (run_cells, plainly)
    )
    for found, wanted in zip(ours, true, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5)


def test_melody_rnn_learns_from_the_songs_own_line_in_any_key(songs):
    tune = songs[0].tracks[0][:, 1]
    events = line_batches(songs, 8, 64, 0)(0)["drawn"][..., 0]
    assert (events[:, 1::4] == HOLD).all()
    shifts = events[:, ::4] - tune
    assert (shifts == shifts[:, :1]).all()
    assert len(set(shifts[:, 0])) > 2


def test_melody_rnn_refuses_a_corpus_of_drums(songs):
    with pytest.raises(DescantError, match="only drums"):
        line_batches([replace(songs[0], instruments=[DRUMS])], 1, 64, 0)

import keras
import numpy as np
import pytest
from keras import ops

from descant import DescantError
from descant_training.loop import Schedule, train


class Guess(keras.Model):
    """A number for each of two fields, whose loss is its squared distance from what is drawn."""

    fields = ("pitch", "duration")

    def __init__(self):
        super().__init__()
        self.guess = self.add_weight((2,), "zeros")

    def call(self, batch):
        return ops.square(self.guess - ops.cast(batch["drawn"], "float32"))


def run(model, schedule, rate=0.05, **more):
    """Training pulls toward 10, past the held-out 4."""
    saved = []
    toward, held_out = ({"drawn": np.full((1, 1, 2), value, np.int32)} for value in (10, 4))

    def save(check):
        saved.append((check.step, model.guess.numpy().tolist()))

    return train(model, lambda _: toward, [held_out], keras.optimizers.SGD(rate), schedule, save, **more), saved


def test_it_saves_every_best_stops_early_and_ends_on_the_best():
    model = Guess()
    history, saved = run(model, Schedule(100, checks=50, patience=3, warm_up=0), loss_weights={"duration": 0})
    assert [step for step, _ in saved] == [0, 2, 4]
    assert (history.best.step, history.checks[-1].step, "stopped early" in history.ending) == (4, 10, True)
    assert model.guess.numpy().tolist() == saved[-1][1] == pytest.approx([10 * (1 - 0.9**4), 0])


def test_a_run_that_blows_up_keeps_what_was_best_before():
    model = Guess()
    history, _ = run(model, Schedule(100, checks=1), rate=1e30)
    assert (history.best.step, history.ending) == (0, "the loss was no longer a number")
    assert model.guess.numpy().tolist() == [0, 0]


def test_a_budget_in_minutes_is_spent():
    history, _ = run(Guess(), Schedule(minutes=0.002, checks=2))
    assert history.ending == "the budget was spent"
    assert history.checks[-1].seconds >= 0.119


def test_only_the_same_run_is_resumed(tmp_path):
    first, _ = run(Guess(), Schedule(2, checks=1), folder=tmp_path, identity={"seed": 1})
    assert run(Guess(), Schedule(2, checks=1), folder=tmp_path, identity={"seed": 1}) == (first, [])
    with pytest.raises(DescantError, match="begun with seed 1, not 2"):
        run(Guess(), Schedule(2), folder=tmp_path, identity={"seed": 2})
    (tmp_path / "state.npz").write_bytes(b"PK")
    with pytest.raises(DescantError, match="damaged"):
        run(Guess(), Schedule(2), folder=tmp_path)

import numpy as np
import pytest

from descant.model.fields import NEXT_BAR
from descant.model.head import POSITION
from descant.model.network import load_network
from descant.options import parse_options
from descant.writing.compose import compose
from descant.writing.sampler import Sampling
from descant_exporters.shard import Song
from descant_training.tuning.exercises import Exercise, exercises, song_prompts
from descant_training.tuning.rollout import CLOSED, DRAWS, TAKES, Recorder, roll_out


def test_a_rollout_is_what_the_task_itself_writes(asked, groups):
    for (task, clip, options), takes in zip(asked, groups, strict=True):
        written = compose(task, clip, parse_options(task, options | {"seed": 5, "takes": TAKES}))
        assert [take.clip for take in takes] == written


def test_the_recorded_states_give_the_logits_that_were_drawn_from(groups):
    """Positions and tracks are only ever masked, and come last in the head: any mistake before them is a bias here."""
    steps = [take.steps for takes in groups for take in takes]
    for column in range(DRAWS.index(POSITION), len(DRAWS)):
        biases = np.concatenate([one.biases[column][one.choices[:, column] >= 0] for one in steps])
        assert (biases == CLOSED).any()
        assert np.abs(biases[biases > CLOSED]).max() < 1e-3


@pytest.mark.parametrize("sampling", [Sampling(0.8, min_p=0.1), Sampling(1.3, top_p=0.7)])
def test_a_recorder_offers_just_what_it_draws(sampling):
    logits, recorder = np.linspace(0, -8, 16, dtype=np.float32), Recorder(sampling, np.random.default_rng(0))
    choices = []
    for _ in range(4000):
        recorder.states.append(None)
        choices.append(recorder.draw(logits))
    assert [draw.choice for draw in recorder.draws] == choices
    odds = np.exp(recorder.draws[0].logits / sampling.temperature)
    shares = np.bincount(choices, minlength=16) / len(choices)
    assert ((shares > 0) == (odds > 0)).all() and not odds.all()
    assert shares == pytest.approx(odds / odds.sum(), abs=0.03)


@pytest.mark.parametrize(("meter", "model_bars"), [("4/4", 2), ("5/4", 4)])
def test_a_check_comes_at_the_end_of_every_second_bar(meter, model_bars):
    exercise = Exercise("generate", None, {"parts": "melody", "meter": meter})
    for take in roll_out(load_network("small"), exercise, np.random.default_rng(0)):
        bar_ends = np.flatnonzero(take.steps.told[:, POSITION] == NEXT_BAR)
        assert take.checks.tolist() == bar_ends[model_bars - 1 :: model_bars].tolist()


@pytest.mark.parametrize(("bars", "tasks"), [(3, {"continue"}), (20, {"continue", "accompany"})])
def test_a_short_loop_is_continued_and_a_song_is_accompanied_too(bars, tasks):
    rows = np.array([(12 * beat, 72 + beat % 5, 8, 20, 4) for beat in range(4 * bars)])
    rng = np.random.default_rng(0)
    prompts = song_prompts([Song("", [73], [rows], np.array([[48, 0, 100]] * bars))], 3, rng)
    assert [prompt.bars for prompt in prompts] == [min(bars, 8)] * 3
    assert {exercise.task for exercise in exercises(prompts, rng)} - {"generate"} == tasks

from itertools import chain

import numpy as np
import pytest

import descant
from descant.model.network import load_network
from descant.model.style import Dose, load_style
from descant.options import Options
from descant.writing.compose import sampling_for
from descant_cli.main import main
from descant_training.tuning.advantages import leads
from descant_training.tuning.ppo import Policy, loss
from descant_training.tuning.rollout import roll_out
from support import EXAMPLES


def test_ppo_starts_from_a_ratio_of_one_and_moves_toward_the_reward(asked, groups):
    frozen, rng = load_network("small"), np.random.default_rng(0)
    policy = Policy(frozen.weights, sampling_for(Options(), frozen).temperature, kl=0.1, seed=0)

    def improve(takes, ahead):
        seen = policy.improve(takes, ahead, 1, rng)
        sampled = np.concatenate([take.steps.log_chances for take in takes])
        assert np.exp(seen.log_chances - sampled) == pytest.approx(1, abs=1e-3)
        return seen

    first = improve(list(chain(*groups)), leads(groups, [1] * 5))
    assert first.divergences == pytest.approx(0, abs=1e-5)

    heights = []
    for _ in range(8):  # reward high notes, and sample through the style
        network = load_network("small", (Dose(policy.adapted.style("high", "small", {})),))
        takes = [take for _ in range(2) for take in roll_out(network, asked[1], rng)]
        height = np.array([take.clip.tracks[-1].table[:, 2].mean() for take in takes])
        seen = improve(takes, np.outer((height - height.mean()) / height.std(), [0.25, 0.5, 0.75, 1]))
        heights.append(height.mean())
    assert np.mean(heights[-2:]) > np.mean(heights[:2]) + 1
    assert seen.divergences.mean() > 1e-3 and seen.values.any()


@pytest.mark.parametrize(
    ("ratio", "advantage", "expected"), [(1.1, 1, -1.1), (2, 1, -1.2), (0.5, 1, -0.5), (2, -1, 2), (0.5, -1, 0.8)]
)
def test_the_loss_clips_only_gains_and_adds_the_penalties(ratio, advantage, expected):
    targets, outputs = np.array([[-1.0, advantage, 3]]), np.array([[np.log(ratio) - 1, 0.5, 1]])
    assert float(loss(0.2, targets, outputs)[0]) == pytest.approx(expected + 0.2 * 0.5 + 2, abs=1e-5)


def test_the_command_writes_an_ordinary_style_from_a_folder(tmp_path, capsys):
    (songs := tmp_path / "my songs").mkdir()
    clip = descant.load(EXAMPLES / "melody.mid")
    clip.save(songs / "idea.mid")
    (songs / "broken.mid").write_text("not music")
    output = tmp_path / "mine.npz"
    assert main(["tune", str(songs), "-o", str(output), "--rounds", "2", "--density", "2,5"]) == 0
    out, err = capsys.readouterr()
    assert "skipped broken.mid" in err and "spread between seeds" in out and "nan" not in out
    assert load_style(output).about["tuned"]["weights"]["density"] == 2.5
    plain, off, on = (descant.score(clip, style=style) for style in (None, f"{output}:0", output))
    assert plain == off != on
    assert on["nats_per_note"]["velocity"] == plain["nats_per_note"]["velocity"]

import pytest

from descant_training.tuning.settings import REWARDS


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--harmony", "lots"], "harmony: must be a number from 0 to 100"),
        (["--kl", "-1"], "kl: must be a number"),
        (["--rounds", "0"], "rounds: must be a whole number"),
        ([f"--{name}=0" for name in REWARDS], "every reward has the weight 0"),
        (["--model", "huge"], "huge: no such model"),
        (["-o", "nowhere/tuned.npz"], "does not exist"),
        (["idea.mid"], "give the folder"),
        (["-o", "idea.mid"], "must end in .npz"),
    ],
)
def test_tune_refuses_before_it_works(cli, folder, arguments, cause):
    done = cli("tune", *arguments)
    assert done.status == 1 and cause in done.err and done.err.count("\n") == 1
    assert [path.name for path in folder.iterdir()] == ["idea.mid"]

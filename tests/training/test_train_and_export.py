"""The commands, from a tiny corpus to a continued clip."""

import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

import descant
from descant import DescantError
from descant.model.weights import Architecture, Weights, read_weights
from descant_cli.main import main
from descant_exporters.comparison import predictor, require_same, scored_passages
from descant_exporters.npz import quantised
from descant_exporters.shard import read_shard
from descant_training.folder import RunFolder
from descant_training.parity import checked_onnx, keras_predictor
from support import DESCANT, EXAMPLES
from tunes import tune, write_tunes

pytestmark = pytest.mark.timeout(600)
TINY = ["--layers", "1", "--length", "128", "--context", "48", "--steps", "30", "--checks", "3"]
KILLED_AT_STEP_25 = """
import os, signal, sys
from descant_cli.main import main
from descant_training.loop import Schedule

rate = Schedule.rate
Schedule.rate = lambda *given: os.kill(os.getpid(), signal.SIGKILL) if given[1] == 25 else rate(*given)
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Where the commands run: on two virtual devices, compiling once and quickly."""
    folder = tmp_path_factory.mktemp("training")
    write_tunes(folder / "tunes", {f"tune {seed}.mid": tune(seed) for seed in range(5)})
    (folder / "tunes/broken.mid").write_text("not music")
    flags = "--xla_force_host_platform_device_count=2 --xla_backend_optimization_level=0"
    cache = {"JAX_COMPILATION_CACHE_DIR": str(folder / "cache"), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    return {"cwd": folder, "env": os.environ | {"XLA_FLAGS": flags} | cache}


@pytest.fixture(scope="module")
def trained(home):
    result = command("train", "tunes", "-o", "me.npz", *TINY, **home)
    assert result.returncode == 0, result.stderr
    assert [line.split(":")[1] for line in result.stderr.splitlines()] == [" skipped broken.mid"]
    return RunFolder(home["cwd"] / "me.run")


def command(*arguments, **keywords):
    """With no time limit of its own, as compiling is slow on a busy machine."""
    return subprocess.run([DESCANT, *map(str, arguments)], capture_output=True, text=True, **keywords)


def ledger(folder):
    return json.loads(folder.ledger.read_text())


def continued(model):
    return descant.extend(descant.load(EXAMPLES / "melody.mid"), bars=2, seed=0, model=str(model)).tracks[0].new


def test_a_run_on_two_devices_leaves_its_best_model_and_its_records(trained):
    record, output = ledger(trained), trained.path.with_suffix(".npz")
    losses = {check["step"]: check["loss"] for check in record["checks"]}
    assert list(losses) == [0, 10, 20, 30]
    assert record["chosen"]["loss"] == min(losses.values()) < 0.6 * losses[0]
    assert (record["settings"]["devices"], record["seed"], record["data"]["songs"]["valid"]) == (2, 0, 1)
    assert output.read_bytes() == trained.checkpoint(record["chosen"]["step"]).read_bytes()
    assert len(json.loads(trained.manifest.read_text())["files"]) == 5
    assert (trained.path / "loss.png").read_bytes().startswith(b"\x89PNG")
    assert read_weights(output).window == 48
    assert continued(output)


def test_a_killed_run_resumes_exactly(trained, home):
    arguments = ["train", "tunes", "-o", "again.npz", *TINY]
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_STEP_25, *arguments], capture_output=True, **home)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    again = RunFolder(home["cwd"] / "again.run")
    again.checkpoint(10).unlink()  # a run that began afresh would write it again
    assert command(*arguments, **home).returncode == 0
    assert not again.checkpoint(10).exists()
    assert again.chosen().id == trained.chosen().id
    ours, theirs = ([check | {"seconds": 0} for check in ledger(run)["checks"]] for run in (again, trained))
    assert ours == theirs


def test_tensorflow_on_one_device_goes_the_same_way_from_the_same_weights(trained, home):
    start = ["--from", trained.checkpoint(0), "--rate", ledger(trained)["settings"]["rate"], "--backend", "tensorflow"]
    result = command("train", "tunes", "-o", "other.npz", *TINY, *start, cwd=home["cwd"])
    assert result.returncode == 0, result.stderr
    ours, theirs = (
        [c["loss"] for c in ledger(run)["checks"]] for run in (RunFolder(home["cwd"] / "other.run"), trained)
    )
    assert ours == pytest.approx(theirs, rel=0.01)


def test_a_run_is_exported_both_ways(trained, tmp_path, capsys):
    for name in ("small.npz", "graph.onnx"):
        assert main(["export", str(trained.path), "-o", str(tmp_path / name)]) == 0
    assert "too few melodies" in capsys.readouterr().out
    export = read_weights(tmp_path / "small.npz")
    assert (export.tensors["embed"].dtype, export.window) == (np.int8, 48)
    assert export.header["training_data"].startswith("4 songs from tunes")
    assert continued(tmp_path / "small.npz")
    about = onnxruntime.InferenceSession(tmp_path / "graph.onnx").get_modelmeta().custom_metadata_map["descant"]
    assert json.loads(about)["weights_id"] == trained.chosen().id


def test_a_recurrent_run_of_any_size_is_converted_by_tf2onnx(trained, tmp_path):
    run = RunFolder(shutil.copytree(trained.path, tmp_path / "lstm.run"))
    architecture, rng = Architecture("lstm", 128, 1), np.random.default_rng(0)
    tensors = {name: rng.normal(0, 0.1, shape).astype(np.float32) for name, shape in architecture.shapes.items()}
    run.save(ledger(run)["chosen"]["step"], Weights(tensors, architecture.header()), "dice")
    result = command("export", "lstm.run", "--onnx", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("wrote lstm.onnx")


def test_a_corrupted_weight_is_refused(trained, tmp_path, capsys):
    sound, songs = trained.chosen(), read_shard(trained.held_out)
    original, passages = keras_predictor(sound), scored_passages(songs, sound.kind)

    def corrupted(change):
        values = sound.tensors["embed"].copy()
        values[0, 64] += change
        return Weights({**sound.tensors, "embed": values}, sound.header)

    slightly = corrupted(0.01)
    for export in (
        lambda: require_same(original, predictor(slightly), passages),
        lambda: checked_onnx(slightly, original, passages),
        lambda: quantised(corrupted(30), original, songs, "", lambda _: None),
    ):
        with pytest.raises(DescantError, match="fails the parity check"):
            export()

    run = RunFolder(shutil.copytree(trained.path, tmp_path / "copy.run"))
    run.checkpoint(ledger(run)["chosen"]["step"]).write_bytes(slightly.to_bytes())
    assert main(["export", str(run.path), "-o", str(tmp_path / "out.npz")]) == 1
    assert "damaged" in capsys.readouterr().err
    assert not (tmp_path / "out.npz").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train nowhere", "nowhere: no such folder"),
        ("train tunes -o tunes/x.mid", "must end in .npz"),
        ("train tunes --width 200", "width: must be a multiple of 128"),
        ("train tunes --pitch-weight -1", "pitch-weight: must be a number from 0"),
        ("train tunes --context 512 --length 64", "context: cannot be longer than a row"),
        ("train tunes --from me.npz --layers 3", "layers: the weights to go on from have 1"),
        ("train tunes --from me.npz -o me.npz", "that is the input file"),
        ("export tunes -o x.npz", "not a finished run"),
        ("export me.run -o me.run/state.npz", "one of the run's own files"),
        ("export me.run -o x.npz --style bach", "only an ONNX graph"),
    ],
)
def test_refusals(arguments, cause, trained, home, monkeypatch, capsys):
    monkeypatch.chdir(home["cwd"])
    before = sorted(home["cwd"].iterdir())
    assert main(arguments.split()) == 1
    assert cause in capsys.readouterr().err
    assert sorted(home["cwd"].iterdir()) == before

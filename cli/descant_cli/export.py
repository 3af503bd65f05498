"""`descant export`: a run or a checkpoint to a weights file, and a run or any weights to ONNX."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from descant.errors import DescantError, blaming
from descant.files import check_writable, write_whole
from descant.model.kinds import TRANSFORMER
from descant.model.weights import DEFAULT_MODEL, Weights, find_weights, read_weights
from descant.styling import model_for, parse_styles
from descant_cli import outputs, text
from descant_cli.extras import require
from descant_cli.progress import ProgressBar
from descant_exporters.comparison import SCORED_BARS, Predictor, predictor, require_same, scored_passages
from descant_exporters.npz import calibrated, calibration_trials, quantised
from descant_exporters.shard import Song, read_shard
from descant_exporters.trials import Trial
from descant_training.backend import start
from descant_training.folder import RunFolder

_FEWEST_TRIALS = 8  # a band measured on fewer melodies is worse than the usual one


def add_arguments(parser: ArgumentParser) -> None:
    source = (
        f"a run's folder or a checkpoint; with --onnx also any weights, or a shipped name (default: {DEFAULT_MODEL})"
    )
    parser.add_argument("source", nargs="?", metavar="MODEL.run|CHECKPOINT.npz", help=source)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="the file to write (with --onnx, by default a fresh name)"
    )
    parser.add_argument("--onnx", action="store_true", help="write an ONNX graph (implied by -o OUT.onnx)")
    parser.add_argument("--style", metavar="NAME|PATH[:STRENGTH]", help="styles to merge into an ONNX graph")
    parser.add_argument("--held-out", type=Path, metavar="SHARD.xz", help="songs to check on (default: a run's own)")
    parser.add_argument("--data", metavar="TEXT", help="what it was trained on")


def run(arguments: Namespace) -> None:
    source, output = arguments.source, arguments.output
    onnx = arguments.onnx or (output and output.suffix.lower() == ".onnx")
    is_run = bool(source) and os.path.isdir(source)  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
    if arguments.style and (is_run or not onnx):
        raise DescantError("only an ONNX graph of a weights file can take a style", "style")
    if onnx and is_run:
        _run_to_onnx(RunFolder(Path(source)), output, arguments.held_out)
    elif onnx:
        _weights_to_onnx(source, output, arguments.style)
    elif output and is_run:
        _run_to_weights(RunFolder(Path(source)), output, arguments.held_out, arguments.data)
    elif output and source and arguments.held_out:
        _checkpoint_to_weights(Path(source), output, arguments.held_out, arguments.data)
    else:
        raise DescantError(
            "a weights file needs -o, and a run's folder or a checkpoint with songs to check it on (--held-out);"
            " or use --onnx"
        )


def _weights_to_onnx(model: str | None, output: Path | None, style: str | None) -> None:
    require("onnx")
    from descant_exporters.onnx.export import checked_graph

    with blaming("style"):
        doses = parse_styles(style) if style else ()
    model = model or (model_for(doses) if doses else DEFAULT_MODEL)
    output = output or outputs.fresh_name(Path(model).stem, ".onnx")
    outputs.refuse_overwriting(output, find_weights(model))
    check_writable(output)
    graph, difference = checked_graph(model, doses)
    _write_graph(output, graph, f"its logits are within {difference:.0e} of NumPy's")


def _run_to_onnx(folder: RunFolder, output: Path | None, held_out: Path | None) -> None:
    output = output or outputs.fresh_name(folder.path.resolve().stem, ".onnx")
    weights, songs = _opened(folder, output, held_out)
    require("onnx")
    require("train" if weights.kind == TRANSFORMER else "tensorflow")
    start("jax" if weights.kind == TRANSFORMER else "tensorflow")
    from descant_training.parity import checked_onnx, keras_predictor

    with blaming(str(folder.path)):
        graph, found = checked_onnx(weights, keras_predictor(weights), scored_passages(songs, weights.kind))
    _write_graph(output, graph, f"every probability is within {found.largest_difference:.1e} of Keras's")


def _run_to_weights(folder: RunFolder, output: Path, held_out: Path | None, data: str | None) -> None:
    weights, songs = _opened(folder, output, held_out)
    require("train")
    start()
    from descant_training.parity import keras_predictor

    original, trials = keras_predictor(weights), calibration_trials(songs)
    with blaming(str(folder.path)):
        require_same(original, predictor(weights), scored_passages(songs, weights.kind))
        export = _finished(weights, original, songs, trials * (len(trials) >= _FEWEST_TRIALS), data)
    _write_weights(output, export)


def _checkpoint_to_weights(checkpoint: Path, output: Path, held_out: Path, data: str | None) -> None:
    """NumPy stands in for whichever trainer made it, so this needs no extra."""
    outputs.refuse_overwriting(output, checkpoint)
    outputs.refuse_overwriting(output, held_out)
    check_writable(output)
    weights, songs = read_weights(checkpoint), read_shard(held_out)
    if not (trials := calibration_trials(songs)):
        raise DescantError(f"{held_out}: holds no melody of {SCORED_BARS[1]} bars to check the weights on")
    with blaming(str(checkpoint)):
        export = _finished(weights, predictor(weights), songs, trials, data)
    _write_weights(output, export)


def _opened(folder: RunFolder, output: Path, held_out: Path | None) -> tuple[Weights, list[Song]]:
    check_writable(output)
    if output.exists() and folder.path.resolve() in output.resolve().parents:
        raise DescantError(f"{output}: that is one of the run's own files; choose another name")
    outputs.refuse_overwriting(output, held_out)
    return folder.chosen(), read_shard(held_out or folder.held_out)


def _finished(
    source: Weights, original: Predictor, songs: list[Song], trials: list[Trial], data: str | None
) -> Weights:
    data = data or source.header.get("training_data", "not stated")
    with ProgressBar() as bar:
        export = quantised(source, original, songs, data, lambda share: bar.show(share / 2))
        return calibrated(export, trials, lambda share: bar.show((1 + share) / 2)) if trials else export


def _write_graph(output: Path, graph: bytes, parity: str) -> None:
    write_whole({output: graph})
    print(text.plain(f"wrote {output} ({len(graph) / 1e6:.1f} MB); {parity}"))


def _write_weights(output: Path, weights: Weights) -> None:
    write_whole({output: weights.to_bytes()})
    shape, held_out = weights.header["architecture"], weights.header["held_out"]
    size = f"width {weights.width}, {text.counted(weights.layers, 'layer')}, {shape['parameters']:,} parameters"
    band = "loops at {}, natural at {}, noise at {}".format(*weights.temperatures)
    rows = [
        ("wrote", f"{output} (id {weights.id})"),
        ("model", f"{weights.kind}, {size}"),
        ("held-out nats a note", f"{held_out['nats_per_note']['total']} ({held_out['checkpoint_total']} before int8)"),
        ("likeliest values", f"{held_out['same_greedy']:.1%} are as before int8"),
        ("temperatures", band if "creativity" in weights.header else f"{band} (too few melodies to measure them)"),
    ]
    print(text.table(rows))

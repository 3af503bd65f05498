"""`descant export`: a checkpoint to a weights file, or any weights to ONNX."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from descant import DescantError
from descant.files import check_writable, write_whole
from descant.model.weights import DEFAULT_MODEL, find_weights
from descant_cli import outputs, text
from descant_cli.extras import require
from descant_cli.progress import ProgressBar
from descant_exporters.npz import export_npz


def add_arguments(parser: ArgumentParser) -> None:
    source = f"a trainer's checkpoint; with --onnx also a weights file or a shipped name (default: {DEFAULT_MODEL})"
    parser.add_argument("checkpoint", nargs="?", metavar="CHECKPOINT.npz", help=source)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="the file to write (with --onnx, by default a fresh name)"
    )
    parser.add_argument("--onnx", action="store_true", help="write an ONNX graph (implied by -o OUT.onnx)")
    parser.add_argument("--held-out", type=Path, metavar="SHARD.xz", help="songs to check a weights file on")
    parser.add_argument("--data", default="not stated", metavar="TEXT", help="what it was trained on")


def run(arguments: Namespace) -> None:
    if arguments.onnx or (arguments.output and arguments.output.suffix.lower() == ".onnx"):
        _to_onnx(arguments.checkpoint or DEFAULT_MODEL, arguments.output)
    elif arguments.checkpoint and arguments.output and arguments.held_out:
        _to_weights(Path(arguments.checkpoint), arguments.output, arguments.held_out, arguments.data)
    else:
        raise DescantError(
            "a weights file needs a checkpoint, -o, and songs to check it on (--held-out); or use --onnx"
        )


def _to_onnx(model: str, output: Path | None) -> None:
    require("onnx")
    from descant_exporters.onnx.export import checked_graph

    names = (Path(f"{Path(model).stem}{number if number > 1 else ''}.onnx") for number in count(1))
    output = output or next(name for name in names if not os.path.lexists(name))
    outputs.refuse_overwriting(output, find_weights(model))
    check_writable(output)
    graph, difference = checked_graph(model)
    write_whole({output: graph})
    print(f"wrote {output} ({len(graph) / 1e6:.1f} MB); its logits are within {difference:.0e} of NumPy's")


def _to_weights(checkpoint: Path, output: Path, held_out: Path, data: str) -> None:
    outputs.refuse_overwriting(output, checkpoint)
    with ProgressBar() as bar:
        header = export_npz(checkpoint, output, held_out, data, bar.show)
    print(_report(output, header))


def _report(path: Path, header: Mapping[str, Any]) -> str:
    shape, held_out = header["architecture"], header["held_out"]
    return text.table(
        [
            ("wrote", f"{path} (id {header['id']})"),
            ("model", f"width {shape['width']}, {shape['layers']} layers, {shape['parameters']:,} parameters"),
            (
                "held-out nats a note",
                f"{held_out['nats_per_note']['total']} ({held_out['checkpoint_total']} before int8)",
            ),
            ("temperatures", "loops at {loops}, natural at {natural}, noise at {noise}".format(**header["creativity"])),
        ]
    )

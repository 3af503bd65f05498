"""`descant export`: a checkpoint to a weights file."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from descant_cli import outputs, text
from descant_cli.progress import ProgressBar
from descant_exporters.npz import export_npz


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, metavar="CHECKPOINT.npz")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.npz", help="the file to write")
    parser.add_argument("--held-out", type=Path, required=True, metavar="SHARD.xz", help="songs to check it on")
    parser.add_argument("--data", default="not stated", metavar="TEXT", help="what it was trained on")


def run(arguments: Namespace) -> None:
    outputs.refuse_overwriting(arguments.output, arguments.checkpoint)
    with ProgressBar() as bar:
        header = export_npz(arguments.checkpoint, arguments.output, arguments.held_out, arguments.data, bar.show)
    print(_report(arguments.output, header))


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

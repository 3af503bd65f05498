"""`--engine`."""

from argparse import ArgumentParser

from descant.model.engine import Engine, EngineMaker
from descant_cli.extras import require


def add_engine_argument(parser: ArgumentParser) -> None:
    about = "what runs the model (default: numpy)"
    parser.add_argument("--engine", choices=("numpy", "onnx"), default="numpy", help=about)


def engine_named(name: str) -> EngineMaker:
    if name == "numpy":
        return Engine
    require("onnx")
    from descant_exporters.onnx.engine import OnnxEngine

    return OnnxEngine

"""`descant site`: the static site that runs Descant in a browser tab."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from descant.model.weights import DEFAULT_MODEL
from descant_cli.extras import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to build it; files of your own there are kept")
    parser.add_argument(
        "--model", default=DEFAULT_MODEL, metavar="NAME|PATH", help="the weights that the site runs by default"
    )


def run(arguments: Namespace) -> None:
    require("onnx")
    from descant_site.build import build_site

    size = build_site(arguments.folder, arguments.model, lambda line: print(line, file=sys.stderr))
    print(f"wrote {arguments.folder} ({size / 1e6:.0f} MB). Host it anywhere, or try it at http://127.0.0.1:8000/ with")
    print(f"  python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(arguments.folder))}")

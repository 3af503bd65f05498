"""`descant blend`: several styles added up into one style file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from descant.blending import blend
from descant.model.style import Style, find_style, load_style
from descant.styling import parse_styles
from descant_cli import outputs, text


def add_arguments(parser: ArgumentParser) -> None:
    about = "shipped styles or style files, as in bach:0.5 me.npz:0.5 (a strength is 1 by default)"
    parser.add_argument("styles", nargs="+", metavar="STYLE[:STRENGTH]", help=about)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.npz", help="default: a fresh name")
    parser.add_argument("--rank", metavar="N", help="higher is more exact, and larger (default: what 1 MB holds)")


def run(arguments: Namespace) -> None:
    output = arguments.output or outputs.fresh_name("blend", ".npz")
    outputs.check_style(output)

    def load_parent(name: str) -> Style:
        outputs.refuse_overwriting(output, find_style(name))
        return load_style(name)

    style = blend(parse_styles(arguments.styles, load_parent), arguments.rank)
    style.save(output)
    print(_report(style, output))


def _report(style: Style, path: Path) -> str:
    made = style.about["blend"]
    return text.table(
        [
            ("wrote", f"{path} ({path.stat().st_size / 1e6:.2f} MB, rank {made['rank']})"),
            ("exact sum", " + ".join(f"{parent['strength']:g} × {parent['name']}" for parent in made["parents"])),
            ("error overall", f"{made['error']:.1%}"),
            ("error in the worst matrix", f"{made['worst_error']:.1%} ({made['worst_matrix']})"),
        ]
    )

"""Prints the quality tables: `python -m benchmarks.quality [--half tune] [--model M] [--style S] [SECTION...]`."""

import argparse
from importlib import import_module

from benchmarks.quality.material import Material

SECTIONS = ("melody", "parts", "edits", "controls", "live", "endurance", "copying", "styles")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
parser.add_argument("--half", choices=("tune", "report"), default="report", help="which half of the songs to use")
parser.add_argument("--model", help="a shipped model or a weights file")
parser.add_argument("--style", help="styles to write in, as in me.npz:0.7")
arguments = parser.parse_args()
material = Material(arguments.half, arguments.model, arguments.style)
for section in arguments.sections or SECTIONS:
    print(f"\n### {section.capitalize()}\n\n| Figure | Ours | Real | Baseline | Target | |\n|---|---|---|---|---|---|")
    for figure in import_module(f"benchmarks.quality.{section}").figures(material):
        print(figure, flush=True)

"""`descant learn`: a style from a folder of the user's music."""

import math
import shlex
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from descant import DescantError, limits, values
from descant.blending import rank_within
from descant.model.style import Style
from descant.model.weights import DEFAULT_MODEL, load_weights
from descant.protocol.clips import read_field
from descant.styling import model_for, parse_styles
from descant_bridge.shelf import styles_folder
from descant_cli import outputs, text
from descant_cli.extras import require
from descant_training.backend import BACKENDS, start

_MINUTES = 5
_ADVISED_PIECES = 20
_CLEAR_GAIN = 0.005


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help=f"MIDI files, at any depth; {_ADVISED_PIECES} pieces are enough")
    add("-o", "--output", type=Path, metavar="STYLE.npz", help="default: a fresh name")
    add("--model", metavar="NAME|PATH", help=f"the weights to adapt (default: {DEFAULT_MODEL}, or those of --from)")
    add("--from", metavar="STYLE[:STRENGTH]", help="a style to go on from, best one of similar music")
    add("--minutes", metavar="N", help=f"be done by then (default: {_MINUTES}, unless --steps is given)")
    add("--steps", metavar="N", help="make this many updates (default: as many as the music is good for)")
    add("--rank", metavar="N", help="higher holds more, in a larger file (default: what 1 MB holds)")
    add("--seed", default=0, metavar="N", help="decides the held-out pieces and the examples (default: 0)")
    add("--credit", default="", metavar="TEXT", help="whose music it is; kept in the style, and in its blends")
    add("--licence", "--license", default="not stated", metavar="TEXT", help="of the music, for the manifest")
    add("--backend", choices=BACKENDS, default=BACKENDS[0], help="of Keras (default: %(default)s)")


def run(arguments: Namespace) -> None:
    began, given = time.monotonic(), vars(arguments)
    require("train")
    if arguments.backend == "tensorflow":
        require("tensorflow")
    parents = tuple(dose for dose in read_field(given, "from", parse_styles) or () if dose.strength)
    model = arguments.model or (model_for(parents) if parents else DEFAULT_MODEL)
    shapes = list(load_weights(model).styled(parents).architecture.shapes.values())
    minutes = read_field(given, "minutes", values.number(0.1, 10_000))
    steps = read_field(given, "steps", values.whole(1, 10**7))
    rank = read_field(given, "rank", values.whole(1, rank_within(shapes, limits.STYLE_BYTES)))
    seed = read_field(given, "seed", values.whole(0, 2**32 - 1)) or 0
    credit = read_field(given, "credit", _credit) or ""
    deadline = math.inf if steps and not minutes else began + 60 * (minutes or _MINUTES)
    output = arguments.output or outputs.fresh_name("style", ".npz")
    outputs.check_style(output)

    from descant_training.styles.material import load_material

    corpus = load_material(arguments.folder, seed, arguments.licence)
    for line in corpus.skipped:
        text.remark(f"skipped {line}")
    records = _records_folder(output)
    few = f" ({_ADVISED_PIECES} or more teach it better)" * (len(corpus.entries) < _ADVISED_PIECES)
    held = len(corpus.valid) + len(corpus.test)
    print(f"Learning from {text.counted(len(corpus.train), 'piece')}{few}, with {held:,} held out.")
    print(f"Split: {corpus.split}.", flush=True)

    machine = start(arguments.backend)
    from descant_training.styles.learning import Settings, keep_records, learn

    learned = learn(corpus, output.stem, Settings(model, deadline, steps, rank, seed, credit, parents), machine)
    learned.style.save(output)
    keep_records(learned, corpus, records)
    print(f"\n{_nats_table(learned.style.about['held_out'])}\n")
    print(*map(text.plain, _closing(learned.style, output, records, model)), sep="\n")


def _credit(value: object) -> str:
    if len(credit := values.text(value)) > 1000:
        raise DescantError("longer than 1,000 characters, the limit")
    return credit


def _records_folder(output: Path) -> Path:
    """Not NAME.run, which may hold a model's training."""
    folder = output.with_name(f"{output.stem}.learned")
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise DescantError(f"{folder}: cannot make this folder for the records: {error.strerror}") from error
    return folder


def _nats_table(held_out: Mapping[str, Any]) -> str:
    rows = [(name, f"{nats:.3f}", f"{held_out['with'][name]:.3f}") for name, nats in held_out["without"].items()]
    return text.table([("nats a note", "without", "with the style"), *rows])


def _closing(style: Style, output: Path, records: Path, model: str) -> Iterator[str]:
    held_out = style.about["held_out"]
    yield f"Wrote {output} ({output.stat().st_size / 1e6:.2f} MB), and its manifest and ledger in {records}"
    choice = "" if _finds_its_weights(output) else f" --model {shlex.quote(model)}"
    yield f"Try it: descant continue CLIP.mid --style {shlex.quote(str(output))}{choice}"
    yield f"To have it in the plugin and the page, copy it into {styles_folder()}"
    yield ""
    yield from verdict(held_out)


def verdict(held_out: Mapping[str, Any]) -> Iterator[str]:
    def gain(*fields: str) -> float:
        before, after = (sum(held_out[side].get(name, 0) for name in fields) for side in ("without", "with"))
        return 1 - after / before if before else 0

    pieces = f"Your held-out music ({text.counted(held_out['pieces'], 'piece')})"
    if gain("total") < _CLEAR_GAIN:
        yield f"{pieces} is not predicted better with this style. Try more pieces, or pieces that are more alike."
        return
    # Even velocities and exact timing are learned at once, and say little of the music.
    written = gain(*set(held_out["with"]) - {"velocity", "offset", "total"})
    notes = f"{written:.1%} better" if written >= _CLEAR_GAIN else "no better"
    yield f"{pieces} is predicted {gain('total'):.1%} better; leaving out velocity and feel, {notes}."
    if held_out["chose_the_checkpoint"]:
        yield "It was not learned from, but it also chose the checkpoint, so expect a little less on other pieces."


def _finds_its_weights(output: Path) -> bool:
    try:
        return bool(model_for(parse_styles(output)))
    except DescantError:
        return False

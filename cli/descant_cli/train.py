"""`descant train`: a folder of MIDI to a model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from descant import values
from descant.errors import DescantError, blaming
from descant.files import check_writable
from descant.model.kinds import KINDS, TRANSFORMER
from descant.model.weights import HEAD_SIZE, KV_HEADS, WINDOW, find_weights, load_weights
from descant_cli import outputs, text
from descant_cli.extras import require
from descant_training.backend import BACKENDS, PRECISIONS, Machine, start
from descant_training.settings import LOSS_WEIGHTS, RATE, Settings

if TYPE_CHECKING:
    from descant_training.corpus import Corpus
    from descant_training.run import Trained

_WIDTH_UNIT = KV_HEADS * HEAD_SIZE
# Each setting's parser and help.
_NUMBERS: dict[str, tuple[values.Parser[float], str]] = {
    "steps": (values.whole(1, 10**9), "the budget, in updates (default: 20 passes over the notes, and at least 300)"),
    "minutes": (values.number(0.01, 10**6), "the budget, in minutes of training"),
    "context": (values.whole(1, WINDOW), f"how many steps, about a note each, attention sees (default: {WINDOW:,})"),
    "width": (values.whole(_WIDTH_UNIT, 2048), f"a multiple of {_WIDTH_UNIT} (default: by the corpus's size)"),
    "layers": (values.whole(1, 32), "default: by the corpus's size"),
    "rows": (values.whole(1, 1024), "in a batch (default: by the corpus's size and the device)"),
    "length": (values.whole(32, 16_384), "of a row, in steps (default: by the corpus's size)"),
    "rate": (values.number(1e-6, 1), f"the learning rate (default: {RATE}, or a fifth of that with --from)"),
    "checks": (values.whole(1, 1000), f"of the held-out loss, through the budget (default: {Settings.checks})"),
    "patience": (values.whole(1, 1000), f"stop after so many checks with no new best (default: {Settings.patience})"),
    "seed": (values.whole(0, 2**32 - 1), "of the split, the first weights and the batches (default: 0)"),
}
_WEIGHTED = {"pitch": "pitch", "step": "position", "duration": "duration"}  # each option's field
_MOST_LISTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder of MIDI, or of packed shards")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="MODEL.npz", help="give it again to resume (default: a fresh name)"
    )
    parser.add_argument("--architecture", metavar="|".join(KINDS), help=f"default: {TRANSFORMER}")
    parser.add_argument("--from", dest="start", metavar="NAME|PATH", help="weights to go on training")
    for name, (_, meaning) in _NUMBERS.items():
        parser.add_argument(f"--{name}", metavar="N", help=meaning)
    for name, field in _WEIGHTED.items():
        meaning = f"how much a wrong {'time to the next note' if name == 'step' else name} costs (default: %(default)s)"
        parser.add_argument(f"--{name}-weight", default=LOSS_WEIGHTS[field], metavar="N", help=meaning)
    parser.add_argument("--held-out", default=0.1, metavar="SHARE", help="of the songs (default: %(default)s)")
    parser.add_argument("--licence", "--license", default="not stated", metavar="TEXT", help="for the manifest")
    parser.add_argument("--backend", choices=BACKENDS, default=BACKENDS[0], help="default: %(default)s")
    parser.add_argument("--precision", choices=PRECISIONS, default=PRECISIONS[0], help="default: %(default)s")


def run(arguments: Namespace) -> None:
    settings, output = _settings(arguments), arguments.output or outputs.fresh_name("model", ".npz")
    with blaming("held-out"):
        share = values.number(0.001, 0.5)(arguments.held_out)
    if output.suffix.lower() != ".npz":  # which also keeps it off the MIDI that is read
        raise DescantError(f"{output}: a model's name must end in .npz")
    outputs.refuse_overwriting(output, arguments.start and find_weights(arguments.start))
    check_writable(output)
    weights = load_weights(arguments.start) if arguments.start else None
    require("train")
    if arguments.backend == "tensorflow":
        require("tensorflow")
    from descant_training.corpus import load_corpus
    from descant_training.folder import RunFolder

    corpus, folder = (
        load_corpus(arguments.folder, settings.seed, share, arguments.licence),
        RunFolder(output.with_suffix(".run")),
    )
    for line in corpus.skipped[:_MOST_LISTED]:
        text.remark(f"skipped {line}")
    if corpus.skipped[_MOST_LISTED:]:
        text.remark(f"{len(corpus.skipped):,} in all; {folder.manifest} lists them")
    machine = start(arguments.backend, arguments.precision)
    from descant_training import run as training

    settings = training.settle(settings, corpus, machine, weights)
    print(_plan(corpus, settings, machine), flush=True)
    if folder.begun:
        print(text.plain(f"going on with the run in {folder.path}"), flush=True)
    try:
        trained = training.run(corpus, settings, machine, weights, folder, output)
    except KeyboardInterrupt:
        text.remark("interrupted; the same command resumes it")
        raise
    print(_report(trained, output, folder.path))


def _settings(arguments: Namespace) -> Settings:
    given: dict[str, Any] = {"loss_weights": dict(LOSS_WEIGHTS)}
    parsers: dict[str, values.Parser[object]] = {name: parse for name, (parse, _) in _NUMBERS.items()}
    for name, parse in (parsers | {"architecture": values.one_of(KINDS)}).items():
        if (value := getattr(arguments, name)) is not None:
            with blaming(name):
                given[name] = parse(value)
    for name, field in _WEIGHTED.items():
        with blaming(f"{name}-weight"):
            given["loss_weights"][field] = values.number(0, 100)(getattr(arguments, f"{name}_weight"))
    if given.get("width", 0) % _WIDTH_UNIT:
        raise DescantError(f"must be a multiple of {_WIDTH_UNIT}, not {given['width']}", "width")
    return Settings(**given)


def _plan(corpus: "Corpus", settings: Settings, machine: Machine) -> str:
    notes = text.counted(corpus.summary()["notes"]["train"], "note")
    budgets = [text.counted(settings.steps, "step")] * bool(settings.steps)
    budgets += [f"{settings.minutes:g} min"] * bool(settings.minutes)
    size = f"width {settings.width}, {text.counted(settings.layers, 'layer')}, context {settings.context:,}"
    devices = text.counted(machine.devices, machine.device.upper())
    return text.table(
        [
            ("corpus", f"{text.counted(len(corpus.train), 'song')} ({notes}), and {len(corpus.valid):,} held out"),
            ("split", corpus.split),
            ("model", f"{settings.architecture}, {size}"),
            ("budget", f"{' or '.join(budgets)}, on {devices} with {machine.backend} in {machine.precision}"),
        ]
    )


def _report(trained: "Trained", output: Path, folder: Path) -> str:
    history, best = trained.history, trained.history.best
    warning = "" if best.step else "; training did not improve on the weights that it began with"
    return text.table(
        [
            ("ended", f"at step {history.checks[-1].step:,}: {history.ending}"),
            ("best", f"at step {best.step:,}, with a held-out loss of {best.loss:.3f}{warning}"),
            ("nats", ", ".join(f"{field} {nats:.3f}" for field, nats in best.nats.items())),
            ("parity", f"every probability is within {trained.parity.largest_difference:.1e} of Keras's"),
            ("wrote", f"{output}, and its records in {folder}; try it with --model {output}"),
        ]
    )

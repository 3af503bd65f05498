"""`descant tune`: a style, made by reward."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from descant import values
from descant.errors import blaming
from descant.model.weights import find_weights
from descant_cli import outputs, text
from descant_cli.extras import require
from descant_cli.progress import ProgressBar
from descant_training.tuning.settings import REWARDS, Settings

if TYPE_CHECKING:
    from descant_training.tuning.run import Tuned

_USUAL = Settings()
_MEANINGS = {
    "harmony": "notes that fit the chords",
    "scale": "notes in the scale",
    "rhythm": "a rhythm that carries on",
    "diversity": "repeats, leaps and the number of pitches",
    "density": "onsets a bar, and the size of chords",
}
# Each setting's parser, placeholder and help.
_NUMBERS = {
    "kl": (values.number(0, 100), "N", "how firmly to hold to the untuned model; 0 lets go of it"),
    "rounds": (values.whole(1, 10_000), "N", "how long to practise"),
    "seed": (values.whole(0, 2**32 - 1), "N", "the same seed gives the same style"),
}


def add_arguments(parser: ArgumentParser) -> None:
    prompts = "a folder of MIDI to practise on (default: pieces that the model writes)"
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=prompts)
    parser.add_argument("-o", "--output", type=Path, metavar="STYLE.npz", help="by default, a fresh name")
    parser.add_argument("--model", default=_USUAL.model, metavar="NAME|PATH", help="the weights to tune")
    for name, (_, metavar, meaning) in _NUMBERS.items():
        help = f"{meaning} (default: %(default)s)"
        parser.add_argument(f"--{name}", default=getattr(_USUAL, name), metavar=metavar, help=help)
    rewards = parser.add_argument_group("rewards", "Each peaks at what real music does. Weights are 1 unless given.")
    for name, weight in _USUAL.weights.items():
        rewards.add_argument(f"--{name}", default=weight, metavar="WEIGHT", help=_MEANINGS[name])


def run(arguments: Namespace) -> None:
    settings, output = _settings(arguments), arguments.output or outputs.fresh_name("tuned", ".npz")
    outputs.check_style(output)
    find_weights(settings.model)
    require("train")
    from descant_training import backend
    from descant_training.corpus import load_corpus

    corpus = arguments.folder and load_corpus(arguments.folder, settings.seed)
    for line in corpus.skipped if corpus else ():
        text.remark(f"skipped {line}")
    backend.start(precision="float32")  # as the sampler computes
    from descant_training.tuning.run import tune

    with ProgressBar() as bar:
        tuned = tune(settings, corpus, bar.show)
    tuned.style.save(output)
    print(_report(tuned, settings))
    print(text.plain(f"wrote {output}; try: descant generate --style {shlex.quote(str(output))}"))


def _settings(arguments: Namespace) -> Settings:
    parsers = {name: parse for name, (parse, *_) in _NUMBERS.items()} | dict.fromkeys(REWARDS, values.number(0, 100))
    given = {}
    for name, parse in parsers.items():
        with blaming(name):
            given[name] = parse(getattr(arguments, name))
    weights = {name: given.pop(name) for name in REWARDS}
    return Settings(weights, given["kl"], int(given["rounds"]), int(given["seed"]), arguments.model)


def _report(tuned: "Tuned", settings: Settings) -> str:
    before, after = tuned.before, tuned.after
    rows = [
        (name, f"{weight:g}", f"{old:.3f}", f"{new:.3f}")
        for (name, weight), old, new in zip(settings.weights.items(), before.rewards, after.rewards, strict=True)
    ]
    total = "together", "", *(f"{trial.total:.3f} ± {trial.spread:.3f}" for trial in (before, after))
    if after.total - before.total > max(before.spread, after.spread):
        verdict = "On prompts that it did not practise on, the reward rose by more than the spread between seeds."
    else:
        verdict = "On prompts that it did not practise on, the reward did not rise beyond the spread between seeds."
    return f"{text.table([('reward', 'weight', 'before', 'after'), *rows, total])}\n{verdict}"

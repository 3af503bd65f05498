"""A whole run: from a corpus to a checked weights file, with the records of how it was made."""

import os
import random
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from descant.files import write_whole
from descant.model.kinds import TRANSFORMER
from descant.model.weights import Weights
from descant_exporters.comparison import Comparison, predictor, require_same, scored_passages
from descant_exporters.shard import Song, shard_bytes
from descant_training.architectures import ARCHITECTURES
from descant_training.backend import Machine
from descant_training.corpus import Corpus
from descant_training.folder import RunFolder
from descant_training.history import Check, History, ledger, write_json
from descant_training.loop import Schedule, train
from descant_training.optimiser import Muon
from descant_training.parity import keras_predictor
from descant_training.settings import Settings

_HELD_OUT_STEPS = (4096, 500_000)  # the fewest and most that a check scores
_CHECKS_SHARE = 0.01  # of a run's steps, for each check
_MOST_POSERS = 24


class Trained(NamedTuple):
    history: History
    parity: Comparison


def settle(settings: Settings, corpus: Corpus, machine: Machine, start: Weights | None) -> Settings:
    settings = settings.going_on_from(start) if start else settings
    recipe = ARCHITECTURES[settings.architecture or TRANSFORMER]
    notes = corpus.summary()["notes"]["train"]
    return settings.settled(notes, recipe.width, recipe.layers, machine.device != "cpu", machine.devices)


def run(
    corpus: Corpus, settings: Settings, machine: Machine, start: Weights | None, folder: RunFolder, output: Path
) -> Trained:
    """With settled settings. It resumes the run in `folder`, if there is one."""
    recipe, summary = ARCHITECTURES[settings.architecture], corpus.summary()
    random.seed(settings.seed)  # Keras's own way imports TensorFlow
    model = recipe.model(settings.width, settings.layers, settings.context)
    if start:
        model.load(start)
    batches = recipe.batches(corpus.train, settings.rows, settings.length, settings.seed)
    checking = recipe.batches(_judges(corpus), settings.rows, settings.length, settings.seed + 1)
    data = f"{summary['songs']['train']:,} songs from {summary['folder']} (corpus {corpus.id})"
    data += f", after weights {start.id}" if start else ""

    def save(check: Check) -> None:
        if not check.step:
            write_json(folder.manifest, corpus.manifest())
            write_whole({folder.held_out: shard_bytes(corpus.valid)})
        folder.save(check.step, model.to_weights(), data)

    folder.make()
    told = asdict(settings) | {"from": start.id if start else None}
    history = train(
        model,
        batches,
        [checking(number) for number in range(_held_out_batches(settings, machine))],
        Muon(settings.rate),
        Schedule(settings.steps, settings.minutes, settings.checks, settings.patience),
        save,
        settings.loss_weights,
        folder.path,
        {"corpus": corpus.id, **told},
        # One process keeps up with a processor, but not with a GPU.
        posers=1 if machine.device == "cpu" else min(os.cpu_count() or 1, _MOST_POSERS),
    )
    write_json(folder.ledger, ledger(history, summary, told | machine._asdict(), settings.seed))

    best = folder.chosen()
    passages = scored_passages(corpus.valid, best.kind)
    parity = require_same(keras_predictor(model.to_weights()), predictor(best), passages)
    write_whole({output: best.to_bytes()})
    return Trained(history, parity)


def _judges(corpus: Corpus) -> list[Song]:
    """Groove's drums are overfitted early, and would stop the training of everything else too soon."""
    return [song for song in corpus.valid if song.source != "groove"] or corpus.valid


def _held_out_batches(settings: Settings, machine: Machine) -> int:
    size = settings.rows * settings.length
    fewest, most = (-(-steps // size) for steps in _HELD_OUT_STEPS)
    guessed_steps = settings.steps or settings.minutes * (100 if machine.device == "cpu" else 1000)
    return min(max(round(_CHECKS_SHARE * guessed_steps), fewest), most)

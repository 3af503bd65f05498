"""Learns a style with the trainer's loop, and has core score the result."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import keras

import descant
from descant import Clip
from descant.blending import blend, credit_of
from descant.files import write_whole
from descant.model.kinds import MELODY_RNN
from descant.model.style import Dose, Style, style_from_bytes
from descant.model.weights import WINDOW, load_weights
from descant_exporters.shard import Song
from descant_training.architectures import ARCHITECTURES
from descant_training.backend import Machine
from descant_training.batches import Batches, BatchSource
from descant_training.corpus import Corpus
from descant_training.history import History, ledger, write_json
from descant_training.loop import train
from descant_training.plot import loss_plot
from descant_training.styles.deadline import UntilDeadline
from descant_training.styles.lora import adapt
from descant_training.styles.material import clip_of, draw_example, note_count

# The rate falls with the root of the steps, so that their noise adds up to no more in a long run.
_RATE_OF_ONE_STEP, _HIGHEST_RATE = 0.12, 0.007
_BETAS = (0.9, 0.99)
_LOSS_WEIGHTS = {"duration": 1.0, "track": 1.0}
_PASSES = 3  # over the notes; after more, a style only learns its pieces by heart
_FEWEST_STEPS, _MOST_STEPS = 60, 1000
_CHECKS, _CHECKED_ROWS, _WARM_UP = 6, 8, 10
_JUDGED_NOTES = 30_000


class Settings(NamedTuple):
    model: str
    deadline: float  # on the monotonic clock
    steps: int | None = None  # by default, as many as the music is good for
    rank: int | None = None
    seed: int = 0
    credit: str = ""
    start: tuple[Dose, ...] = ()  # styles to go on from


class Learned(NamedTuple):
    style: Style  # its `about` has the verdict
    history: History
    settings: dict[str, Any]


def learn(corpus: Corpus, name: str, settings: Settings, machine: Machine) -> Learned:
    weights, judges = load_weights(settings.model), _judges(corpus)
    before = descant.score(judges, model=settings.model)

    model = adapt(weights, settings.rank, settings.seed)
    if settings.start:
        model.start_from(blend(settings.start, model.rank))
    useful = _PASSES * sum(map(note_count, corpus.train)) // WINDOW
    steps = settings.steps or min(max(useful, _FEWEST_STEPS), _MOST_STEPS)
    rate = min(_RATE_OF_ONE_STEP / steps**0.5, _HIGHEST_RATE)
    # It never stops early: most of the gain shows only as the rate falls.
    schedule = UntilDeadline(steps, checks=_CHECKS, patience=_CHECKS, warm_up=_WARM_UP, deadline=settings.deadline)
    lessons, checks = (_batches(weights.kind, side, machine, settings.seed) for side in (corpus.train, corpus.valid))
    held_out = [checks(number) for number in range(_CHECKED_ROWS)]
    optimiser = keras.optimizers.Adam(rate, *_BETAS)
    history = train(model, lessons, held_out, optimiser, schedule, lambda _: None, _LOSS_WEIGHTS)

    style = style_from_bytes(model.style(name, settings.model, {}).to_bytes(), name)  # rounded as its file will be
    after = descant.score(judges, model=settings.model, style=style)
    summary = corpus.summary()
    about = {
        "credit": credit_of(settings.start, settings.credit),
        "learned": {"corpus": corpus.id, "songs": summary["songs"], "seed": settings.seed, "steps": history.best.step},
        "held_out": {
            "pieces": len(judges),
            "notes": before["notes"],
            "chose_the_checkpoint": not corpus.test,
            "without": before["nats_per_note"],
            "with": after["nats_per_note"],
        },
    }
    used = {"model": style.weights_name, "weights_id": weights.id, "rank": model.rank, "steps": steps}
    used |= {"length": WINDOW, "rate": rate, "from": [style.name for style, _ in settings.start], **machine._asdict()}
    return Learned(replace(style, about=about), history, used)


def keep_records(learned: Learned, corpus: Corpus, folder: Path) -> None:
    """Apart from the style, as they name the user's files."""
    about = learned.style.about
    record = ledger(learned.history, corpus.summary(), learned.settings, about["learned"]["seed"])
    write_json(folder / "ledger.json", record | {"held_out": about["held_out"]})
    write_json(folder / "manifest.json", corpus.manifest())
    write_whole({folder / "loss.png": loss_plot(learned.history)})


def _judges(corpus: Corpus) -> list[Clip]:
    songs = corpus.test or corpus.valid
    earlier = accumulate(map(note_count, songs), initial=0)
    return [clip_of(corpus, song) for song, notes in zip(songs, earlier, strict=False) if notes < _JUDGED_NOTES]


def _batches(kind: str, songs: Sequence[Song], machine: Machine, seed: int) -> BatchSource:
    if kind == MELODY_RNN:
        return ARCHITECTURES[kind].batches(songs, machine.devices, WINDOW, seed)
    return Batches(songs, machine.devices, WINDOW, seed, draw_example)

"""The architectures on one footing: `python -m benchmarks.models [WEIGHTS...]` prints the table in docs/model.md.

It covers the shipped models and any files that are named. As a speed group, it times the shipped ones.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import descant
from benchmarks.harness import EXAMPLES, Row, ms, timed
from benchmarks.quality.material import CORPUS, Material, new_notes
from descant import Clip, Note
from descant.model.kinds import MELODY_RNN
from descant.model.network import load_network
from descant.model.stream import Bar, encode
from descant.model.surprise import surprise
from descant.model.weights import DEFAULT_MODEL, load_weights, shipped_models
from descant_exporters.shard import read_shard
from descant_exporters.trials import BARS, MELODY_FIGURES, Trial, melody_figures

_SHOWN = 4  # of the melody figures
_TAKES, _TIMINGS = 2, 40
_HEADINGS = ("Model", "parameters", "song nats", "melody nats: pitch", "rhythm", *MELODY_FIGURES[:_SHOWN], "speed")


def rows() -> Iterator[Row]:
    models = list(shipped_models())
    times = dict(zip(models, _seconds(models), strict=True))
    for model, seconds in times.items():
        ratio = times[DEFAULT_MODEL] / seconds
        yield Row(f"8 bars of melody, `{model}`", f"{ms(seconds)}, {ratio:.1f}x the speed of `{DEFAULT_MODEL}`")


def table(models: Sequence[str]) -> Iterator[Sequence[str]]:
    trials = Material("report").melodies
    songs = [song.passage(8, 24) for song in read_shard(CORPUS / "valid.xz")[1::2] if len(song.bars) >= 24]
    melodies, seconds = list(map(_on_sixteenths, trials)), dict(zip(models, _seconds(models), strict=True))
    yield _HEADINGS
    yield ["---"] * len(_HEADINGS)
    for model in models:
        weights = load_weights(model)
        nats = descant.score(melodies, model=model, role="melody")["nats_per_note"]
        sings = weights.kind == MELODY_RNN
        yield [
            f"`{Path(model).stem}`",
            f"{weights.architecture.header()['architecture']['parameters'] / 1e6:.2f}M",
            "" if sings else f"{_song_nats(model, songs):.2f}",
            f"{nats['pitch']:.2f}",
            f"{nats['rhythm'] if sings else nats['position'] + nats['duration']:.2f}",
            *_means(_continuations(model, trials)),
            f"{seconds[DEFAULT_MODEL] / seconds[model]:.1f}x",
        ]
    yield [f"the {len(trials)} real melodies", *[""] * 4, *_means([melody_figures(t, t.real) for t in trials]), ""]


def _seconds(models: Sequence[str]) -> list[float]:
    """At one density, so that each writes as many notes. Taking turns would unload them, so each gets its best time."""
    write = partial(descant.extend, descant.load(EXAMPLES / "melody.mid"), density=6, seed=1)
    return [min(timed(partial(write, model=model)) for _ in range(_TIMINGS)) for model in models]


def _song_nats(model: str, songs: Sequence[list[Bar]]) -> float:
    nats = sum(surprise(load_network(model), encode(bars)).sum() for bars in songs)
    return nats / sum(len(bar.notes) for bars in songs for bar in bars)


def _on_sixteenths(trial: Trial) -> Clip:
    """The whole melody as every model can spell it: one note at a time, on the grid, at one velocity."""
    track = trial.prompt.tracks[0]
    notes = sorted(np.concatenate([track.table, trial.real]).tolist(), key=lambda note: note[2])
    highest = {max(round(4 * onset), 0): (max(round(4 * beats), 1), int(pitch)) for onset, beats, pitch, _ in notes}
    end = round(4 * trial.lines[-1])
    onsets = sorted(onset for onset in highest if onset < end)
    line = [
        Note(onset / 4, min(highest[onset][0], after - onset) / 4, highest[onset][1], 90)
        for onset, after in zip(onsets, [*onsets[1:], end], strict=True)
    ]
    return replace(trial.prompt, tracks=(replace(track, notes=line, events=()),))


def _continuations(model: str, trials: Sequence[Trial]) -> list[list[float]]:
    return [
        melody_figures(trial, new_notes(take))
        for seed, trial in enumerate(trials)
        for take in descant.extend(trial.prompt, bars=BARS, model=model, seed=seed, takes=_TAKES)
    ]


def _means(figures: Sequence[Sequence[float]]) -> list[str]:
    return [f"{mean:.2f}" for mean in np.nanmean(figures, 0)[:_SHOWN]]


if __name__ == "__main__":
    for cells in table([*sys.argv[1:], *shipped_models()]):
        print(f"| {' | '.join(cells)} |", flush=True)

"""Eight bars of melody continued from eight. The baseline plays the last four bars twice."""

from collections.abc import Iterator

import numpy as np

import descant
from benchmarks.quality.material import SEEDS, Figure, Material, new_notes
from descant.arrays import Doubles
from descant_exporters.trials import BARS, MELODY_FIGURES, Trial, melody_figures


def figures(material: Material) -> Iterator[Figure]:
    trials = material.melodies
    takes = [
        [
            melody_figures(trial, new_notes(take))
            for take in descant.extend(trial.prompt, bars=BARS, seed=seed, takes=SEEDS, **material.options)
        ]
        for seed, trial in enumerate(trials)
    ]
    real = np.nanmean([melody_figures(trial, trial.real) for trial in trials], 0)
    baseline = np.nanmean([melody_figures(trial, _repeated(trial)) for trial in trials], 0)
    yield Figure("melodies", [len(trials)])
    for name, ours, theirs, naive in zip(MELODY_FIGURES, np.nanmean(takes, 0).T, real, baseline, strict=True):
        if name == "in scale":
            yield Figure(name, ours, theirs, naive, "within 2 points", abs(ours.mean() - theirs) <= 0.02)
        elif name in ("repetition", "density", "mean leap"):
            yield Figure(name, ours, theirs, naive, "within 15%", abs(ours.mean() / theirs - 1) <= 0.15)
        else:
            yield Figure(name, ours, theirs, naive)


def _repeated(trial: Trial) -> Doubles:
    notes, half = trial.prompt.tracks[0].table, trial.lines[BARS // 2]
    last = notes[notes[:, 0] >= half]
    return np.concatenate([last + np.array([half * times, 0, 0, 0]) for times in (1, 2)])

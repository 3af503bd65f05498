"""Finds the band of temperatures between loops and noise, and the point in it that is closest to real music."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import descant
from descant.music.events import note_table
from descant_exporters.trials import BARS, MELODY_FIGURES, Trial, melody_figures

TEMPERATURES = (0.3, 0.5, 0.7, 0.85, 1.0, 1.15, 1.3, 1.5, 1.8, 2.2)
_TAKES = 4
_LOOPS = 0.85  # of the way from real melodies' repetition to the most that any temperature gives
_NOISE_LEAPS = 1.6  # times the real mean leap


def calibrate(model: str, trials: Sequence[Trial], progress: Callable[[float], object]) -> dict[str, Any]:
    """Loops: repetition is near the most that the sampler allows. Noise: leaps are far wider than real melodies'."""
    real = np.nanmean([melody_figures(trial, trial.real) for trial in trials], 0)
    sweep = []
    for done, temperature in enumerate(TEMPERATURES, 1):
        figures = [
            melody_figures(trial, note_table(sorted(take.tracks[0].new)))
            for seed, trial in enumerate(trials)
            for take in descant.extend(
                trial.prompt, bars=BARS, model=model, temperature=temperature, seed=seed, takes=_TAKES
            )
        ]
        sweep.append(np.nanmean(figures, 0))
        progress(done / len(TEMPERATURES))

    fine = np.arange(TEMPERATURES[0], TEMPERATURES[-1], 0.01)
    repetition, in_scale, density, leap = (np.interp(fine, TEMPERATURES, column) for column in np.transpose(sweep)[:4])
    # Each miss counts in units of its target in `just quality`.
    misses = [
        (ours / max(theirs, 1e-3) - 1) / 0.15
        for ours, theirs in zip((repetition, density, leap), real[[0, 2, 3]], strict=True)
    ]
    natural = fine[np.argmin(np.square([*misses, (in_scale - real[1]) / 0.02]).sum(0))]
    loops = fine[(fine <= natural) & (repetition >= real[0] + _LOOPS * (repetition.max() - real[0]))].max(
        initial=fine[0]
    )
    noise = fine[(fine >= natural) & (leap >= _NOISE_LEAPS * real[3])].min(initial=fine[-1])
    return {
        **{
            name: round(float(value), 2) for name, value in {"loops": loops, "natural": natural, "noise": noise}.items()
        },
        "melodies": len(trials),
        "figures": MELODY_FIGURES[:4],
        "real": real[:4].round(3).tolist(),
        "by_temperature": {str(t): row[:4].round(3).tolist() for t, row in zip(TEMPERATURES, sweep, strict=True)},
    }

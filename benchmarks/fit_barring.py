"""Fits core/descant/music/barring_weights.py on the tuning half of the songs: `python -m benchmarks.fit_barring`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.playing import Stretch, songs, stretches, without_click
from descant.arrays import Floats
from descant.music import barring_weights
from descant.music.barring import BY_PLACE, METERS, OVERALL, PLACES, QUARTERS, barrings
from descant.music.events import bar_length
from descant.music.pulse import track_pulse
from descant.music.strikes import strikes_of

Example = tuple[Floats, int]  # the features of every barring, and the right one

_PASSES = 5  # over the songs, with other bars each time
_SHRINKAGE = 3.0


def examples(stretch: Stretch, rng: np.random.Generator) -> Iterator[Example]:
    """One, unless the pulse was lost and no barring is right."""
    take = without_click(stretch, rng)
    seconds = 60 / float(take.clip.bpm_at(0))
    notes = np.concatenate(
        [np.c_[t.table * [1, not t.drums, 1, 1], [t.drums] * len(t.notes)] for t in take.clip.tracks]
    )
    notes = notes[np.argsort(notes[:, 0], kind="stable")]
    strikes = strikes_of(notes[:, :4] * [seconds, seconds, 1, 1], notes[:, 4] > 0)
    if len(strikes.seconds) < 8:
        return
    pulse, lines = track_pulse(strikes, None), take.lines * seconds
    lines = np.interp(lines[(lines > pulse.seconds[0]) & (lines < pulse.seconds[-1])], pulse.seconds, pulse.steps)
    if len(lines) < 2:
        return
    options, features = barrings(strikes, pulse, METERS, QUARTERS)
    misses = []
    for quarter, meter, downbeat in options:
        bar = quarter * bar_length(meter)
        errors = lines - bar * np.arange(len(lines)) - downbeat
        misses.append(np.abs(errors - bar * round(errors[0] / bar)).mean() / quarter if meter == stretch.meter else 1)
    if min(misses) < 0.1:
        yield features.astype(np.float32), int(np.argmin(misses))


def fit(cases: Sequence[Example]) -> Floats:
    """The weights under which a softmax over the barrings makes the right ones likeliest, by Newton's method."""
    weights = np.zeros(cases[0][0].shape[1], np.float32)
    for _ in range(16):
        slope, curvature = -_SHRINKAGE * weights, _SHRINKAGE * np.eye(len(weights))
        for features, right in cases:
            scores = features @ weights
            chances = np.exp(scores - np.logaddexp.reduce(scores))
            likely, expected = chances > 1e-5, chances @ features
            slope += features[right] - expected
            curvature += (features[likely] - expected).T * chances[likely] @ (features[likely] - expected)
        step = np.linalg.solve(curvature, slope)
        weights += step / max(1, np.abs(step).max())
    return weights


def source(weights: Floats) -> str:
    rows = np.split(weights, len(BY_PLACE) * np.arange(1, len(PLACES) + 1))
    lines = ["".join(f"{weight:6.2f}," for weight in row) for row in rows]
    by_place = "".join(f"   {line}  # {place}\n" for line, place in zip(lines, PLACES, strict=False))
    return (
        '"""What each feature of a barring weighs. `python -m benchmarks.fit_barring` writes this file."""\n\n'
        f"WEIGHTS = (\n    # {', '.join(BY_PLACE)}\n{by_place}"
        f"    # {', '.join(OVERALL)}\n   {lines[-1]}\n)  # fmt: skip\n"
    )


if __name__ == "__main__":
    sources, rng = list(songs(half=0)), np.random.default_rng(1)
    cases = [case for stretch in stretches(sources * _PASSES, rng) for case in examples(stretch, rng)]
    Path(barring_weights.__file__).write_text(source(fit(cases)))

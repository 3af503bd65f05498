"""The shipped styles: how they predict each composer, whether they copy, how they do at the tasks, and their blends.

The baseline is the same with no style, unless a figure names another.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise

import numpy as np

import descant
from benchmarks.harness import SHARED
from benchmarks.quality import edits, live, parts
from benchmarks.quality.copying import longest_shared, on_grid, tokens_of
from benchmarks.quality.material import Figure, Material, new_notes
from descant import Clip
from descant.arrays import Doubles, Ints
from descant.blending import blend
from descant.model.fields import BEAT
from descant.model.style import Style, load_style
from descant.music.editing import excerpt
from descant_training.corpus import Corpus
from descant_training.styles.material import clip_of, load_material

COMPOSERS = ("bach", "schubert", "brahms")
BLENDS = {"duet": ("bach", "schubert"), "trio": COMPOSERS}
REQUEST = {"parts": "melody,chords,bass", "bars": 8, "key": "G major", "bpm": 80}
_DIAL = (0, 0.25, 0.5, 0.75, 1)
_SEEDS, _PIECES, _SONGS, _PROMPT_BARS = 24, 20, 30, 4
_TASK_FIGURES = ("harmonic fit", "spread of velocity")


def figures(material: Material) -> Iterator[Figure]:
    for composer in COMPOSERS:
        yield from _predicting(composer)
    for composer in COMPOSERS:
        yield from _copying(composer)
    yield from _tasks(material)
    for name, parents in BLENDS.items():
        yield from _exactness(name, parents)
        yield from _placing(name, parents)


@cache
def _corpus(composer: str) -> Corpus:
    """Split as it was for the shipped style. Its test pieces were not learned from, and chose no checkpoint."""
    about = load_style(composer).about
    learned = (about["blend"]["parents"][0] if "blend" in about else about)["learned"]
    corpus = load_material(SHARED / "music" / "styles" / composer, learned["seed"])
    if corpus.id != learned["corpus"] or not corpus.test:
        raise SystemExit(f"{composer} was learned on another split than today's; run `just styles`")
    return corpus


@cache
def _nats(composer: str, style: str | Style | None) -> dict[str, float]:
    corpus = _corpus(composer)
    return descant.score((clip_of(corpus, song) for song in corpus.test), style=style)["nats_per_note"]


def _predicting(composer: str) -> Iterator[Figure]:
    def gain(style: str, field: str = "total") -> float:
        return 100 * (1 - _nats(composer, style)[field] / _nats(composer, None)[field])

    own = gain(composer)
    name = f"{composer}, on its {len(_corpus(composer).test)} test pieces"
    yield Figure(f"{name}: nats a note", [_nats(composer, composer)["total"]], None, _nats(composer, None)["total"])
    yield Figure("gain, %", [own], target="at least 10", met=own >= 10)
    for field in ("pitch", "duration"):
        yield Figure(f"gain in {field}, %", [gain(composer, field)])
    felt = sum(_nats(composer, None)[field] - _nats(composer, composer)[field] for field in ("velocity", "offset"))
    yield Figure("points of the gain that are velocity and offset", [100 * felt / _nats(composer, None)["total"]])
    for other in (other for other in COMPOSERS if other != composer):
        yield Figure(f"gain with {other} in its place, %", [gain(other)], target="less", met=gain(other) < own)
    along = [0, *(gain(f"{composer}:{strength}") for strength in _DIAL[1:-1]), own]
    for strength, (lower, here) in zip(_DIAL[1:], pairwise(along), strict=True):
        yield Figure(f"gain at strength {strength}, %", [here], target="rising", met=here > lower)


def _copying(composer: str) -> Iterator[Figure]:
    """Prompted with the very pieces that it learned from. Real is what the test pieces share with those."""
    corpus = _corpus(composer)
    learned = [tokens_of(rows[:, [0, 1, 3]], False) for song in corpus.train for rows in song.tracks]

    def longest(tracks: list[Ints]) -> int:
        return int(longest_shared([tokens_of(rows, False) for rows in tracks if len(rows)], learned).max()) + 1

    def continued(prompt: Clip, seed: int, style: str | None) -> int:
        take = descant.extend(prompt, bars=8, seed=seed, style=style)
        return longest([on_grid(new_notes(take, track)) for track in range(len(take.tracks))])

    prompts = [excerpt(song.clip(), 0, song.lines[_PROMPT_BARS] / BEAT) for song in corpus.train[:_PIECES]]
    ours, plain = ([continued(clip, seed, style) for seed, clip in enumerate(prompts)] for style in (composer, None))
    real = [longest(song.excerpt(_PROMPT_BARS, _PROMPT_BARS + 8).tracks) for song in corpus.test[:_PIECES]]
    for name, summary in (("median", np.median), ("most", np.max)):
        label = f"{composer}: notes in a row shared with its training pieces, {name}"
        yield Figure(label, [summary(ours)], summary(real), summary(plain))


def _tasks(material: Material) -> Iterator[Figure]:
    """Some figures of the other sections, on a few of their songs, which are pop and far from any of the styles."""

    def measured(style: str | None) -> list[Figure]:
        few = Material(material.half, style=style)
        few.songs = material.songs[:_SONGS]
        found = (figure for section in (parts, edits, live) for figure in section.figures(few))
        return [figure for figure in found if ": " in figure.name and figure.name.endswith(_TASK_FIGURES)]

    plain = measured(None)
    for composer in COMPOSERS:
        for ours, without in zip(measured(composer), plain, strict=True):
            yield Figure(f"{composer}, {ours.name}", ours.ours, ours.real, np.mean(without.ours))


@cache
def _blend(parents: tuple[str, ...]) -> Style:
    return blend(dict.fromkeys(parents, 1 / len(parents)))


def _exactness(name: str, parents: tuple[str, ...]) -> Iterator[Figure]:
    """The baseline is the naive blend, which averages the parents' factors."""
    mixed, styles = _blend(parents), [load_style(parent) for parent in parents]
    pairs = {matrix: [style.factors[matrix] for style in styles] for matrix in mixed.factors}
    averaged = {matrix: tuple(np.mean(side, 0) for side in zip(*pairs[matrix], strict=True)) for matrix in pairs}
    exact = {matrix: np.mean([left @ right for left, right in pairs[matrix]], 0) for matrix in pairs}
    sizes = np.array([np.linalg.norm(change) for change in exact.values()])
    misses = np.array([np.linalg.norm(np.matmul(*averaged[matrix]) - exact[matrix]) for matrix in pairs])
    report, label = mixed.about["blend"], f"{name} of {', '.join(parents)}"
    yield Figure(
        f"{label}: error, %", [100 * report["error"]], None, 100 * np.hypot.reduce(misses) / np.hypot.reduce(sizes)
    )
    yield Figure("in the worst matrix, %", [100 * report["worst_error"]], None, 100 * (misses / sizes).max())

    summed = ",".join(f"{parent}:{1 / len(parents)}" for parent in parents)
    nats = [
        np.mean([_nats(parent, style)["total"] for parent in parents])
        for style in (mixed, summed, replace(mixed, factors=averaged))
    ]
    yield Figure("nats a note on the parents' test pieces; Real is the exact sum", nats[:1], *nats[1:])


@cache
def _likings(style: str | Style) -> dict[str, Doubles]:
    """For each seed's take in this style, its nats a note under each composer's."""
    takes = [descant.generate(**REQUEST, seed=seed, style=style) for seed in range(_SEEDS)]
    return {
        judge: np.array([descant.score(take, style=judge)["nats_per_note"]["total"] for take in takes])
        for judge in COMPOSERS
    }


def _placing(name: str, parents: tuple[str, ...]) -> Iterator[Figure]:
    """A take's place between two styles is how much better the second predicts it than the first does.

    It is scaled so that the first's own takes average 0 and the second's 1. The spread over seeds is the noise floor.
    """
    for first, second in combinations(parents, 2):
        leans = [_likings(style)[first] - _likings(style)[second] for style in (first, _blend(parents), second)]
        low, middle, high = ((lean - leans[0].mean()) / (leans[2].mean() - leans[0].mean()) for lean in leans)
        clear = middle.mean() > max(low.std(ddof=1), middle.std(ddof=1))
        clear &= 1 - middle.mean() > max(high.std(ddof=1), middle.std(ddof=1))
        where = "clear of both" if clear else "within the floor"
        yield Figure(f"{name}, from {first} (0) to {second} (1): {where}", middle)
        yield Figure(f"the floor: {first}, by the seed alone", [low.std(ddof=1)])
        yield Figure(f"the floor: {second}, by the seed alone", [high.std(ddof=1)])

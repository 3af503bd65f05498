"""`descant tune` with and without its KL penalty, judged on held-out songs: `python -m benchmarks.tuning [FOLDER]`.

The two styles are kept in FOLDER, and are made only if they are not there yet.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

import numpy as np

import descant
from benchmarks.harness import SHARED
from benchmarks.quality.material import CORPUS, SEEDS, new_notes
from descant import Clip
from descant.arrays import Doubles
from descant.model.network import Network, load_network
from descant.model.stream import encode
from descant.model.surprise import surprise
from descant.model.weights import DEFAULT_MODEL
from descant.music import statistics
from descant.styling import parse_styles
from descant_cli.main import main as command
from descant_exporters.shard import Song, read_shard
from descant_exporters.trials import BARS, Trial, melody_figures, melody_trials
from descant_training.reading import song_of
from descant_training.tuning.exercises import exercises, song_prompts
from descant_training.tuning.settings import REWARDS
from descant_training.tuning.trial import trial

RUNS = {"tuned": (), "without-kl": ("--kl", "0")}
_ROUNDS, _MELODIES, _CLASSICAL_PIECES = 8, 80, 16


def longest_repeated_note(notes: Doubles) -> int:
    return max((len(list(run)) for _, run in groupby(statistics.top_line(notes)[:, 2])), default=0)


def _rewards(network: Network, songs: Sequence[Song]) -> Iterator[tuple[str, str]]:
    rng = np.random.default_rng(1)
    prompts = song_prompts(songs, len(songs), rng)
    exam = [exercise for _ in range(_ROUNDS) for exercise in exercises(prompts, rng)]
    found = trial(network, exam, [1] * len(REWARDS))
    yield f"reward on {len(exam)} requests", f"{found.total:.3f} ± {found.spread:.3f}"
    yield from ((f"… {name}", f"{value:.3f}") for name, value in zip(REWARDS, found.rewards, strict=True))


def _nats(network: Network, songs: Sequence[Song]) -> tuple[str, str]:
    passages = [song.passage(BARS, 2 * BARS) for song in songs[::3] if len(song.bars) >= 2 * BARS]
    nats = sum(surprise(network, encode(bars)).sum() for bars in passages)
    return "held-out nats a note", f"{nats / sum(len(bar.notes) for bars in passages for bar in bars):.3f}"


def _melodies(trials: Sequence[Trial], takes: Sequence[Sequence[Doubles]]) -> Iterator[tuple[str, str]]:
    figures = [[melody_figures(one, notes)[:2] for notes in own] for one, own in zip(trials, takes, strict=True)]
    repetition, in_scale = np.nanmean(figures, 0).T
    longest = np.array([list(map(longest_repeated_note, own)) for own in takes])
    yield "melody: repetition", _spread(repetition)
    yield "melody: longest repeated note, on average", _spread(longest.mean(0))
    yield "melody: longest repeated note of all", str(longest.max())
    yield "melody: scale adherence", _spread(in_scale)


def _classical(takes: Sequence[Sequence[Doubles]]) -> tuple[str, str]:
    adherence = np.nanmean([list(map(statistics.scale_adherence, own)) for own in takes], 0)
    return "Schubert, voice and piano: scale adherence", _spread(adherence)


def _spread(by_seed: Doubles) -> str:
    return f"{by_seed.mean():.3f}" + (f" ± {by_seed.std(ddof=1):.3f}" if len(by_seed) > 1 else "")


def _continued(prompts: Sequence[Clip], style: Path | None) -> Iterator[list[Doubles]]:
    for seed, prompt in enumerate(prompts):
        takes = descant.extend(prompt, bars=BARS, seed=seed, takes=SEEDS, style=style)
        yield [np.concatenate([new_notes(take, track) for track in range(len(take.tracks))]) for take in takes]


def report(styles: dict[str, Path]) -> None:
    songs = read_shard(CORPUS / "valid.xz")[1::2]
    trials = melody_trials((song.clip() for song in songs), 1)[:_MELODIES]
    files = sorted((SHARED / "music" / "styles" / "schubert").rglob("*.mid"))
    lieder = (song_of(descant.load(file)) for file in files)
    pieces = list(islice((song for song in lieder if len(song.bars) >= 2 * BARS), _CLASSICAL_PIECES))
    sequels = [[np.concatenate([t.table for t in piece.excerpt(BARS, 2 * BARS).clip().tracks])] for piece in pieces]
    columns = {"real": dict([*_melodies(trials, [[one.real] for one in trials]), _classical(sequels)])}
    for name, style in {"untuned": None, **styles}.items():
        network = load_network(DEFAULT_MODEL, parse_styles(style or ()))
        columns[name] = dict(
            [
                *_rewards(network, songs),
                _nats(network, songs),
                *_melodies(trials, list(_continued([one.prompt for one in trials], style))),
                _classical(list(_continued([piece.excerpt(0, BARS).clip() for piece in pieces], style))),
            ]
        )
    print(f"| Figure | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for row in columns["untuned"]:
        print(f"| {row} | {' | '.join(column.get(row, '') for column in columns.values())} |")


def main(folder: Path) -> None:
    styles = {name: folder / f"{name}.npz" for name in RUNS}
    for name, style in styles.items():
        if not style.exists() and command(["tune", "-o", str(style), *RUNS[name]]):
            sys.exit(1)
    report(styles)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))

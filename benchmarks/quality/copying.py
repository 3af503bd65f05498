"""The longest run of notes that a passage shares with any track of the training corpus.

A melody is compared by its intervals and rhythm, in any key; drums by their pads, rhythm and velocities.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

import descant
from benchmarks.quality.material import CORPUS, Figure, Material, new_notes
from descant.arrays import Doubles, Ints
from descant.model.fields import BEAT, DRUMS, DURATIONS
from descant.music import statistics
from descant_exporters.shard import read_shard

_LONGEST = 200
_SOLOS = 40
_MIXER = np.int64(0x1E3779B97F4A7C15)
_SIEVE_BITS, _EXACT_BELOW = 24, 200_000


def figures(material: Material) -> Iterator[Figure]:
    trials, options = material.melodies, material.options
    kits = [passage.tracks[0].table for passage, _ in islice(material.passages(_kit), _SOLOS)]
    continued = [new_notes(descant.extend(trial.prompt, seed=seed, **options)) for seed, trial in enumerate(trials)]
    solos = [new_notes(descant.generate(parts="drums", seed=seed, **options)) for seed in range(len(kits))]
    # Ours, then as many real ones.
    passages = {
        False: [tokens_of(on_grid(notes), False) for notes in (*continued, *(trial.real for trial in trials))],
        True: [tokens_of(on_grid(notes), True) for notes in (*solos, *kits)],
    }
    longest = {drums: np.zeros(len(tokens), int) for drums, tokens in passages.items()}
    degrees = np.zeros(12)
    for shard in sorted(CORPUS.glob("train*.xz")):
        corpus: dict[bool, list[Ints]] = {False: [], True: []}
        for song in read_shard(shard):
            for instrument, rows in zip(song.instruments, song.tracks, strict=True):
                corpus[instrument == DRUMS].append(tokens_of(rows[:, [0, 1, 3]], instrument == DRUMS))
            if pitched := [rows for kind, rows in zip(song.instruments, song.tracks, strict=True) if kind != DRUMS]:
                rows = np.concatenate(pitched)
                degrees += statistics.degrees(np.column_stack([rows[:, 0], DURATIONS[rows[:, 2]], rows[:, 1]]))
        for drums, tracks in corpus.items():
            longest[drums] = np.maximum(longest[drums], longest_shared(passages[drums], tracks))

    for drums, name in ((False, "continued melody"), (True, "drums from nothing")):
        ours, real = np.split(longest[drums] + 1, 2)
        yield Figure(f"{name}: median of the longest shared run, in notes", [np.median(ours)], np.median(real))
        yield Figure(f"{name}: the longest of all {len(ours)}", [ours.max()], real.max())
        variety = [len(set(passages[drums][at].tolist())) for at in (ours.argmax(), len(ours) + real.argmax())]
        yield Figure("different steps in the passage that has it", variety[:1], variety[1])
    error = np.abs(degrees / degrees.sum() - statistics.CORPUS_DEGREES).max()
    yield Figure("largest error in the stored scale degrees of the corpus", [error], None, None, "0.001", error < 1e-3)


def longest_shared(passages: Sequence[Ints], tracks: Sequence[Ints]) -> Ints:
    """For each passage, the most tokens in a row that some track has too. Runs grow a token at a time, by hash."""
    ours, theirs = _joined(passages, -1), _joined(tracks, -2)
    owner = np.repeat(np.arange(len(passages)), [len(tokens) + 1 for tokens in passages])
    here, there = np.arange(len(owner)), np.arange(len(theirs) - _LONGEST)
    our_hashes, their_hashes = 0 * here, 0 * there
    longest = np.zeros(len(passages), np.int64)
    for length in range(_LONGEST):
        our_hashes = (our_hashes + ours[here + length]) * _MIXER
        their_hashes = (their_hashes + theirs[there + length]) * _MIXER
        kept = _sieved(their_hashes, our_hashes)
        there, their_hashes = there[kept], their_hashes[kept]
        kept = _sieved(our_hashes, their_hashes) if len(there) > _EXACT_BELOW else np.isin(our_hashes, their_hashes)
        here, our_hashes = here[kept], our_hashes[kept]
        longest[owner[here]] = length + 1
    return longest


def _sieved(hashes: Ints, among: Ints) -> np.ndarray:
    """True for all of `hashes` that are `among` the others, and for a very few more."""
    sieve = np.zeros(1 << _SIEVE_BITS, bool)
    sieve[among >> 64 - _SIEVE_BITS] = True
    return sieve[hashes >> 64 - _SIEVE_BITS]


def _joined(sequences: Sequence[Ints], gap: int) -> Ints:
    return np.concatenate([*(np.append(tokens, gap) for tokens in sequences), np.full(_LONGEST, gap)])


def on_grid(notes: Doubles) -> Ints:
    rows = np.column_stack([np.rint(notes[:, 0] * BEAT), notes[:, 2], notes[:, 3] // 4]).astype(np.int64)
    return rows[np.lexsort(rows.T[1::-1])]


def tokens_of(rows: Ints, drums: bool) -> Ints:
    """`rows` are tick, pitch and velocity bin, in order. A token is the way from one note to the next."""
    if drums:
        return np.diff(rows[:, 0]) << 16 | rows[1:, 1] << 8 | rows[1:, 2]
    line = rows[np.diff(rows[:, 0], append=np.inf) > 0]
    return np.diff(line[:, 0]) << 16 | np.diff(line[:, 1]) + 128


def _kit(song: descant.Clip) -> list[descant.Track | None]:
    return [next((track for track in song.tracks if track.drums), None)]

"""A bass that follows 16 bars of a chord part live, played with a human's timing. The baseline cannot hear it.

The baseline is told the key and the tempo, so it is the best that can be done without listening.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

import descant
from benchmarks.quality.material import Figure, Material, new_notes, only
from benchmarks.quality.parts import chord_track, longest_track
from descant import Clip, Note, Player
from descant.arrays import Doubles
from descant.music import statistics
from descant.music.events import NOTE_OFF, NOTE_ON

JITTER = 0.02  # seconds, as a standard deviation
_BARS, _PASSAGES, _SEEDS = 16, 60, 2


def figures(material: Material) -> Iterator[Figure]:
    passages = material.passages(lambda song: (chord_track(song), longest_track(song, "bass")), _BARS)
    rows = []
    for number, (passage, lines) in enumerate(islice(passages, _PASSAGES)):
        chords, facts = passage.tracks[0], descant.inspect(passage)
        options = {"add": "bass", "bpm": facts["bpm"], "meter": facts["meter"], **material.options}
        for seed in range(number * _SEEDS, (number + 1) * _SEEDS):
            played = performed(chords.notes, JITTER * facts["bpm"] / 60, np.random.default_rng(seed))
            basses = (
                _bass(jam(Player(seed=seed, **options), played, lines[-1])),
                passage.tracks[1].table,
                _bass(jam(Player(seed=seed, key=facts["key"], **options), [], lines[-1])),
                new_notes(descant.accompany(only(passage, 0), add="bass", seed=seed, **material.options)),
            )
            rows.append([(statistics.harmonic_fit(bass, chords.table), len(bass) / _BARS) for bass in basses])
    (live, real, deaf, offline), density = np.nanmean(np.reshape(rows, (-1, _SEEDS, 4, 2)), 0).T
    yield Figure(
        "live bass: harmonic fit",
        live,
        real[0],
        deaf.mean(),
        "well above the baseline",
        live.mean() > 1.25 * deaf.mean(),
    )
    yield Figure("the offline bass on the same passages", offline)
    yield Figure("live bass: notes a bar", density[0], density[1, 0], density[2].mean())


def performed(notes: Iterable[Note], jitter: float, rng: np.random.Generator) -> list[tuple[float, tuple[int, ...]]]:
    """As MIDI messages, each note early or late by a spread of `jitter` beats."""
    messages = []
    for note in notes:
        onset = max(note.onset + rng.normal(0, jitter), 0)
        messages += (
            (onset, (NOTE_ON, note.pitch, note.velocity)),
            (onset + 0.95 * note.duration, (NOTE_OFF, note.pitch, 0)),
        )
    return sorted(messages)


def jam(player: Player, played: Iterable[tuple[float, tuple[int, ...]]], end: float) -> Clip:
    for beat, message in played:
        if beat < end:
            player.feed(beat, message)
    for beat in np.arange(0, end, 16).tolist():
        player.advance(min(beat + 16, end - 0.1))
    return player.clip()


def _bass(clip: Clip) -> Doubles:
    return clip.tracks[-1].table

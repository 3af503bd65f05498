"""Whether the controls do what they say. The baseline is the same request without the control."""

from collections.abc import Iterator

import numpy as np

import descant
from benchmarks.quality.material import SEEDS, Figure, Material, new_notes
from descant import Clip
from descant.music import statistics
from descant.music.chords import parse_chart
from descant.music.events import note_table
from descant.music.keys import parse_key

KEYS = ("A minor", "Eb major", "D dorian", "E phrygian", "G mixolydian", "C harmonic minor", "F pentatonic", "E blues")
CHARTS = ("Am F C G", "Dm7 G7 Cmaj7 A7", "F#m D | A E/G#", "Bb Gm Ebmaj7 Fsus4", "Cm Ab Fm G7", "E A E B7")
_PITCHED = "melody,chords,bass"
_PROMPTS = 24


def figures(material: Material) -> Iterator[Figure]:
    prompts = [trial.prompt for trial in material.melodies[:: max(len(material.melodies) // _PROMPTS, 1)]][:_PROMPTS]

    def write(task: str, case: int, **options: object) -> list[Clip]:
        options |= {"seed": case, "takes": SEEDS, **material.options}
        if task == "generate":
            return descant.generate(**{"parts": _PITCHED} | options)
        return descant.extend(prompts[case], **options)

    for task, cases in {"generate": len(KEYS), "continue": len(prompts)}.items():
        keys = list(enumerate(KEYS * 3))[:cases]
        free = np.mean([[_in_key(take, key) for take in write(task, case)] for case, key in keys])
        for strict, least in ((False, 0.95), (True, 1)):
            ours = np.mean([[_in_key(t, key) for t in write(task, i, key=key, strict=strict)] for i, key in keys], 0)
            name = f"{task} --key{' --strict' * strict}: notes in the key"
            yield Figure(name, ours, None, free, f"{least:.0%}", ours.mean() >= least)

    for task, parts in (("generate", _PITCHED), ("generate", "melody"), ("continue", "melody")):
        charts = list(enumerate(CHARTS * (3 if task == "continue" else 2)))
        options = {"parts": parts} if task == "generate" else {}
        free = np.nanmean([[_on_chart(take, chart) for take in write(task, i, **options)] for i, chart in charts])
        ours = np.nanmean([[_on_chart(t, c) for t in write(task, i, chords=c, **options)] for i, c in charts], 0)
        yield Figure(
            f"{task} {parts} --chords: chord tones on strong beats", ours, None, free, "75%", ours.mean() >= 0.75
        )

    for task, part in (*(("generate", part) for part in ("melody", "bass", "chords", "drums")), ("continue", "melody")):
        options = {"parts": part} if task == "generate" else {}
        misses = [
            [
                abs(statistics.density(new_notes(take), 8) / asked - 1)
                for take in write(task, i, density=asked, **options)
            ]
            for i, asked in enumerate((1, 2, 3, 4, 6, 8, 12, 16))
        ]
        worst = np.max(misses, 0)
        yield Figure(f"{task} {part} --density 1 to 16: worst miss", worst, None, None, "25%", worst.max() <= 0.25)


def _in_key(take: Clip, key: str) -> float:
    notes = note_table(note for track in take.tracks for note in track.new)
    return statistics.scale_adherence(notes, parse_key(key).classes)


def _on_chart(take: Clip, chart: str) -> float:
    """The strong beats are a bar's first, and its middle one if it has an even number."""
    bars, (start, end) = parse_chart(chart), take.written
    length, hits = (end - start) / 8, []
    for note in (note for track in take.tracks for note in track.new):
        bar, place = divmod(round((note.onset - start) * 4) / 4, length)
        if place == 0 or (place == length / 2 and length % 2 == 0):
            chords = bars[int(bar) % len(bars)]
            hits.append(note.pitch % 12 in chords[int(place / length * len(chords))].classes)
    return float(np.mean(hits)) if hits else np.nan

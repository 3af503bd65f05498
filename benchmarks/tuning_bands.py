"""Measures what real parts do, for the rewards of `descant tune`: `python -m benchmarks.tuning_bands`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from benchmarks.quality.material import CORPUS
from benchmarks.quality.parts import longest_track
from descant import Clip
from descant.music.passages import lead_track, stretches
from descant.music.roles import ROLES
from descant_exporters.shard import read_shard
from descant_training.tuning.measures import BARS, PARTNERS, Part, measured, part_so_far
from descant_training.tuning.rewards import BANDS, PERCENTILES

_EVERY = 16  # songs of the training corpus; the held-out ones stay free to judge the result


def real_parts(songs: Iterable[Clip]) -> Iterator[list[Part]]:
    """Each role of each song, once beside its partner and once after bars of its own."""
    for song in songs:
        tracks = {role: longest_track(song, role) for role in ROLES} | {"melody": lead_track(song)}
        for role in ROLES:
            for roles, first in (([role, PARTNERS[role]] if role in PARTNERS else [role], 0), ([role], BARS)):
                if all(chosen := [tracks[name] for name in roles]):
                    for clip, lines in islice(stretches(song, chosen, first + BARS), 1):
                        yield part_so_far(clip, 0, lines, first)


def main() -> None:
    songs = (song for shard in sorted(CORPUS.glob("train*.xz")) for song in read_shard(shard)[::_EVERY])
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for parts in real_parts(song.clip() for song in songs):
        for part in parts:
            for name, value in measured(part).items():
                values[part.kind][name].append(value)
    rows = []
    for kind, measures in sorted(values.items()):
        bands = {name: np.nanpercentile(found, PERCENTILES).round(3).tolist() for name, found in measures.items()}
        rows.append(f"{json.dumps(kind)}: {json.dumps(bands)}")
        print(f"{kind}: {len(measures['density'])} passages")
    BANDS.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()

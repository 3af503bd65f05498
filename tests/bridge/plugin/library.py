"""What the request handler writes for a take's seed, to compare the plugin's take with."""

from descant.protocol.handler import Handler

MELODY = [
    [beat + 4 * bar, length, pitch + shift, 70 + 5 * bar]
    for bar, shift in enumerate([0, 5, 7, 0])
    for beat, length, pitch in [(0, 1, 60), (1, 0.5, 64), (1.5, 0.5, 62), (2, 1.5, 67)]
]


def written(take, notes=None, origin=0, **options):
    """All the notes of the track written that begin in the take's bars. `notes` count from beat `origin`."""
    request = {"type": take["task"], "options": {"seed": take["seed"], "creativity": 0.5, **options}}
    if notes:
        request["clip"] = {"tracks": [{"notes": notes, "channel": 1}], "bpm": take["bpm"], "meter": take["meter"]}
    *_, result, _ = Handler().events(request | {"include": ["clip"]})
    (track,) = result["tracks"]
    found = [[onset + origin, *rest] for onset, *rest in result["clip"]["tracks"][track["track"] - 1]["notes"]]
    return [note for note in found if note[0] > take["start"] - 0.1 and (not notes or note[0] < take["end"] - 0.1)]


def assert_same(notes, expected, tolerance=0.002):
    """A note's channel, if it has one, is not compared."""
    got, wanted = (sorted(rows, key=lambda note: (note[2], note[0])) for rows in (notes, expected))
    assert [list(note[2:4]) for note in got] == [list(note[2:4]) for note in wanted] != []
    for note, other in zip(got, wanted, strict=True):
        assert max(abs(note[0] - other[0]), abs(note[1] - other[1])) < tolerance, (note, other)

"""Small clips for the tests of writing: the examples, and seeded ones with the quirks of real playing."""

import random

import descant
from descant import Clip, Note, Track
from descant.music.events import BEND, CONTROL, SUSTAIN, Event
from support import EXAMPLES


def example(name):
    return descant.load(EXAMPLES / f"{name}.mid")


def new_notes(clip, track=None):
    return sorted(note for each in (clip.tracks if track is None else [clip.tracks[track]]) for note in each.new)


def most_at_once(notes):
    return max(sum(other.onset <= note.onset < other.end - 1e-6 for other in notes) for note in notes)


def reread(clip):
    return descant.from_bytes(clip.to_bytes())


def messy(seed):
    """Six bars of up to four tracks: off the grid, overlapping, doubled, pedalled and bent. Also a bar's length."""
    rng = random.Random(seed)
    meter = rng.choice([(4, 4), (4, 4), (3, 4), (6, 8), (5, 4), (7, 8)])
    bar = 4 * meter[0] / meter[1]
    tracks = []
    for channel, centre, stack in rng.sample([(0, 72, 1), (1, 60, 3), (2, 40, 1), (9, 42, 2)], rng.randint(1, 4)):
        slop, notes = rng.choice([0, 0, 0.03]), []
        for eighth in range(int(6 * bar * 2)):
            if eighth % (bar * 2) == 0 or rng.random() < 0.5:
                onset = max(round((eighth / 2 + rng.uniform(-slop, slop)) * 480), 0) / 480
                for _ in range(rng.randint(1, stack)):
                    duration = min(rng.choice([0.125, 0.25, 0.5, 1, 3]), round((6 * bar - onset) * 480) / 480)
                    notes.append(Note(onset, duration, centre + rng.randint(-6, 6), rng.randint(30, 127)))
        events = [
            Event(rng.randrange(int(6 * bar)), order, bytes(data))
            for order, data in enumerate(
                rng.choice(
                    [(CONTROL | channel, SUSTAIN, rng.choice([0, 127])), (CONTROL | channel, 1, rng.randrange(128))]
                )
                for _ in range(rng.randint(0, 6))
            )
        ]
        events += [Event(0.5, 9, bytes((BEND | channel, 0, 80))), Event(1, 9, bytes((BEND | channel, 0, 64)))]
        tracks.append(Track(notes, f"Part {channel}", rng.choice([None, 0, 24]), channel, events=sorted(events)))
    return reread(Clip.of(tracks, rng.choice([72, 120, 160]), meter)), bar

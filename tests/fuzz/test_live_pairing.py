"""The player's notes as a synthesiser, and then the saved jam, would have them, whatever the musician does."""

from collections import defaultdict

import pytest

from descant import Player
from descant.options import MODES
from fuzzing import capped, seeded

ON, OFF, CONTROL = 0x90, 0x80, 0xB0


def fumbling(rng):
    """Keys that are struck twice, let go twice or never pressed, on any channel, with pedal and all-notes-off."""
    beat = 0.0
    for _ in range(80):
        beat += rng.choice([0, 0, 0.001, 0.07, 0.25, 0.5])
        key, channel = rng.choice([0, 127, 60, 60, 62, 64, 67]), rng.randrange(16)
        keys = [(ON | channel, key, rng.randint(1, 127))] * 2 + [(ON | channel, key, 0), (OFF | channel, key, 64)]
        others = [
            (CONTROL | channel, 64, rng.choice([0, 63, 64, 127])),
            (CONTROL, rng.choice([1, 123]), 0),
            (0xF8,),
            (),
        ]
        yield beat, rng.choice(keys * 4 + others)


def paired(messages, end, strict):
    """Notes by channel, as onset, end, pitch and velocity. Unless `strict`, all channels are one keyboard."""
    held, notes = {}, defaultdict(list)
    for beat, data in messages:
        status, pitch, velocity = (*data, 0, 0, 0)[:3]
        kind, key = status & 0xF0, (status & 15 if strict else 0, pitch)
        if strict and kind in (ON, OFF):
            assert (key in held) == (kind == OFF), f"{key} at {beat}"
        for ended in [key] * (kind in (ON, OFF)) or [*held] * (kind == CONTROL and pitch == 123):
            if start := held.pop(ended, None):
                assert beat >= start[0]
                notes[ended[0]].append((start[0], beat, ended[1], start[1]))
        if kind == ON and velocity:
            held[key] = beat, velocity
    for (channel, pitch), (onset, velocity) in held.items():
        notes[channel].append((onset, end, pitch, velocity))
    return {channel: audible(found) for channel, found in notes.items() if audible(found)}, held


def audible(notes):
    return sorted((round(onset, 6), round(end, 6), *rest) for onset, end, *rest in notes if end - onset > 1e-6)


@pytest.mark.parametrize("mode", MODES)
def test_the_saved_jam_is_what_was_heard_and_nothing_needs_a_panic_to_end(mode, tiny):
    for rng in seeded(2):
        player = Player(mode=mode, model=tiny, turn=1, density=4, seed=rng.randrange(99))
        played = list(fumbling(rng))
        end = played[-1][0]
        played += [(end, (OFF, key, 0)) for key in range(128)] + [(end, (CONTROL, 64, 0))]
        with capped():
            sent = [message for beat, data in played for message in player.feed(beat, data)]
        ours, held = paired(sent, end, strict=True)
        assert ours
        assert not (held and mode == "harmonize")

        saved = {
            track.channel: audible((n.onset, n.end, *n[2:]) for n in track.notes) for track in player.clip().tracks
        }
        assert saved == paired(played, end, strict=False)[0] | ours

        owed, beat = set(held), end
        while owed:  # calling only when it asks
            assert beat < player.next_due <= end + 17
            beat = player.next_due
            owed -= {(data[0] & 15, data[1]) for _, data in player.advance(beat) if data[0] & 0xF0 == OFF}

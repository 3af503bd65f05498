"""The masks and biases on a note's pitch. Each function changes the logits in place."""

import numpy as np

from descant.arrays import Floats
from descant.model.fields import BEAT
from descant.writing.plan import AVOID, FORBID, Draft, Plan, Voice
from descant.writing.turns import Turns

CLASSES = np.arange(128) % 12
_LEAVING_A_CHORD_TONE, _STALE, _WORN = -4.0, -12.0, -8.0
# By semitones from a melody's last note, from -127 up. Left alone, the model leaps less than real melodies do.
_LEAPS = (0.07 * np.abs(np.arange(-127, 128)).clip(0, 9)).astype(np.float32)
# Likewise by semitones from the note that it is to lead into, more and more over its last ticks.
_PULL, _LEAD_IN = (-0.5 * (np.abs(np.arange(-127, 128)) - 2).clip(0, 12)).astype(np.float32), 5 * BEAT


def lean_on_harmony(logits: Floats, voice: Voice, elapsed: int, tick: int) -> None:
    logits += voice.pitches
    if voice.harmony is not None:
        logits += voice.harmony[elapsed].take(CLASSES)
    for end, pitch in voice.held:
        if tick < end:
            logits[pitch] += AVOID


def lean_from_draft(logits: Floats, draft: Draft, ceiling: int, stacked: bool) -> None:
    """A note that is drawn again should change, though one of a chord may stay."""
    logits[ceiling + 1 :] = FORBID
    logits[draft.note.pitch] += _LEAVING_A_CHORD_TONE if stacked or ceiling < 127 else _STALE


def lean_on_memory(logits: Floats, plan: Plan, turns: Turns, position: int, tick: int) -> None:
    memory = turns.memory
    if (last := memory.latest[1]) >= 0:
        logits += _LEAPS[127 - last : 255 - last]
        goal = memory.first if plan.echoes else turns.voice.goal
        if goal is not None and (left := plan.end - tick) < _LEAD_IN:
            logits += _PULL[127 - goal : 255 - goal] * (1 - left / _LEAD_IN)
        if stutter := memory.stutter:
            logits[last] += stutter
        sequels, bias = memory.sequels(position)
        for pitch in sequels:
            logits[pitch] += bias
    for place, pitch in memory.stale:
        if place == position:
            logits[pitch] += 2 * _STALE
    if memory.worn and turns.opens_bar:
        logits[np.isin(CLASSES, list(memory.worn))] += _WORN

"""What a track does in the music, told from its name, program and notes."""

import re

import numpy as np

from descant.arrays import Doubles, Flags
from descant.music.instruments import BASSES, ONE_VOICE, playable_range

ROLES = ("melody", "bass", "chords", "drums")
DRUM_CHANNEL = 9
TOGETHER = 0.06  # beats within which notes count as struck at once

_DRUM_WORDS = re.compile(
    r"(?<!steel )(?<!steel)drum|\b(kits?|perc(ussion)?s?|kicks?|snares?|(hi ?)?hats?|hh|claps?|toms|cymbals?|shakers?"
    r"|congas?|bongos?|tambourine|cowbell|rimshot|bd|sd|batter(ie|ia)|bater.a|schlagzeug)\b"
    r"|барабан|ударн|ドラム|鼓|드럼"
)
_BASS_WORDS = re.compile(r"bass(?!oon| clar| tromb)|\b(bajo|baixo|sub)\b|бас|ベース|贝斯|베이스")
_MELODY_WORDS = re.compile(r"m.lod|vocal|\b(vox|voice|canto|gesang|voz|topline|tune)\b|мелоди|旋律|メロ")
_CHORD_WORDS = re.compile(r"chord|akkord|\b(pads?|arps?|arpeggios?|comp|comping)\b|аккорд|和弦|コード")
_PITCHED_WORDS = re.compile(
    r"piano|keys|organ|guitar|string|viol|cello|flute|oboe|clarinet|bassoon|sax|trumpet|trombone|horn|tuba|harp|choir"
    r"|synth|lead|marimba|vibra|timpani|soprano|alto|tenor"
)

KICKS, SNARES, _HATS = (35, 36), (37, 38, 39, 40), (42, 44, 46)
_CYMBALS = (*_HATS, 51, 59)
_PLAIN_KIT = (35, 36, 38, 42, 46)


def infer_role(notes: Doubles, name: str, program: int | None, on_kit: bool) -> str:
    """`notes` has rows of onset, duration, pitch and velocity. `on_kit` says that a synth would play them as drums."""
    words = _words(name)
    if not len(notes):
        return "drums" if on_kit else "melody"
    named_pitched = any(kind.search(words) for kind in (_BASS_WORDS, _MELODY_WORDS, _CHORD_WORDS, _PITCHED_WORDS))
    named_drums = bool(_DRUM_WORDS.search(words))
    if on_kit:  # DAWs that number channels by track put any tenth track there
        if named_drums or not named_pitched or _kit_share(notes) > 0.5:
            return "drums"
    elif named_drums:  # a program may be the kit's number, or belong to another track on the channel
        if _sounds_like_kit(notes) if program else _plays_pads(notes):
            return "drums"
    elif not program and not named_pitched and _sounds_like_kit(notes):
        return "drums"

    notes = notes[~keyswitches(notes, program)]
    centre, voices = np.median(notes[:, 2]), mean_voices(notes)
    if (program in BASSES or _BASS_WORDS.search(words)) and centre < 60 and voices < 2.5:
        return "bass"
    if names_melody(name) and voices < 2.5:
        return "melody"
    if voices > 1.5 or _CHORD_WORDS.search(words):
        return "chords"
    return "bass" if centre < 50 else "melody"


def names_melody(name: str) -> bool:
    return bool(_MELODY_WORDS.search(_words(name)))


def mean_voices(notes: Doubles) -> float:
    """How many notes sound just after an onset, on average. A legato overlap does not count."""
    onsets = notes[:, 0]
    ends = np.sort(onsets + np.maximum(notes[:, 1] * 0.75, 2 * TOGETHER))
    probes = onsets + TOGETHER
    return float(np.mean(np.searchsorted(onsets, probes) - np.searchsorted(ends, probes)))


def keyswitches(notes: Doubles, program: int | None) -> Flags:
    """The notes that pick a sampler's articulation: a few, far below or above those that sound."""
    pitches, found = notes[:, 2], np.zeros(len(notes), bool)
    used = np.flatnonzero(np.bincount(pitches.astype(int)))
    for gap in np.flatnonzero(np.diff(used) >= 10):
        below, above = used[gap], used[gap + 1]
        low = pitches <= below
        if below < 36 and low.mean() <= 0.5:
            unplayable = below < 24 or (program in ONE_VOICE and below < playable_range(program or 0)[0] - 5)
            tapped = above - below >= 17 and np.median(notes[low, 1]) <= 0.26 and low.mean() <= 0.34
            found |= low & (unplayable or tapped)
        elif above > 103 and low.mean() >= 0.66:
            found |= ~low
    return found


def _words(name: str) -> str:
    return re.sub(r"[\d_.\-]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower()


def _kit_share(notes: Doubles) -> float:
    return float(np.isin(notes[:, 2], KICKS + SNARES + _CYMBALS).mean())


def _plays_pads(notes: Doubles) -> bool:
    """False for a tune that merely has a drum in its title."""
    return len(set(notes[:, 2])) <= 4 or _kit_share(notes) > 0.4 or bool(np.percentile(notes[:, 1], 90) <= 0.55)


def _sounds_like_kit(notes: Doubles) -> bool:
    """Short hits on General MIDI pads, in a pattern that no bass line would have."""
    pitches = notes[:, 2]
    if len(notes) < 4 or np.median(notes[:, 1]) > 0.55 or _kit_share(notes) < 0.12:
        return False
    kick, snare, cymbal = (np.isin(pitches, pads) for pads in (KICKS, SNARES, _CYMBALS))
    only_hats = np.isin(pitches, _HATS).all() and (pitches == 42).mean() > 0.6
    plain_beat = np.isin(pitches, _PLAIN_KIT).all() and (pitches == 36).any() and (snare.any() or cymbal.any())
    if only_hats or plain_beat or _has_backbeat(notes) or _under_hats(notes) > 0.3:
        return True
    # Octaves and fifths are how a bass doubles itself; any other low interval would be mud.
    muddy = (np.diff(notes[:, 0]) < TOGETHER) & ~np.isin(np.abs(np.diff(pitches)), (0, 5, 7, 12, 19, 24))
    if muddy.mean() <= 0.08 or len(set(pitches)) > 16 or _kit_share(notes) < 0.25:
        return False
    return bool(kick.mean() > 0.08 and (snare.any() or cymbal.any())) or bool((snare | cymbal).mean() > 0.8)


def _under_hats(notes: Doubles) -> float:
    """The share of kicks and snares that are struck with a hi-hat, at an interval that is no fifth."""
    drums = notes[np.isin(notes[:, 2], KICKS + SNARES)]
    covered = np.zeros(len(drums), bool)
    for hat in _HATS:
        onsets = notes[notes[:, 2] == hat, 0]
        together = np.searchsorted(onsets, drums[:, 0] + TOGETHER) > np.searchsorted(onsets, drums[:, 0] - TOGETHER)
        covered |= together & (hat - drums[:, 2] != 7)
    return float(covered.sum() / max(len(drums), 4))


def _has_backbeat(notes: Doubles) -> bool:
    """A snare on beats two and four, a kick elsewhere, and little else."""
    counts = np.bincount(notes[:, 2].astype(int), minlength=128)
    kick, snare = (max(pads, key=counts.__getitem__) for pads in (KICKS, SNARES))
    if min(counts[kick], counts[snare]) < 4 or snare - kick == 5:  # a bass may rock between such a fourth
        return False
    on_two = np.abs(notes[:, 0] % 2 - 1) < 0.12
    alone = counts[[kick, snare, *_CYMBALS]].sum() > 0.85 * len(notes)
    return bool(alone and on_two[notes[:, 2] == snare].mean() > 0.7 and on_two[notes[:, 2] == kick].mean() < 0.55)

"""General MIDI programs: their names, and the pitches that each can play."""

PROGRAM_NAMES = tuple(
    name.strip()
    for name in """
    Acoustic Grand Piano, Bright Acoustic Piano, Electric Grand Piano, Honky-tonk Piano, Electric Piano 1,
    Electric Piano 2, Harpsichord, Clavinet, Celesta, Glockenspiel, Music Box, Vibraphone, Marimba, Xylophone,
    Tubular Bells, Dulcimer, Drawbar Organ, Percussive Organ, Rock Organ, Church Organ, Reed Organ, Accordion,
    Harmonica, Tango Accordion, Acoustic Guitar (nylon), Acoustic Guitar (steel), Electric Guitar (jazz),
    Electric Guitar (clean), Electric Guitar (muted), Overdriven Guitar, Distortion Guitar, Guitar Harmonics,
    Acoustic Bass, Electric Bass (finger), Electric Bass (pick), Fretless Bass, Slap Bass 1, Slap Bass 2, Synth Bass 1,
    Synth Bass 2, Violin, Viola, Cello, Contrabass, Tremolo Strings, Pizzicato Strings, Orchestral Harp, Timpani,
    String Ensemble 1, String Ensemble 2, Synth Strings 1, Synth Strings 2, Choir Aahs, Voice Oohs, Synth Voice,
    Orchestra Hit, Trumpet, Trombone, Tuba, Muted Trumpet, French Horn, Brass Section, Synth Brass 1, Synth Brass 2,
    Soprano Sax, Alto Sax, Tenor Sax, Baritone Sax, Oboe, English Horn, Bassoon, Clarinet, Piccolo, Flute, Recorder,
    Pan Flute, Blown Bottle, Shakuhachi, Whistle, Ocarina, Lead 1 (square), Lead 2 (sawtooth), Lead 3 (calliope),
    Lead 4 (chiff), Lead 5 (charang), Lead 6 (voice), Lead 7 (fifths), Lead 8 (bass + lead), Pad 1 (new age),
    Pad 2 (warm), Pad 3 (polysynth), Pad 4 (choir), Pad 5 (bowed), Pad 6 (metallic), Pad 7 (halo), Pad 8 (sweep),
    FX 1 (rain), FX 2 (soundtrack), FX 3 (crystal), FX 4 (atmosphere), FX 5 (brightness), FX 6 (goblins),
    FX 7 (echoes), FX 8 (sci-fi), Sitar, Banjo, Shamisen, Koto, Kalimba, Bagpipe, Fiddle, Shanai, Tinkle Bell, Agogo,
    Steel Drums, Woodblock, Taiko Drum, Melodic Tom, Synth Drum, Reverse Cymbal, Guitar Fret Noise, Breath Noise,
    Seashore, Bird Tweet, Telephone Ring, Helicopter, Applause, Gunshot
    """.split(",")  # noqa: SIM905
)

BASSES = frozenset([*range(32, 40), 43, 58])
ONE_VOICE = BASSES | {22, 40, 41, 42, 56, 57, 59, 60, *range(64, 88), 109, 110, 111}
SOUND_EFFECTS = range(120, 128)

# Each entry holds from its program up to the next entry's.
_RANGES = {
    0: (33, 96), 8: (60, 96), 11: (53, 89), 12: (48, 96), 13: (65, 96), 14: (60, 77), 15: (48, 84), 16: (36, 91),
    21: (53, 89), 22: (60, 84), 23: (53, 89), 24: (40, 84), 32: (28, 55), 40: (55, 93), 41: (48, 84), 42: (36, 72),
    43: (28, 55), 44: (36, 91), 47: (40, 57), 48: (36, 91), 52: (43, 79), 55: (48, 72), 56: (54, 82), 57: (40, 70),
    58: (29, 55), 59: (54, 82), 60: (41, 77), 61: (41, 84), 64: (56, 87), 65: (49, 80), 66: (44, 75), 67: (37, 68),
    68: (58, 89), 69: (52, 81), 70: (34, 70), 71: (50, 89), 72: (74, 105), 73: (60, 93), 80: (48, 91), 88: (36, 91),
    104: (48, 84), 109: (55, 81), 110: (55, 93), 111: (55, 84),
}  # fmt: skip


def playable_range(program: int) -> tuple[int, int]:
    """The lowest and highest pitch."""
    return _RANGES[max(first for first in _RANGES if first <= program)]

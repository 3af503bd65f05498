"""Measures audio, and gives a process a sound system of its own."""

import os

import numpy as np

RATE = 48_000


def between(audio, start, end):
    return audio[round(start * RATE) : round(end * RATE)]


def level(audio, start, end):
    """In decibels under full scale."""
    return 10 * np.log10(np.mean(between(audio, start, end) ** 2) + 1e-12)


def pitch(audio, start, end):
    """Of the strongest partial, as a MIDI pitch with a fraction."""
    piece = between(audio, start, end).mean(1)
    spectrum = np.abs(np.fft.rfft(piece * np.hanning(len(piece)), 4 * RATE))
    return 69 + 12 * np.log2(spectrum.argmax() / 4 / 440)


def onset(audio, after):
    """The first second, from `after`, at which the sound reaches a tenth of its peak in the next half second."""
    piece = np.abs(between(audio, after, after + 0.5)).max(1)
    return after + (piece > piece.max() / 10).argmax() / RATE


def no_sound_system(folder):
    """Environment variables under which PulseAudio, ALSA and JACK find no device of this computer's."""
    (folder / "alsa.conf").touch()
    variables = {"PULSE_SERVER": f"unix:{folder}/none", "ALSA_CONFIG_PATH": str(folder / "alsa.conf")}
    return variables | {"JACK_DEFAULT_SERVER": f"none-{os.getpid()}", "JACK_NO_START_SERVER": "1"}

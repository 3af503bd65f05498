"""Plays sound on the system's default device."""

import os
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress

import miniaudio

from descant.errors import DescantError
from descant_bridge.audio.sound import Sound

_BACKENDS = [backend for backend in miniaudio.Backend if backend is not miniaudio.Backend.NULL]  # that one is mute
_PERIOD_MS, _PERIODS = 100, 3
_STALL_SECONDS = 10


def open_speaker(rate: int = 48_000, channels: int = 2) -> miniaudio.PlaybackDevice:
    """Left to itself, miniaudio stops at the first sound system that is installed, even one with no device."""
    with _hushed():
        for backend in _BACKENDS:
            with suppress(miniaudio.MiniaudioError):
                return miniaudio.PlaybackDevice(
                    nchannels=channels,
                    sample_rate=rate,
                    buffersize_msec=_PERIOD_MS,
                    callback_periods=_PERIODS,
                    backends=[backend],
                    app_name="Descant",
                )
    raise DescantError("cannot play: no sound device was found, or another program holds it")


@contextmanager
def _hushed() -> Iterator[None]:
    """ALSA and JACK print pages about each device that they try."""
    with open(os.devnull, "wb") as nowhere, open(os.dup(2), "wb") as errors:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(errors.fileno(), 2)


def play(sound: Sound) -> None:
    """Returns when the sound has been heard."""
    position = 0
    end = sound.frames + sound.rate * _PERIOD_MS * (_PERIODS + 1) // 1000  # silence pushes out what is buffered

    def feed() -> Generator[bytes, int, None]:
        nonlocal position
        count = yield b""
        while True:
            block = sound.read(position, count)
            position += count
            count = yield block.tobytes()

    with open_speaker(sound.rate, sound.channels) as speaker:
        next(source := feed())
        try:
            speaker.start(source)
        except miniaudio.MiniaudioError:
            raise DescantError("cannot play: the sound device did not start") from None
        seen, idle = position, 0.0
        while position < end:
            time.sleep(pause := _PERIOD_MS / 2000)
            seen, idle = position, (idle + pause) * (position == seen)
            if idle > _STALL_SECONDS:
                raise DescantError("the sound device stopped while it was playing")

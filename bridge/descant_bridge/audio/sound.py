"""Audio of any length, kept on disk until its peak is known, so that it is turned down whole and never clips."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import soundfile

from descant.arrays import Floats
from descant.errors import DescantError
from descant.files import check_writable, replacing

CEILING = 10 ** (-1 / 20)  # a decibel under full scale leaves room for the peaks between samples
_FORMATS = {".wav": "WAV", ".flac": "FLAC"}
_BLOCK = 1 << 16


class Sound:
    def __init__(self, blocks: Iterable[Floats], rate: int) -> None:
        """Each block has a row a frame and a column a channel, with full scale at 1."""
        self.rate, self.frames, self.channels = rate, 0, 1
        peak = CEILING
        with ExitStack() as on_failure:
            try:
                self._store = on_failure.enter_context(TemporaryFile())
                for block in blocks:
                    peak = max(peak, float(block.max(initial=0)), -float(block.min(initial=0)))
                    self.frames, self.channels = self.frames + len(block), block.shape[1]
                    self._store.write(np.ascontiguousarray(block, np.float32).data)
                self._store.flush()
            except OSError as error:
                raise DescantError(f"cannot keep the audio in the temporary folder: {error.strerror}") from None
            on_failure.pop_all()
        self._gain = CEILING / peak

    def close(self) -> None:
        self._store.close()

    @property
    def seconds(self) -> float:
        return self.frames / self.rate

    def read(self, start: int, count: int) -> np.typing.NDArray[np.int16]:
        """Up to `count` frames, a row each."""
        self._store.seek(start * self.channels * 4)
        block = np.frombuffer(self._store.read(count * self.channels * 4), np.float32).reshape(-1, self.channels)
        return np.asarray(np.rint(block * np.float32(self._gain * 32767)), np.int16)

    def save(self, path: Path) -> None:
        kind = file_format(path)
        with replacing(path) as draft:
            name = draft if os.name == "nt" else os.fsencode(draft)  # soundfile refuses a name that is not UTF-8
            try:
                with soundfile.SoundFile(name, "w", self.rate, self.channels, "PCM_16", format=kind) as file:
                    for start in range(0, self.frames, _BLOCK):
                        file.write(self.read(start, _BLOCK))
            except soundfile.LibsndfileError:
                raise DescantError(f"{path}: cannot write; is the disk full?") from None


def file_format(path: Path) -> str:
    """Refuses a place where audio cannot be saved."""
    check_writable(path)
    if path.suffix.lower() not in _FORMATS:
        raise DescantError(f"{path}: the name must end in {' or '.join(_FORMATS)}")
    return _FORMATS[path.suffix.lower()]

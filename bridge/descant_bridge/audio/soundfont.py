"""Cuts a SoundFont down to the samples that some notes need, unpacked: the synthesiser reads only plain SF2."""

import mmap
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import miniaudio
import numpy as np
from numpy.typing import NDArray

from descant.errors import DescantError

_BAG = [("generator", "<u2"), ("modulator", "<u2")]
_GENERATOR = [("kind", "<u2"), ("amount", "<u2")]
_PLACES = ["start", "end", "loop_start", "loop_end"]
# In the order of the file. Each table ends with a row that only closes it.
_TABLES: dict[bytes, Any] = {
    b"phdr": [("name", "V20"), ("program", "<u2"), ("bank", "<u2"), ("bag", "<u2"), ("reserved", "V12")],
    b"pbag": _BAG,
    b"pmod": "V10",
    b"pgen": _GENERATOR,
    b"inst": [("name", "V20"), ("bag", "<u2")],
    b"ibag": _BAG,
    b"imod": "V10",
    b"igen": _GENERATOR,
    b"shdr": [("name", "V20"), *((place, "<u4") for place in _PLACES), ("tuning", "V8"), ("kind", "<u2")],
}
_INSTRUMENT, _KEY_RANGE, _SAMPLE = 41, 43, 53
_VORBIS = 0x10
_KIT_BANK = 128
_GUARD = 46  # silent frames after each sample, as the format asks

Samples = NDArray[np.int16]
Instrument = list[tuple[int, int]]  # its zones: a sample, and a range of keys with the highest in the high byte


class Key(NamedTuple):
    drums: bool
    program: int
    pitch: int


class SoundFont:
    """An SF2 or SF3 file. It is mapped, not read, so a large one costs only what is played of it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._unpacked: dict[int, Samples] = {}
        try:
            with path.open("rb") as file:
                if file.read(4) != b"RIFF" or file.read(8)[4:] != b"sfbk":
                    raise DescantError(f"{path}: this is not a SoundFont (.sf2 or .sf3)")
                data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        except OSError as error:
            raise DescantError(f"{path}: cannot read: {error.strerror}") from None
        try:
            lists = {bytes(body[:4]): body[4:] for name, body in _chunks(data[12:]) if name == b"LIST"}
            self._waves = dict(_chunks(lists[b"sdta"]))[b"smpl"]
            found = dict(_chunks(lists[b"pdta"]))
            self._tables = {name: np.frombuffer(found[name], layout) for name, layout in _TABLES.items()}
            self._banks = self._read_banks()
        except (KeyError, ValueError, IndexError):
            raise self._damaged() from None

    def _damaged(self) -> DescantError:
        return DescantError(f"{self.path}: the SoundFont is damaged or cut short")

    def cut(self, keys: Iterable[Key], gain: float = 1) -> bytes:
        """An SF2 file in which the samples of all other keys are silent."""
        headers = self._tables[b"shdr"].copy()
        headers[_PLACES] = 0, 1, 0, 1
        headers["kind"] &= 0x0F
        waves, at = [bytes(2 * _GUARD)], _GUARD
        for index in sorted({index for key in keys for index in self._samples_of(key)}):
            wave, loop_start, loop_end = self._sample(index)
            if not 0 <= loop_start < loop_end <= len(wave) + _GUARD:  # if such a sample loops, let it be in silence
                loop_start, loop_end = len(wave), len(wave) + 1
            headers[_PLACES][index] = at, at + len(wave), at + loop_start, at + loop_end
            waves += [(wave if gain == 1 else np.rint(wave * gain).astype("<i2")).tobytes(), bytes(2 * _GUARD)]
            at += len(wave) + _GUARD
        tables = (_chunk(name, table.tobytes()) for name, table in (self._tables | {b"shdr": headers}).items())
        info = _chunk(b"LIST", b"INFO", _chunk(b"ifil", b"\2\0\1\0"))
        samples = _chunk(b"LIST", b"sdta", _chunk(b"smpl", *waves))
        return _chunk(b"RIFF", b"sfbk", info, samples, _chunk(b"LIST", b"pdta", *tables))

    def _read_instruments(self) -> list[Instrument]:
        samples = range(len(self._tables[b"shdr"]) - 1)
        return [
            [(samples[zone[_SAMPLE]], zone.get(_KEY_RANGE, 0x7F00)) for zone in zones if _SAMPLE in zone]
            for zones in self._zones(b"inst", b"ibag", b"igen")
        ]

    def _read_banks(self) -> dict[int, dict[int, list[Instrument]]]:
        """By bank and program, the instruments of each preset."""
        instruments = self._read_instruments()
        banks: dict[int, dict[int, list[Instrument]]] = {}
        names = self._tables[b"phdr"][["bank", "program"]].tolist()
        for (bank, program), zones in zip(names, self._zones(b"phdr", b"pbag", b"pgen"), strict=False):
            used = [instruments[zone[_INSTRUMENT]] for zone in zones if _INSTRUMENT in zone]
            banks.setdefault(bank, {})[program] = used
        if not banks:
            raise ValueError
        return banks

    def _zones(self, owners: bytes, bags: bytes, generators: bytes) -> Iterator[list[dict[int, int]]]:
        """The zones of each preset or instrument, each as amounts by kind of generator."""
        pairs, firsts = self._tables[generators].tolist(), self._tables[bags]["generator"].tolist()
        starts = self._tables[owners]["bag"].tolist()
        if firsts != sorted(firsts) or starts != sorted(starts):
            raise ValueError
        for start, stop in pairwise(starts):
            yield [dict(pairs[firsts[bag] : firsts[bag + 1]]) for bag in range(start, stop)]

    def _samples_of(self, key: Key) -> Iterator[int]:
        """For a missing preset the synthesiser takes the standard kit, or else the file's first preset."""
        banks = self._banks
        found = [bank[key.program] for number, bank in banks.items() if number < _KIT_BANK and key.program in bank]
        if key.drums:
            kits = banks.get(_KIT_BANK, {})
            found = [kits[program] for program in (key.program, 0) if program in kits][:1]
        if not found or not (key.drums or key.program in banks.get(0, ())):
            first = banks[min(banks)]
            found.append(first[min(first)])
        for zones in (instrument for preset in found for instrument in preset):
            yield from (sample for sample, span in zones if span & 0xFF <= key.pitch <= span >> 8)

    def _sample(self, index: int) -> tuple[Samples, int, int]:
        """Its frames, and where among them its loop starts and ends."""
        header = self._tables[b"shdr"][index]
        start, end, loop_start, loop_end = header[_PLACES].tolist()
        if not header["kind"] & _VORBIS:
            if not start <= end <= len(self._waves) // 2:
                raise self._damaged()
            return np.frombuffer(self._waves[2 * start : 2 * end], "<i2"), loop_start - start, loop_end - start
        if index not in self._unpacked:  # here `start` and `end` count bytes, and the loop counts from the start
            try:
                decoded = miniaudio.vorbis_read(bytes(self._waves[start : end + 1]))
            except miniaudio.DecodeError:
                raise self._damaged() from None
            self._unpacked[index] = np.frombuffer(decoded.samples, np.int16)
        return self._unpacked[index], loop_start, loop_end


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    at = 0
    while at + 8 <= len(data):
        end = at + 8 + int.from_bytes(data[at + 4 : at + 8], "little")
        yield bytes(data[at : at + 4]), data[at + 8 : end]
        at = end + (end < len(data) and not data[end])  # RIFF pads an odd chunk, but MuseScore's SF3 files do not


def _chunk(name: bytes, *pieces: bytes) -> bytes:
    return b"".join([name, sum(map(len, pieces)).to_bytes(4, "little"), *pieces])

"""Plays a clip through RustySynth, which takes one MIDI file of 16 channels at a time and returns all of its audio.

So the notes are parted into passes, by the minute in which they start and by instrument, and the passes are added up.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from descant.arrays import Doubles, Floats
from descant.errors import DescantError
from descant.music.clip import Clip, Track
from descant.music.events import END_OF_TRACK, LAST, PROGRAM, Event, Note, tempo_event
from descant.music.roles import DRUM_CHANNEL
from descant_bridge.audio.parts import Part, Setting, duration, parts_of
from descant_bridge.audio.sound import Sound
from descant_bridge.audio.soundfont import Key, SoundFont

RATE = 48_000
LONGEST_CLIP = 3 * 3600  # seconds
_WINDOW, _TAIL = 60, 5  # seconds; the tail is for releases and reverb
_TICKS = 1500  # a second; two for each block of the synthesiser's
_KEYS_IN_PASS = 28  # it has 64 voices, and a key may take two, and rings on after its release
_MELODIC = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_GAIN = 4  # brings a piano alone to a usual level
_SILENCE = 4e-4
_WAV_HEADER = 44


def render(clip: Clip, font: SoundFont, progress: Callable[[float], object] = lambda share: None) -> Sound:
    clip.require_notes()
    parts = parts_of(clip)
    length = duration(parts)
    if length > LONGEST_CLIP:
        raise DescantError(f"the clip lasts {length / 3600:,.1f} hours; the limit for audio is {LONGEST_CLIP // 3600}")
    return Sound(_blocks(parts, length, font, progress), RATE)


def _blocks(
    parts: Sequence[Part], length: float, font: SoundFont, progress: Callable[[float], object]
) -> Iterator[Floats]:
    starts = range(0, int(length) + 1, _WINDOW)
    ringing = np.zeros((0, 2), np.float32)
    for start, stretches in zip(starts, zip(*(_stretches(part, starts) for part in parts), strict=True), strict=True):
        mix = _lengthened(ringing, round(min(_WINDOW, length - start) * RATE))
        passes = _passes([stretch for stretch in stretches if len(stretch.notes)])
        for done, players in enumerate(passes, 1):
            audio = _synthesise(players, font)
            mix = _lengthened(mix, len(audio))
            mix[: len(audio)] += audio
            progress((start + min(_WINDOW, length - start) * done / len(passes)) / length)
        if start < starts[-1]:
            yield mix[: _WINDOW * RATE]
            ringing = mix[_WINDOW * RATE :]
    last_key = round((length - starts[-1]) * RATE)
    audible = np.flatnonzero(np.abs(mix[last_key:]).ravel() > _SILENCE)
    yield mix[: last_key + audible.max(initial=0) // 2]


def _lengthened(audio: Floats, frames: int) -> Floats:
    return audio if len(audio) >= frames else np.pad(audio, ((0, frames - len(audio)), (0, 0)))


def _stretches(part: Part, starts: range) -> Iterator[Part]:
    """The notes that start in each window, with the settings that they hear. Times count from the window's start."""
    seconds = np.array([setting.second for setting in part.settings])
    standing: dict[bytes, Setting] = {}
    for start in starts:
        notes = part.notes[slice(*np.searchsorted(part.notes[:, 0], [start, start + _WINDOW]))]
        first, following, last = np.searchsorted(seconds, [start, start + _WINDOW, notes[:, 1].max(initial=0) + _TAIL])
        heard = [*standing.values(), *part.settings[first:last]]
        moved = [setting._replace(second=max(setting.second - start, 0)) for setting in heard]
        yield Part(part.drums, notes - [start, start, 0, 0], moved)
        for setting in part.settings[first:following]:
            standing.pop(setting.name, None)  # so that they stay in order
            standing[setting.name] = setting


def _passes(parts: Sequence[Part]) -> list[dict[int, Part]]:
    """Parts by channel, in as few passes as have the channels and the voices for them."""
    passes: list[dict[int, Part]] = []
    for part in parts:
        channels = [DRUM_CHANNEL] if part.drums else _MELODIC
        for players in passes:
            free = [channel for channel in channels if channel not in players]
            if free and _keys_down(np.concatenate([p.notes for p in (part, *players.values())])) <= _KEYS_IN_PASS:
                players[free[0]] = part
                break
        else:
            passes.append({channels[0]: part})
    return passes


def _keys_down(notes: Doubles) -> int:
    """The most at once."""
    starts, ends = np.sort(notes[:, :2], 0).T
    return int((np.arange(1, len(notes) + 1) - np.searchsorted(ends, starts, "right")).max())


def _synthesise(players: dict[int, Part], font: SoundFont) -> Floats:
    try:
        from midirenderer import render_wave_from
    except ImportError:
        raise DescantError("the synthesiser is not installed; run: pip install midirenderer") from None
    midi, keys = _as_midi(players), {key for part in players.values() for key in _keys(part)}
    # It clips at 16 bits, so a pass that reaches them is played again on quieter samples.
    for quieter in (1, 4, 16, 64):
        sounds = font.cut(keys, 1 / quieter)
        try:
            wave = render_wave_from(sounds, midi)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # also Rust's panic, which has no class to import
            raise DescantError(f"{font.path}: the synthesiser cannot play this SoundFont: {error}") from None
        frames = np.frombuffer(wave, "<i2", offset=_WAV_HEADER).reshape(-1, 2)
        if frames.min() > -32768 and frames.max() < 32767:
            break
    audio: Floats = frames * np.float32(quieter * _GAIN / 32768)
    audio[-RATE:] *= np.linspace(1, 0, RATE, dtype=np.float32)[:, None]  # a bell may outlast the tail
    return audio


def _keys(part: Part) -> Iterator[Key]:
    changes = [(second, messages[0][1]) for second, name, messages in part.settings if name[0] == PROGRAM]
    seconds, programs = np.array(changes).T
    playing = programs[np.searchsorted(_ticks(seconds), _ticks(part.notes[:, 0]), "right") - 1]
    return (Key(part.drums, int(program), int(pitch)) for program, pitch in zip(playing, part.notes[:, 2], strict=True))


def _ticks(seconds: Doubles) -> Doubles:
    return np.rint(seconds * _TICKS)


def _as_midi(players: dict[int, Part]) -> bytes:
    """At 60 beats a minute, so that beats are seconds."""
    tracks = []
    for channel, part in players.items():
        notes = [
            Note(start, end - start, int(pitch), int(velocity)) for start, end, pitch, velocity in part.notes.tolist()
        ]
        messages = ((second, message) for second, _, messages in part.settings for message in messages)
        events = [
            Event(second, order, bytes([message[0] | channel]) + message[1:])
            for order, (second, message) in enumerate(messages)
        ]
        tracks.append(Track(notes, channel=channel, role="melody", events=events))
    end = duration(players.values()) + _TAIL
    return Clip(tracks, [[tempo_event(0, 60), Event(end, LAST, END_OF_TRACK)]], _TICKS).to_bytes()

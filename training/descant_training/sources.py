"""The public sources of the shipped corpus, and what each needs beyond core's reader."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import descant
from descant import Clip, DescantError, Track
from descant.arrays import Doubles
from descant.music.events import meter_event, tempo_event
from descant.music.roles import mean_voices
from descant_exporters.shard import Song
from descant_training.reading import song_of

_LYRIC = b"\xff\x05"
_FEWEST_SYLLABLES, _WITH_A_SYLLABLE = 60, 0.13  # beats
_ON_THE_GRID = 0.35
_ROLAND_PADS = {22: 42, 26: 46, 58: 43}  # those that are not where General MIDI has them


def lakh_song(file: Path) -> Song:
    """A line that keeps time with the lyrics is the melody, whatever it is named."""
    clip = descant.load(file)
    onsets = np.concatenate([track.table[:, 0] for track in clip.tracks])
    if max(np.cos(2 * np.pi * division * onsets).mean() for division in (2, 3, 4)) < _ON_THE_GRID:
        raise DescantError("it was played without a click, so its bars mean nothing")
    syllables = np.unique([event.beat for chunk in clip.chunks for event in chunk if event.data.startswith(_LYRIC)])
    tracks = [
        replace(track, name="Melody", role="melody")
        if _sings(track, syllables)
        else replace(track, program=track.program or 0)
        for track in clip.tracks
    ]
    return _on_its_own_grid(replace(clip, tracks=tracks), "lakh")


def pop909_song(file: Path) -> Song:
    """These files follow a recording and not their own grid. The real beats are listed beside each, in seconds."""
    clip = descant.load(file)
    try:
        seconds, _, is_downbeat = np.loadtxt(file.with_name("beat_midi.txt"), ndmin=2).T
        downbeats = np.flatnonzero(is_downbeat)
        lead_in = int(-downbeats[0] % 4)
        seconds = np.r_[seconds, seconds[-1] + (seconds[-1] - seconds[-2]) * np.arange(1, 9)]
    except (OSError, ValueError, IndexError) as error:
        raise DescantError("its beat_midi.txt is missing or damaged") from error
    changes = np.array([0, *clip.tempos, 1e6])
    clock = np.r_[0, np.cumsum(np.diff(changes) * 60 / clip.bpm_at(changes[:-1]))]

    def retimed(beats: np.typing.ArrayLike) -> Doubles:
        played_at = np.interp(np.asarray(beats, float), changes, clock)
        return np.asarray(np.interp(played_at, seconds, np.arange(len(seconds)) + lead_in))

    tracks = []
    for track in clip.tracks:
        onsets, ends = retimed(track.table[:, 0]), retimed(track.table[:, 0] + track.table[:, 1])
        spans = zip(track.notes, onsets.tolist(), (ends - onsets).tolist(), strict=True)
        notes = [note._replace(onset=onset, duration=duration) for note, onset, duration in spans]
        pedal = [event._replace(beat=float(retimed(event.beat))) for event in clip.controls(track)]
        role = "melody" if track.name == "MELODY" else "chords"
        tracks.append(Track(notes, "Melody" * (role == "melody"), 0, track.channel, role, pedal))

    lines, tempos = (downbeats + lead_in).tolist(), 60 / np.diff(seconds).clip(0.2, 2)
    events = [meter_event(line, (beats, 4)) for line, beats in zip(lines, [*np.diff(lines).tolist(), 4], strict=True)]
    events += [tempo_event(beat + lead_in if beat else 0, bpm) for beat, bpm in enumerate(tempos.tolist())]
    return _on_its_own_grid(Clip(tracks, [events]), "pop909")


def groove_song(file: Path) -> Song:
    clip = descant.load(file)
    notes = [
        note._replace(pitch=_ROLAND_PADS.get(note.pitch, note.pitch)) for track in clip.tracks for note in track.notes
    ]
    return _on_its_own_grid(replace(clip, tracks=[Track(notes, role="drums")]), "groove")


def _on_its_own_grid(clip: Clip, source: str) -> Song:
    """A stated length tells core to trust the bars, and not to look for a pulse of its own."""
    last = max(track.notes[-1].onset for track in clip.tracks if track.notes)
    return song_of(replace(clip, length=last + 0.25), source=source)


def _sings(track: Track, syllables: Doubles) -> bool:
    onsets = track.table[:, 0]
    if min(len(syllables), len(onsets)) < _FEWEST_SYLLABLES or track.role in ("drums", "bass"):
        return False
    return (
        mean_voices(track.table) < 1.2 and _share_near(syllables, onsets) > 0.8 and _share_near(onsets, syllables) > 0.7
    )


def _share_near(times: Doubles, others: Doubles) -> float:
    before, after = np.searchsorted(others, [times - _WITH_A_SYLLABLE, times + _WITH_A_SYLLABLE])
    return float(np.mean(after > before))

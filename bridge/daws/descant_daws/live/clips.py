"""The protocol's daw.get and daw.put, over a Live Set. Times are in quarter notes."""

from __future__ import annotations

import math
import re
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

import Live

if TYPE_CHECKING:
    from Live.Clip import Clip, MidiNoteSpecification
    from Live.ClipSlot import ClipSlot
    from Live.Song import Song
    from Live.Track import Track

_NEAR = 1e-4
_SHORTEST = 0.01  # Live refuses a note of no length
_MOST_BARS_AHEAD = 256


class Selection(NamedTuple):
    clip: Clip
    track: Track
    scene: int | None  # None in the Arrangement
    origin: float  # the protocol's beat 0: in the Arrangement, the bar line at or before the clip's start
    beats: float

    @property
    def token(self) -> str:
        return f"{self.track.name}@{self.scene}@{self.origin}"


def get(song: Song, call: dict[str, Any]) -> dict[str, Any]:
    selected = _selection(song)
    bars = math.ceil(selected.beats / _bar(song) - _NEAR) + min(call.get("ahead") or 0, _MOST_BARS_AHEAD)
    tracks = [_heard(selected.track, [selected.clip], selected.origin, selected.beats)]
    for track in _midi_tracks(song):
        if track != selected.track and not _is_muted(track):
            clips = _arranged(track) if selected.scene is None else [_slots(track)[selected.scene].clip]
            playing = [clip for clip in clips if clip is not None and not clip.muted]
            context = _heard(track, playing, selected.origin, bars * _bar(song))
            if context["notes"]:
                tracks.append(context)
    meter = [song.signature_numerator, song.signature_denominator]
    clip = {"tracks": tracks, "beats": selected.beats, "bpm": song.tempo, "meter": meter}
    return {"clip": clip, "selection": selected.token}


def put(song: Song, call: dict[str, Any]) -> dict[str, Any]:
    selected = _selection(song)
    if call.get("selection", selected.token) != selected.token:
        raise ValueError("the selection changed meanwhile; try again")
    start = selected.origin + (call.get("at") or 0)
    named = {track.name: track for track in [*_midi_tracks(song), selected.track]}
    pieces = []
    for index, part in enumerate(call["clip"].get("tracks") or ()):
        home = None if part.get("added") else named.get(part.get("name"), None if index else selected.track)
        if part.get("notes"):
            pieces.append((part, home, tuple(_specification(*note) for note in part["notes"])))
    if not pieces:
        raise ValueError("there are no notes to add")

    places = []
    song.begin_undo_step()
    try:
        for part, home, notes in pieces:
            beats = call["clip"].get("beats") or math.ceil(max(note[0] + note[1] for note in part["notes"]))
            track = _find_room(song, selected, home, str(part.get("name") or "Part"), start, start + beats)
            # In the Session a new part goes beside the clip, and more of the same part below it.
            slot = _empty_slot(song, track, selected.scene or 0)
            slot.create_clip(beats)
            slot.clip.add_new_notes(notes)
            slot.clip.name, slot.clip.muted = str(call.get("name") or "Descant"), bool(part.get("muted"))
            if selected.scene is None:  # before 12.1.10 this is the only way into the Arrangement
                track.duplicate_clip_to_arrangement(slot.clip, start)
                slot.delete_clip()
            places.append(track.name)
    finally:
        song.end_undo_step()
    song.view.selected_track = selected.track  # a new track takes the selection away
    song.view.detail_clip = selected.clip
    return {"tracks": places}


def _midi_tracks(song: Song) -> list[Track]:
    return [track for track in song.tracks if track.has_midi_input]


def _arranged(track: Track) -> list[Clip]:
    return list(track.arrangement_clips)


def _slots(track: Track) -> list[ClipSlot]:
    return list(track.clip_slots)


def _bar(song: Song) -> float:
    return 4 * song.signature_numerator / song.signature_denominator


def _is_muted(track: Track) -> bool:
    return track.mute or (track.is_grouped and _is_muted(track.group_track))


def _selection(song: Song) -> Selection:
    clip = song.view.detail_clip
    if clip is not None and clip.is_midi_clip:
        for track in _midi_tracks(song):
            if clip in _arranged(track):
                origin = (clip.start_time + _NEAR) // _bar(song) * _bar(song)
                return Selection(clip, track, None, origin, clip.end_time - origin)
            for scene, slot in enumerate(_slots(track)):
                if slot.clip == clip:
                    return Selection(clip, track, scene, 0, clip.loop_end - clip.loop_start)
    raise ValueError("select one MIDI clip first")


def _heard(track: Track, clips: list[Clip], origin: float, beats: float) -> dict[str, Any]:
    """What some clips play in these beats, with their loops unrolled, as a track of the protocol."""
    notes = []
    for clip in clips:
        if clip.is_arrangement_clip:
            at, stop, position = clip.start_time - origin, min(clip.end_time - origin, beats), clip.start_marker
        else:
            at, stop, position = 0, beats, clip.loop_start
        while at < stop - _NEAR:
            span = min(clip.loop_end - position, stop - at)
            for note in clip.get_notes_extended(0, 128, position, span) if at + span > 0 else ():
                onset = at + note.start_time - position
                if not note.mute and onset > -_NEAR:
                    duration = min(note.duration, at + span - onset)
                    notes.append([max(onset, 0), duration, note.pitch, max(round(note.velocity), 1)])
            at, position = at + span if clip.looping else stop, clip.loop_start
    # By Live's reference the devices include the mixer, which lacks this property.
    drums = any(getattr(device, "can_have_drum_pads", False) for device in track.devices)
    return {"name": track.name, "notes": sorted(notes), "drums": drums}


def _specification(onset: float, duration: float, pitch: int, velocity: int) -> MidiNoteSpecification:
    if not (onset >= 0 and 0 <= pitch <= 127 and 1 <= velocity <= 127):
        raise ValueError("a note needs an onset from 0, a pitch from 0 to 127 and a velocity from 1 to 127")
    return Live.Clip.MidiNoteSpecification(
        pitch=int(pitch), start_time=onset, duration=max(duration, _SHORTEST), velocity=velocity, mute=False
    )


def _find_room(song: Song, selected: Selection, home: Track | None, name: str, start: float, stop: float) -> Track:
    """The part's own track if the clip fits there, or else the first of Descant's for that part where it does."""

    def is_clear(track: Track) -> bool:
        return all(min(clip.end_time, stop) - max(clip.start_time, start) < _NEAR for clip in _arranged(track))

    if home is not None and (selected.scene is not None or is_clear(home)):
        return home
    name = re.sub(r" \(Descant[ \d]*\)$", "", name if home is None else home.name)
    named = {track.name: track for track in _midi_tracks(song)}
    for number in count(1):
        wanted = f"{name} (Descant {number})" if number > 1 else f"{name} (Descant)"
        track = named.get(wanted)
        if track is None:
            break
        fits = is_clear(track) if selected.scene is None else not _slots(track)[selected.scene].has_clip
        if fits and not _is_muted(track):
            return track
    track = _new_track(song, home)
    track.name = wanted
    return track


def _new_track(song: Song, like: Track | None) -> Track:
    """Only duplicating a track gives another the same instrument."""
    before = list(song.tracks)
    if like is None:
        song.create_midi_track(-1)
    else:
        song.duplicate_track(before.index(like))
    (new,) = [track for track in _midi_tracks(song) if track not in before]
    for clip in _arranged(new):
        new.delete_clip(clip)
    for slot in _slots(new):
        if slot.has_clip:
            slot.delete_clip()
    return new


def _empty_slot(song: Song, track: Track, scene: int) -> ClipSlot:
    if all(slot.has_clip for slot in _slots(track)[scene:]):
        song.create_scene(-1)
    return next(slot for slot in _slots(track)[scene:] if not slot.has_clip)

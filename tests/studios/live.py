"""A stand-in for Ableton Live: as much of its object model as the script uses, with its documented refusals."""

import copy
import importlib.util
import sys
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from studios import clip, ticking


def note(*, pitch, start_time, duration, velocity, mute=False):
    assert isinstance(pitch, int)
    assert duration > 0
    return SimpleNamespace(pitch=pitch, start_time=start_time, duration=duration, velocity=float(velocity), mute=mute)


class Clip:
    is_midi_clip, is_arrangement_clip, looping, muted, name = True, False, True, False, ""

    def __init__(self, length):
        self.notes, self.start_marker, self.loop_start, self.loop_end = [], 0, 0, length

    def get_notes_extended(self, pitch, pitches, start, span):
        assert (pitch, pitches) == (0, 128)
        return [note for note in self.notes if start <= note.start_time < start + span]

    def add_new_notes(self, notes):
        self.notes += notes


class Slot:
    clip = None
    has_clip = property(lambda self: self.clip is not None)

    def __init__(self, song):
        self._song = song

    def create_clip(self, length):
        assert not self.clip
        assert self._song.in_step
        self.clip = Clip(length)

    def delete_clip(self):
        assert self.clip
        self.clip = None


class Track:
    has_midi_input, is_grouped = True, False

    def __init__(self, song, name, mute=False):
        self.name, self.mute, self.devices, self.arrangement_clips = name, mute, [SimpleNamespace(name="mixer")], []
        self.clip_slots = [Slot(song) for _ in range(song.scenes)]

    def duplicate_clip_to_arrangement(self, source, start):
        placed = copy.deepcopy(source)
        placed.is_arrangement_clip, placed.start_time, placed.end_time = True, start, start + source.loop_end
        for other in self.arrangement_clips:
            assert other.end_time <= start or other.start_time >= placed.end_time, "Live would cut the other clip"
        self.arrangement_clips.append(placed)

    def delete_clip(self, clip):
        self.arrangement_clips.remove(clip)


class Song:
    def __init__(self, project):
        """With `session` set, a track's clips go in its slots, and otherwise in the Arrangement."""
        self.tempo, (self.signature_numerator, self.signature_denominator) = project["bpm"], project["meter"]
        self.scenes, self.tracks, self.steps, self.in_step = 2, [], [], False
        for wanted in project["tracks"]:
            self.tracks.append(track := Track(self, wanted["name"], wanted["muted"]))
            track.devices.append(SimpleNamespace(can_have_drum_pads=any(c["channel"] == 10 for c in wanted["clips"])))
            for slot, fields in zip(track.clip_slots, wanted["clips"], strict=False):
                trimmed = fields.get("trimmed", 0)
                made = Clip(fields.get("loop") or trimmed + fields["stop"] - fields["start"])
                made.looping, made.muted, made.start_marker = "loop" in fields, fields["muted"], trimmed
                made.loop_start = 0 if made.looping else trimmed
                for onset, duration, pitch, velocity in fields["notes"]:
                    made.notes.append(
                        note(pitch=pitch, start_time=trimmed + onset, duration=duration, velocity=velocity)
                    )
                if project.get("session"):
                    slot.clip = made
                else:
                    made.is_arrangement_clip, made.start_time, made.end_time = True, fields["start"], fields["stop"]
                    track.arrangement_clips.append(made)
        self.view = SimpleNamespace(detail_clip=_clips(self.tracks[0])[0])

    def begin_undo_step(self):
        self.in_step = True

    def end_undo_step(self):
        self.in_step = False
        self.steps.append("Custom Action")

    def create_midi_track(self, index):
        assert index == -1
        assert self.in_step
        self.tracks.append(Track(self, f"{len(self.tracks) + 1}-MIDI"))
        self.view.detail_clip = None

    def duplicate_track(self, index):
        assert self.in_step
        self.tracks.insert(index + 1, copy.deepcopy(self.tracks[index], {id(self): self}))
        self.view.detail_clip = None

    def create_scene(self, index):
        assert index == -1
        self.scenes += 1
        for track in self.tracks:
            track.clip_slots.append(Slot(self))


class ControlSurface:
    def __init__(self, song):
        self.song, self.show_message = lambda: song, print

    def update_display(self):
        pass

    def disconnect(self):
        pass


class Studio:
    def __init__(self, project):
        self.song = Song(project)

    def select(self, track=None, index=0):
        self.song.view.detail_clip = next((_clips(t)[index] for t in self.song.tracks if t.name == track), None)

    def snapshot(self):
        return {track.name: list(map(_seen, _clips(track))) for track in self.song.tracks}

    def undo_steps(self):
        return self.song.steps


def _clips(track):
    return track.arrangement_clips + [slot.clip for slot in track.clip_slots if slot.clip]


def _seen(made):
    span = (made.start_time, made.end_time) if made.is_arrangement_clip else (0, made.loop_end)
    notes = [[n.start_time - made.start_marker, n.duration, n.pitch, n.velocity] for n in made.notes]
    return clip(*span, notes, muted=made.muted, channel=None)


@contextmanager
def opened(folder, installed, project, linked):
    studio = Studio(project)
    spec = importlib.util.spec_from_file_location("Descant", installed / "Remote Scripts/Descant/__init__.py")
    inside_live = {
        "Descant": (script := importlib.util.module_from_spec(spec)),
        "Live": SimpleNamespace(Clip=SimpleNamespace(MidiNoteSpecification=note)),
        "_Framework": SimpleNamespace(),
        "_Framework.ControlSurface": SimpleNamespace(ControlSurface=ControlSurface),
    }
    with patch.dict(sys.modules, inside_live):
        spec.loader.exec_module(script)
        surface = script.create_instance(studio.song)
    try:
        with ticking(surface.update_display):
            yield studio
    finally:
        surface.disconnect()

"""A stand-in for REAPER: the functions of its published API that the script calls, around a real Lua 5.4."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from lupa.lua54 import LuaRuntime

from studios import clip, ticking

PPQ = 960


@dataclass(eq=False)
class Track:
    name: str
    muted: bool = False
    parent: object = None
    effects: list = field(default_factory=list)
    items: list = field(default_factory=list)


@dataclass(eq=False)
class Item:
    """Also its own take and source. Its events count ticks from `trimmed` beats before its start."""

    track: Track
    start: float
    stop: float
    muted: bool = False
    loop: float | None = None
    trimmed: float = 0
    rate: float = 1
    pitch: float = 0
    midi: bool = True
    notes: list = field(default_factory=list)
    controls: list = field(default_factory=list)


class Reaper:
    def __init__(self, project):
        self.bpm, self.meter = project["bpm"], project["meter"]
        self.tracks, self.selected, self.steps, self.in_block = [], [], [], False
        self.deferred, self.at_exit, self.answers, self.messages = [], [], [], []
        for wanted in project["tracks"]:
            self.tracks.append(track := Track(wanted["name"], wanted["muted"], effects=[wanted["name"] + " synth"]))
            for fields in wanted["clips"]:
                item = Item(track, **{name: fields[name] for name in fields.keys() - {"notes", "channel"}})
                for onset, duration, pitch, velocity, *channel in fields["notes"]:
                    ticks = [(item.trimmed + beat) * PPQ for beat in (onset, onset + duration)]
                    item.notes.append([False, *ticks, (*channel, fields["channel"])[0] - 1, pitch, velocity])
                track.items.append(item)
        self.selected = self.tracks[0].items[:1]

    def functions(self):
        seconds, bar = 60 / self.bpm, 4 * self.meter[0] / self.meter[1]
        reading = {
            "TimeMap2_timeToQN": lambda _, time: time / seconds,
            "TimeMap2_QNToTime": lambda _, beat: beat * seconds,
            "TimeMap_QNToMeasures": lambda _, beat: (int(beat // bar) + 1, beat // bar * bar, beat // bar * bar + bar),
            "TimeMap_GetTimeSigAtTime": lambda _, time: (*self.meter, float(self.bpm)),
            "CountTracks": lambda _: len(self.tracks),
            "GetTrack": lambda _, index: self.tracks[index],
            "GetTrackName": lambda track: (True, track.name),
            "GetTrackGUID": lambda track: str(id(track)),
            "GetParentTrack": lambda track: track.parent,
            "GetMediaTrackInfo_Value": lambda track, name: {"B_MUTE": float(track.muted), "I_FREEMODE": 0.0}[name],
            "TrackFX_GetCount": lambda track: len(track.effects),
            "CountTrackMediaItems": lambda track: len(track.items),
            "GetTrackMediaItem": lambda track, index: track.items[index],
            "CountSelectedMediaItems": lambda _: len(self.selected),
            "GetSelectedMediaItem": lambda _, index: self.selected[index],
            "MIDIEditor_GetActive": lambda: None,
            "GetMediaItem_Track": lambda item: item.track,
            "GetMediaItemInfo_Value": lambda item, name: {
                "D_POSITION": item.start * seconds,
                "D_LENGTH": (item.stop - item.start) * seconds,
                "B_MUTE": float(item.muted),
                "C_LANEPLAYS": 0.0,
                "B_LOOPSRC": float(bool(item.loop)),
            }[name],
            "GetActiveTake": lambda item: item,
            "GetMediaItemTake_Item": lambda take: take,
            "GetMediaItemTake_Source": lambda take: take,
            "GetMediaItemTakeInfo_Value": lambda take, name: {"D_PLAYRATE": take.rate, "D_PITCH": take.pitch}[name],
            "GetMediaSourceLength": lambda source: (source.loop or source.stop - source.start, True),
            "TakeIsMIDI": lambda take: take.midi,
            "MIDI_CountEvts": lambda take: (1, len(take.notes), len(take.controls), 0),
            "MIDI_GetNote": lambda take, index: (True, False, *take.notes[index]),
            "MIDI_GetCC": lambda take, index: (True, False, *take.controls[index]),
            "MIDI_GetProjQNFromPPQPos": lambda take, tick: take.start + (tick / PPQ - take.trimmed) / take.rate,
            "MIDI_GetPPQPosFromProjQN": lambda take, beat: ((beat - take.start) * take.rate + take.trimmed) * PPQ,
            "Undo_BeginBlock2": lambda _: setattr(self, "in_block", True),
            "Undo_EndBlock2": lambda _, name, flags: (setattr(self, "in_block", False), self.steps.append(name)),
            "TrackList_AdjustWindows": lambda minor: None,
            "UpdateArrange": lambda: None,
            "GetUserInputs": self._inputs,
            "MB": lambda text, title, kind: self.messages.append(text),
            "defer": self.deferred.append,
            "atexit": self.at_exit.append,
        }
        editing = {
            "InsertTrackAtIndex": lambda index, defaults: self.tracks.insert(index, Track("")),
            "GetSetMediaTrackInfo_String": lambda track, key, text, _: setattr(track, {"P_NAME": "name"}[key], text),
            "TrackFX_CopyToTrack": lambda track, index, to, at, move: to.effects.insert(at, track.effects[index]),
            "CreateNewMIDIItemInProj": self._new_item,
            "MIDI_InsertNote": lambda take, _, *note: take.notes.append(list(note[:6])),
            "MIDI_InsertCC": lambda take, _, *control: take.controls.append(list(control)),
            "MIDI_Sort": lambda take: take.notes.sort(),
            "GetSetMediaItemTakeInfo_String": lambda take, key, text, _: setattr(take, {"P_NAME": "name"}[key], text),
            "SetMediaItemInfo_Value": lambda item, key, value: setattr(item, {"B_MUTE": "muted"}[key], bool(value)),
            "SetMediaItemSelected": lambda item, selected: selected or self.selected.remove(item),
        }
        return reading | {name: partial(self._undoably, edit) for name, edit in editing.items()}

    def _undoably(self, edit, *arguments):
        assert self.in_block
        return edit(*arguments)

    def _new_item(self, track, start, stop, in_beats):
        assert in_beats
        track.items.append(item := Item(track, start, stop))
        self.selected.append(item)
        return item

    def _inputs(self, title, count, captions, shown):
        *labels, _, separator = captions.split(",")
        assert separator == "separator=\n"
        assert count == len(labels) <= 16
        if not self.answers:
            return False, ""
        values = dict(zip(labels, shown.split("\n"), strict=True))
        for name, text in self.answers.pop(0).items():
            (label,) = [label for label in labels if name in label.lower()]
            values[label] = text
        return True, "\n".join(values.values())


class Studio:
    def __init__(self, scripts, project):
        self.reaper, self._scripts = Reaper(project), scripts

    def run(self, name):
        lua = LuaRuntime(unpack_returned_tuples=True)
        lua.globals().reaper = lua.table_from(self.reaper.functions())
        lua.globals().dofile(str(self._scripts / f"Descant {name}.lua"))

    def tick(self):
        for _ in range(len(self.reaper.deferred)):
            self.reaper.deferred.pop(0)()

    def select(self, track=None, index=0):
        self.reaper.selected = [found.items[index] for found in self.reaper.tracks if found.name == track]

    def act(self, task, *answers):
        self.reaper.answers, self.reaper.messages = list(answers), []
        self.run(task)
        return self.reaper.messages

    def snapshot(self):
        return {track.name: list(map(_seen, track.items)) for track in self.reaper.tracks}

    def undo_steps(self):
        return self.reaper.steps


def _seen(item):
    notes = [[on / PPQ - item.trimmed, (off - on) / PPQ, *rest] for _, on, off, _, *rest in item.notes]
    return clip(item.start, item.stop, notes, muted=item.muted, channel=item.notes[0][3] + 1 if notes else 1)


@contextmanager
def opened(folder, installed, project, linked):
    studio = Studio(installed / "Scripts/Descant", project)
    if linked:
        studio.run("link")
    try:
        with ticking(studio.tick):
            yield studio
    finally:
        for ending in studio.reaper.at_exit:
            ending()

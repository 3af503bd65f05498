"""The end of a MIDI file, as notes for a performance to go on from."""

from collections.abc import Iterator
from itertools import cycle

from descant.live.predictor import Prediction
from descant.music.clip import Clip, nearest_bpm
from descant.music.events import bar_length
from descant.music.grid import Grid
from descant.music.timing import Hints
from descant_bridge.osc.events import ANONYMOUS, FIRST_ANONYMOUS_KIT, FIRST_KIT, INSTRUMENTS, instrument_of

_MOST_NOTES = 512
_LONGEST_NOTE = 16.0  # beats; the model knows none longer


def prompt_from(clip: Clip, merge: bool) -> tuple[list[Prediction], dict[str, object]]:
    """Also the options that put the performance's grid in the tempo and meter of the file's last bar."""
    grid = Grid(clip, Hints())
    last_line, meter = grid.lines[max(grid.bars - 1, 0)], grid.meter(max(grid.bars - 1, 0))
    notes = []
    for track, inst in zip(clip.tracks, _insts(clip, merge), strict=True):
        for note in track.notes[-_MOST_NOTES:]:
            onset, end = grid.quarters([note.onset, note.end]).tolist()
            duration = min(end - onset, _LONGEST_NOTE)
            notes.append(Prediction(instrument_of(inst), note.pitch, onset, note.velocity, duration))
    notes = sorted(notes, key=lambda note: note.time)[-_MOST_NOTES:]
    first_line = notes[0].time - (notes[0].time - float(last_line)) % bar_length(meter)
    options = {"bpm": nearest_bpm(float(grid.bpm(last_line))), "meter": meter}
    return [note._replace(time=max(note.time - first_line, 0)) for note in notes], options


def _insts(clip: Clip, merge: bool) -> Iterator[int]:
    """As in Notochord, a track is anonymous if it has no program, or one that is taken and not to be merged."""
    pitched, kits = range(ANONYMOUS.start, FIRST_ANONYMOUS_KIT), range(FIRST_ANONYMOUS_KIT, INSTRUMENTS.stop)
    anonymous, taken = {False: cycle(pitched), True: cycle(kits)}, set[int | None]()
    for track in clip.tracks:
        inst = None if track.program is None else track.program + (FIRST_KIT if track.drums else 1)
        yield next(anonymous[track.drums]) if inst is None or (inst in taken and not merge) else inst
        taken.add(inst)

/** Edits to notes. */
import { batch } from "@preact/signals";
import { byOnset, clamp, newTrack, type Note, type Track } from "../song/song";
import { activeTrack, audible, cursor, selectedNotes, selection } from "../state/focus";
import { snap } from "../state/settings";
import { bars, editTracks, shown } from "../state/work";

export const SHORTEST = 1 / 32;
export const USUAL_VELOCITY = 90;

type Phrase = readonly { trackId: string; notes: readonly Note[] }[];
let clipboard: Phrase = [];

/** One step of the grid, also when snapping is off. */
export function gridStep(): number {
  return snap.value || SHORTEST;
}

export function addNote(note: Note, gesture?: unknown): void {
  const track = activeTrack.value;
  if (track) add([{ trackId: track.id, notes: [note] }], gesture);
  else {
    const first = newTrack({ name: "Piano", notes: [note] });
    editTracks(() => [first], gesture);
  }
}

/** Puts `after[i]` in the place of `before[i]`. Notes past the end of `after` are deleted. */
export function replaceNotes(before: readonly Note[], after: readonly Note[], gesture?: unknown): void {
  if (before.every((note, index) => note === after[index])) return;
  const changes = new Map(before.map((note, index) => [note, after.slice(index, index + 1)]));
  const changed = (notes: readonly Note[]) => notes.flatMap((note) => changes.get(note) ?? [note]);
  const edit = (track: Track) =>
    track.notes.some((note) => changes.has(note)) ? { ...track, notes: byOnset(changed(track.notes)) } : track;
  batch(() => {
    editTracks((tracks) => tracks.map(edit), gesture);
    selection.value = new Set(changed([...selection.value]));
  });
}

/** The notes moved together, as far as the roll's edges let all of them go. */
export function moved(notes: readonly Note[], beats: number, semitones: number): Note[] {
  for (const [onset, , pitch] of notes) {
    beats = Math.max(beats, -onset);
    semitones = clamp(semitones, -pitch, 127 - pitch);
  }
  return notes.map(([onset, duration, pitch, velocity]) => [onset + beats, duration, pitch + semitones, velocity]);
}

export function resized(notes: readonly Note[], beats: number): Note[] {
  return notes.map(([onset, duration, ...rest]) => [
    onset,
    Math.max(duration + beats, Math.min(duration, gridStep())),
    ...rest,
  ]);
}

export function louder(notes: readonly Note[], steps: number): Note[] {
  return notes.map(([onset, duration, pitch, velocity]) => [onset, duration, pitch, clamp(velocity + steps, 1, 127)]);
}

export function changeSelected(change: (notes: readonly Note[]) => readonly Note[]): void {
  replaceNotes(selectedNotes.value, change(selectedNotes.value));
}

export function deleteSelected(): void {
  changeSelected(() => []);
}

export function selectAll(): void {
  selection.value = new Set([...audible.value].flatMap((track) => track.notes));
}

export function copySelected(): void {
  if (selectedNotes.value.length) clipboard = selectedPhrase();
}

/** Notes from one track go to the active track; those from several go back to their own. */
export function paste(): void {
  const target = clipboard.length === 1 ? activeTrack.value?.id : undefined;
  const phrase = clipboard.map(({ trackId, notes }) => ({ trackId: target ?? trackId, notes }));
  addLater(phrase, cursor.value.beat - Math.min(...phrase.map(({ notes }) => notes[0]![0])));
}

/** Repeats the selection in the bars after it. */
export function duplicateSelected(): void {
  const phrase = selectedPhrase();
  if (!phrase.length) return;
  const first = Math.min(...phrase.map(({ notes }) => bars.value.at(notes[0]![0])));
  const last = Math.max(...phrase.map(({ notes }) => bars.value.at(notes.at(-1)![0])));
  addLater(phrase, bars.value.line(last + 1) - bars.value.line(first));
}

function selectedPhrase(): Phrase {
  return shown.value.tracks
    .map(({ id, notes }) => ({ trackId: id, notes: notes.filter((note) => selection.value.has(note)) }))
    .filter(({ notes }) => notes.length);
}

function addLater(phrase: Phrase, beats: number): void {
  if (!phrase.length) return;
  const later = phrase.map(({ trackId, notes }) => ({ trackId, notes: moved(notes, beats, 0) }));
  add(later);
  selection.value = new Set(later.flatMap(({ notes }) => notes));
}

function add(phrase: Phrase, gesture?: unknown): void {
  const edit = (track: Track) => {
    const added = phrase.find(({ trackId }) => trackId === track.id);
    return added ? { ...track, notes: byOnset([...track.notes, ...added.notes]) } : track;
  };
  editTracks((tracks) => tracks.map(edit), gesture);
}

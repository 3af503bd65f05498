/** Editing without a pointer. Arrows move the selected notes, or the cursor if there are none. */
import { addNote, changeSelected, gridStep, louder, moved, resized, USUAL_VELOCITY } from "../actions/notes";
import { counted, pitchName } from "../song/names";
import { clamp, type Note } from "../song/song";
import { preview } from "../sound/output";
import { activeTrack, cursor, moveCursor, selectedBars, selectedNotes, selection } from "../state/focus";
import { announcement } from "../state/notices";
import { bars } from "../state/work";
import { scrollTo } from "./view";

const ARROWS: Record<string, [across: number, up: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const VELOCITY_STEP = 8;

export function onRollKey(event: KeyboardEvent): void {
  const { key } = event;
  if (event.ctrlKey || event.metaKey) return;
  if (ARROWS[key]) (selectedNotes.value.length ? nudge : walk)(...ARROWS[key], event);
  else if (key === "Enter" && !event.shiftKey) enter();
  else if (key === "," || key === ".") selectNeighbour(key === "." ? 1 : -1);
  else return;
  event.preventDefault();
  event.stopPropagation();
  report();
}

function nudge(across: number, up: number, { shiftKey, altKey }: KeyboardEvent): void {
  if (altKey && up) changeSelected((notes) => louder(notes, up * VELOCITY_STEP));
  else if (shiftKey && across) changeSelected((notes) => resized(notes, across * gridStep()));
  else changeSelected((notes) => moved(notes, across * gridStep(), up * (shiftKey ? 12 : 1)));
}

function walk(across: number, up: number, { shiftKey }: KeyboardEvent): void {
  const { beat, pitch } = cursor.value;
  const bar = bars.value.at(beat);
  if (shiftKey && across) {
    const [first, last] = selectedBars.value ?? [bar, bar - across];
    const reached = Math.max((first < bar ? first : last) + across, 0);
    selectedBars.value = [Math.min(bar, reached), Math.max(bar, reached)];
  } else {
    moveCursor({
      beat: bars.value.snap(beat + across * gridStep(), gridStep()),
      pitch: clamp(pitch + up * (shiftKey ? 12 : 1), 0, 127),
    });
  }
}

/** Selects the note under the cursor or draws one there. With a selection, lets go and steps past it. */
function enter(): void {
  const { beat, pitch } = cursor.value;
  const last = selectedNotes.value.at(-1);
  if (last) {
    selection.value = new Set();
    return moveCursor({ beat: last[0] + last[1], pitch: last[2] });
  }
  const under = activeTrack.value?.notes.find(
    (note) => note[2] === pitch && note[0] <= beat && beat < note[0] + note[1],
  );
  const note: Note = under ?? [beat, gridStep(), pitch, USUAL_VELOCITY];
  if (!under) addNote(note);
  selection.value = new Set([note]);
}

function selectNeighbour(direction: 1 | -1): void {
  const notes = activeTrack.value?.notes ?? [];
  const current = notes.findIndex((note) => selection.value.has(note));
  const following = notes.filter(([onset]) => onset < cursor.value.beat).length;
  const note =
    notes[clamp(current < 0 ? following + Math.min(direction, 0) : current + direction, 0, notes.length - 1)];
  if (note) selection.value = new Set([note]);
}

/** Shows, sounds and says where the keyboard now is. */
function report(): void {
  const notes = selectedNotes.value;
  const [beat, duration, pitch, velocity] = notes[0] ?? [cursor.value.beat, 0, cursor.value.pitch, 0];
  const [bar, pulse] = bars.value.position(beat);
  const words = [`${pitchName(pitch, activeTrack.value?.drums)}, bar ${bar}, beat ${+pulse.toFixed(2)}`];
  if (notes.length > 1) words.unshift(`${counted(notes.length, "note")}, from`);
  else if (notes.length) words.push(`length ${+duration.toFixed(2)}, velocity ${velocity}`);
  else if (selectedBars.value) words.push(`bars ${selectedBars.value.map((end) => end + 1).join(" to ")} selected`);
  announcement.value = words.join(", ");
  scrollTo(beat, pitch);
  if (notes.length === 1) preview(activeTrack.value, pitch, velocity);
}

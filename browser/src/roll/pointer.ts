/** What a mouse, a pen or fingers do in the roll. */
import { signal } from "@preact/signals";
import { addNote, gridStep, moved, replaceNotes, resized, USUAL_VELOCITY } from "../actions/notes";
import { between, clamp, type Note, type Track } from "../song/song";
import { preview } from "../sound/output";
import { seek } from "../sound/player";
import { activeId, activeTrack, audible, dragging, moveCursor, selectedBars, selection, toggled } from "../state/focus";
import { snap, tool } from "../state/settings";
import { bars, revoke } from "../state/work";
import { noteWidth } from "./paint-notes";
import { GUTTER, LANE, RULER, scrollBy, view, zoom } from "./view";

interface Point {
  x: number;
  y: number;
}
/** What goes on while a pointer is down. Its identity makes all its edits one step of undo. */
interface Gesture {
  move?(to: Point): void;
  end?(): void;
}

/** Pixels: the grip at a note's end, and how far a pointer may slip in a click. */
const GRIP = 7;
const SLIP = 4;

export const marquee = signal<[x: number, y: number, width: number, height: number] | null>(null);

const pointers = new Map<number, Point>();
let gesture: Gesture | undefined;
/** Where the gesture began, until the pointer has left that place. */
let resting: Point | undefined;
let lastLength = 1;
let lastDrawn: Note | undefined;

export function onPointerDown(event: PointerEvent): void {
  const point = pointOf(event);
  (event.target as Element).setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, point);
  dragging.value = true;
  if (pointers.size > 1) {
    // The first finger of a pinch was not meant to draw.
    revoke(gesture);
    gesture = undefined;
    marquee.value = null;
  } else [gesture, resting] = [begin(point, event), point];
}

export function onPointerMove(event: PointerEvent): void {
  const [point, before] = [pointOf(event), pointers.get(event.pointerId)];
  if (!before) return void ((event.target as HTMLElement).style.cursor = cursorAt(point));
  pointers.set(event.pointerId, point);
  const other = [...pointers.values()].find((finger) => finger !== point);
  if (other) return pinch(other, before, point);
  if (resting && Math.hypot(point.x - resting.x, point.y - resting.y) < SLIP) return;
  resting = undefined;
  gesture?.move?.(point);
}

export function onPointerUp(event: PointerEvent): void {
  pointers.delete(event.pointerId);
  gesture?.end?.();
  gesture = undefined;
  dragging.value = pointers.size > 0;
}

export function onDoubleClick(event: MouseEvent): void {
  const point = pointOf(event);
  const hit = noteAt(point);
  if (!inGrid(point) || tool.value === "erase") return;
  if (!hit) draw(point).end?.();
  else if (hit.note !== lastDrawn) replaceNotes([hit.note], []);
  lastDrawn = undefined;
}

export function onWheel(event: WheelEvent): void {
  event.preventDefault();
  const factor = 2 ** (-clamp(event.deltaY, -60, 60) / 200);
  if (event.ctrlKey || event.metaKey) zoom(factor, 1, event.offsetX);
  else if (event.altKey) zoom(1, factor, GUTTER, event.offsetY);
  else if (event.shiftKey) scrollBy(event.deltaX + event.deltaY, 0);
  else scrollBy(event.deltaX, event.deltaY);
}

function begin(point: Point, event: PointerEvent): Gesture {
  if (event.button === 1) return pan(point);
  if (point.y < RULER) return selectBars(point);
  if (point.x < GUTTER) {
    if (point.y < view.value.bottom) preview(activeTrack.value, view.value.pitchAt(point.y), USUAL_VELOCITY);
    return pan(point);
  }
  if (point.y > view.value.bottom) return shapeVelocities(point);
  if (event.button === 2 || tool.value === "erase") return erase(point);
  const hit = noteAt(point);
  if (hit) return grab(point, hit, event.shiftKey);
  return tool.value === "select" || event.shiftKey ? selectArea(point, event.shiftKey) : draw(point);
}

function draw(point: Point): Gesture {
  const at = view.value;
  const [onset, pitch] = [bars.value.snap(at.beatAt(point.x), snap.value, Math.floor), at.pitchAt(point.y)];
  let note: Note = [onset, activeTrack.value?.drums ? 0.25 : lastLength, pitch, USUAL_VELOCITY];
  const drawing: Gesture = {
    move({ x }) {
      const end = bars.value.snap(at.beatAt(x), snap.value, Math.ceil);
      lastLength = Math.max(end - onset, gridStep());
      replaceNotes([note], [(note = [onset, lastLength, pitch, USUAL_VELOCITY])], drawing);
    },
    end: () => (lastDrawn = note),
  };
  addNote(note, drawing);
  selection.value = new Set();
  preview(activeTrack.value, pitch, USUAL_VELOCITY);
  return drawing;
}

function grab(from: Point, { track, note, atEnd }: Hit, extending: boolean): Gesture {
  activeId.value = track.id;
  if (extending) selection.value = new Set(toggled([...selection.value], note));
  else if (!selection.value.has(note)) selection.value = new Set([note]);
  preview(track, note[2], note[3]);

  const originals = [...selection.value];
  let [current, last] = [originals, { beats: 0, semitones: 0 }];
  const grabbing: Gesture = {
    move({ x, y }) {
      const at = view.value;
      const far = (x - from.x) / at.beatWidth;
      // Whole steps, so that a note played off the grid keeps its feel.
      const beats = snap.value ? Math.round(far / snap.value) * snap.value : far;
      const semitones = atEnd ? 0 : at.pitchAt(y) - at.pitchAt(from.y);
      if (beats === last.beats && semitones === last.semitones) return;
      if (semitones !== last.semitones) preview(track, clamp(note[2] + semitones, 0, 127), note[3]);
      if (atEnd) lastLength = resized([note], beats)[0]![1];
      last = { beats, semitones };
      replaceNotes(
        current,
        (current = atEnd ? resized(originals, beats) : moved(originals, beats, semitones)),
        grabbing,
      );
    },
  };
  return grabbing;
}

function erase(point: Point): Gesture {
  const erasing = {
    move(to: Point) {
      const hit = noteAt(to);
      if (hit) replaceNotes([hit.note], [], erasing);
    },
  };
  erasing.move(point);
  return erasing;
}

function selectArea(from: Point, extending: boolean): Gesture {
  const kept = extending ? [...selection.value] : [];
  selection.value = new Set(kept);
  moveCursor({ pitch: view.value.pitchAt(from.y) });
  return {
    move(to) {
      const at = view.value;
      const [x, y] = [Math.min(from.x, to.x), Math.min(from.y, to.y)];
      const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
      const [start, low, high] = [at.beatAt(x), at.pitchAt(y + height), at.pitchAt(y)];
      const inside = [...audible.value]
        .flatMap((track) => between(track.notes, [0, at.beatAt(x + width)]))
        .filter(([onset, duration, pitch]) => onset + duration > start && pitch >= low && pitch <= high);
      marquee.value = [x, y, width, height];
      selection.value = new Set([...kept, ...inside]);
    },
    end: () => (marquee.value = null),
  };
}

/** A drag selects bars. A click lets go of them and moves the playhead. */
function selectBars(from: Point): Gesture {
  const barAt = (x: number) => bars.value.at(view.value.beatAt(x));
  let dragged = false;
  return {
    move({ x }) {
      dragged = true;
      selectedBars.value = [barAt(Math.min(from.x, x)), barAt(Math.max(from.x, x))];
    },
    end() {
      if (dragged) return;
      selectedBars.value = null;
      seek(bars.value.snap(view.value.beatAt(from.x), bars.value.pulse));
    },
  };
}

/** Sets the velocity of the active track's notes that the pointer passes; with a selection, of those in it. */
function shapeVelocities(point: Point): Gesture {
  let lastX = point.x;
  const shaping = {
    move({ x, y }: Point) {
      const at = view.value;
      const velocity = clamp(Math.round(((at.height - y) / (LANE - 4)) * 127), 1, 127);
      const span = [at.beatAt(Math.min(x, lastX) - GRIP), at.beatAt(Math.max(x, lastX) + SLIP)] as const;
      const passed = between(activeTrack.value?.notes ?? [], span);
      const selected = passed.filter((note) => selection.value.has(note));
      const notes = selected.length ? selected : passed;
      replaceNotes(
        notes,
        notes.map(([onset, duration, pitch]) => [onset, duration, pitch, velocity]),
        shaping,
      );
      lastX = x;
    },
  };
  shaping.move(point);
  return shaping;
}

function pan(from: Point): Gesture {
  return {
    move(to) {
      scrollBy(from.x - to.x, from.y - to.y);
      from = to;
    },
  };
}

function pinch(still: Point, before: Point, after: Point): void {
  // Fingers that are nearly level on an axis say nothing about zoom along it.
  const spread = (axis: "x" | "y") =>
    Math.max(Math.abs(after[axis] - still[axis]), 80) / Math.max(Math.abs(before[axis] - still[axis]), 80);
  scrollBy((before.x - after.x) / 2, (before.y - after.y) / 2);
  zoom(spread("x"), spread("y"), (still.x + after.x) / 2, (still.y + after.y) / 2);
}

interface Hit {
  track: Track;
  note: Note;
  atEnd: boolean;
}

/** The active track lies on top. Muted tracks cannot be hit, so that one can draw over them. */
function noteAt({ x, y }: Point): Hit | undefined {
  const at = view.value;
  const pitch = at.pitchAt(y);
  for (const track of new Set([...(activeTrack.value ? [activeTrack.value] : []), ...audible.value])) {
    const width = (note: Note) => noteWidth(at, note, track.drums) + 1;
    const inside = (note: Note) => x - at.x(note[0]);
    const note = track.notes.findLast((note) => note[2] === pitch && inside(note) >= 0 && inside(note) <= width(note));
    if (note)
      return { track, note, atEnd: !track.drums && width(note) - inside(note) < Math.min(GRIP, width(note) / 3) };
  }
}

function cursorAt(point: Point): string {
  if (!inGrid(point)) return point.y < RULER ? "text" : point.x < GUTTER ? "pointer" : "ns-resize";
  const hit = noteAt(point);
  if (tool.value === "erase") return hit ? "pointer" : "default";
  return hit ? (hit.atEnd ? "ew-resize" : "grab") : tool.value === "draw" ? "crosshair" : "default";
}

function inGrid({ x, y }: Point): boolean {
  return x >= GUTTER && y >= RULER && y <= view.value.bottom;
}

function pointOf(event: MouseEvent): Point {
  return { x: event.offsetX, y: event.offsetY };
}

/** Paints notes: in the roll, as velocities under it, and in miniature. */
import { computed } from "@preact/signals";
import { pitchName } from "../song/names";
import { between, countNotes, type Note, type Span } from "../song/song";
import { activeTrack, audible, selection } from "../state/focus";
import { shown, take } from "../state/work";
import { palette, trackColour } from "./palette";
import { LANE, type View } from "./view";

type Pen = CanvasRenderingContext2D;
type Layer = readonly [colour: string, notes: readonly Note[]];

/** With more notes than this in view, they are plain boxes, which are much quicker to paint. */
const MOST_SHAPED = 2500;
const MUTED_ALPHA = 0.14;

const freshNotes = computed(() => new Set(take.value?.parts.flatMap((part) => part.notes)));

/** A drum hit has no length to speak of, so it is painted and hit as a dot. */
export function noteWidth(at: View, note: Note, drums: boolean): number {
  return drums ? Math.min(at.rowHeight - 1, Math.max(at.beatWidth * 0.4, 3)) : Math.max(note[1] * at.beatWidth - 1, 2);
}

export function paintNotes(pen: Pen, at: View): void {
  const [active, selected, fresh] = [activeTrack.value, selection.value, freshNotes.value];
  const activeLast = [...shown.value.tracks.entries()].sort(([, a], [, b]) => +(a === active) - +(b === active));
  const inView = activeLast.map(([index, track]) => {
    const notes = between(track.notes, [0, at.left + at.beats]).filter(
      (note) => note[0] + note[1] >= at.left && note[2] < at.top && note[2] + 1 > at.top - at.rows,
    );
    return { index, track, notes };
  });
  const shaped = countNotes(inView) <= MOST_SHAPED;
  for (const { index, track, notes } of inView) {
    const heard = audible.value.has(track);
    const paint = (notes: Note[], colour: string, strength: number) => {
      pen.fillStyle = colour;
      pen.globalAlpha = heard ? strength : MUTED_ALPHA;
      for (const note of notes) {
        if (heard && shaped) pen.globalAlpha = strength * (0.6 + (0.4 * note[3]) / 127);
        paintNote(pen, at, note, track.drums, shaped);
      }
    };
    paint(
      notes.filter((note) => !fresh.has(note)),
      trackColour(index),
      track === active ? 1 : 0.75,
    );
    paint(
      notes.filter((note) => fresh.has(note)),
      palette.value.fresh,
      track === active ? 1 : 0.85,
    );
    paint(
      notes.filter((note) => selected.has(note)),
      palette.value.ink,
      1,
    );
    pen.globalAlpha = 1;
    if (track === active && !track.drums && at.rowHeight >= 12) paintNames(pen, at, notes);
  }
}

function paintNote(pen: Pen, at: View, note: Note, drums: boolean, shaped: boolean): void {
  const width = noteWidth(at, note, drums);
  const height = drums ? width : at.rowHeight - 1;
  const [x, y] = [at.x(note[0]) + 1, at.y(note[2]) + (at.rowHeight - height) / 2];
  if (!shaped) return pen.fillRect(x, y, width, height);
  pen.beginPath();
  pen.roundRect(x, y, width, height, drums ? width / 2 : 2);
  pen.fill();
}

function paintNames(pen: Pen, at: View, notes: readonly Note[]): void {
  pen.fillStyle = palette.value.row;
  for (const [onset, duration, pitch] of notes) {
    if (duration * at.beatWidth > 30)
      pen.fillText(pitchName(pitch), at.x(onset) + 5, at.y(pitch) + at.rowHeight / 2 + 0.5);
  }
}

export function paintVelocities(pen: Pen, at: View): void {
  const track = activeTrack.value;
  if (!track) return;
  const own = trackColour(shown.value.tracks.indexOf(track));
  let colour;
  for (const note of between(track.notes, [at.left, at.left + at.beats])) {
    const wanted = selection.value.has(note)
      ? palette.value.ink
      : freshNotes.value.has(note)
        ? palette.value.fresh
        : own;
    if (wanted !== colour) pen.fillStyle = colour = wanted;
    const height = (note[3] / 127) * (LANE - 4);
    pen.fillRect(at.x(note[0]) + 1, at.height - height, 2, height);
  }
}

/** Fills a small canvas with the layers' notes in a span of beats. */
export function paintMiniature(pen: Pen, layers: readonly Layer[], [start, end]: Span): void {
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  let [low, high] = [127, 0];
  for (const [, notes] of layers)
    for (const note of notes) [low, high] = [Math.min(low, note[2]), Math.max(high, note[2])];
  const [across, down] = [width / (end - start), (height - 6) / Math.max(high - low, 12)];
  pen.clearRect(0, 0, width, height);
  for (const [colour, notes] of layers) {
    pen.fillStyle = colour;
    for (const [onset, duration, pitch] of notes) {
      const y = height / 2 - 0.75 - (pitch - (low + high) / 2) * down;
      pen.fillRect((onset - start) * across, y, Math.max(duration * across - 0.5, 1), 1.5);
    }
  }
}

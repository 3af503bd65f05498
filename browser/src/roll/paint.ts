/** Paints the roll: rows and bar lines, then notes, then the keyboard and the ruler over their edges. */
import { pitchName } from "../song/names";
import type { Span } from "../song/song";
import { heldPitches } from "../sound/input";
import { activeTrack, cursor, selectedBars } from "../state/focus";
import { snap } from "../state/settings";
import { bars, take } from "../state/work";
import { paintNotes, paintVelocities } from "./paint-notes";
import { palette } from "./palette";
import { marquee } from "./pointer";
import { GUTTER, RULER, view, type View } from "./view";

type Pen = CanvasRenderingContext2D;

const BLACK_KEYS = [1, 3, 6, 8, 10];
/** Pixels that lines, and bar numbers, need between them. */
const LINE_GAP = 9;
const NUMBER_GAP = 34;

export function paintRoll(pen: Pen, showsCursor: boolean): void {
  const at = view.value;
  pen.font = `500 10px ${getComputedStyle(pen.canvas).fontFamily}`;
  pen.textBaseline = "middle";
  paintRows(pen, at);
  paintLines(pen, at);
  if (take.value) paintSpan(pen, at, take.value.span, palette.value.freshWash, 0, at.height);
  if (selectedBars.value)
    paintSpan(pen, at, bars.value.span(selectedBars.value), palette.value.selectionWash, 0, at.height);
  paintNotes(pen, at);
  paintPointers(pen, at, showsCursor);
  box(pen, palette.value.frame, 0, at.bottom, at.width, at.height);
  paintVelocities(pen, at);
  paintRuler(pen, at);
  paintKeyboard(pen, at);
}

function box(pen: Pen, colour: string, x: number, y: number, width: number, height: number): void {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

function pitchesOf(at: View): number[] {
  const lowest = at.pitchAt(at.bottom);
  return Array.from({ length: at.pitchAt(RULER) - lowest + 1 }, (_, row) => lowest + row);
}

/** The bars in view, thinned out until they are `gap` pixels apart. */
function* barsOf(at: View, gap: number): Generator<number> {
  const first = bars.value.at(at.left);
  const width = (bars.value.line(first + 2) - bars.value.line(first + 1)) * at.beatWidth;
  const stride = 2 ** Math.max(Math.ceil(Math.log2(gap / width)), 0);
  for (let bar = first - (first % stride); at.x(bars.value.line(bar)) < at.width; bar += stride) yield bar;
}

function paintRows(pen: Pen, at: View): void {
  const colours = palette.value;
  box(pen, colours.row, 0, 0, at.width, at.height);
  for (const pitch of pitchesOf(at)) {
    if (BLACK_KEYS.includes(pitch % 12)) box(pen, colours.blackRow, 0, at.y(pitch), at.width, at.rowHeight);
    if (pitch % 12 === 0 || pitch % 12 === 5) box(pen, colours.beatLine, 0, Math.round(at.y(pitch - 1)), at.width, 1);
  }
}

function paintLines(pen: Pen, at: View): void {
  const grid = bars.value;
  const line = (beat: number, colour: string) => box(pen, colour, Math.round(at.x(beat)), 0, 1, at.height);
  const steps = [snap.value, grid.pulse].filter((step) => step * at.beatWidth >= LINE_GAP);
  for (const bar of barsOf(at, LINE_GAP)) {
    line(grid.line(bar), palette.value.barLine);
    for (const step of steps) {
      for (let beat = grid.line(bar) + step; beat < grid.line(bar + 1) - 1e-6; beat += step) {
        line(beat, palette.value.beatLine);
      }
    }
  }
}

function paintSpan(pen: Pen, at: View, [start, end]: Span, colour: string, y: number, height: number): void {
  box(pen, colour, at.x(start), y, (end - start) * at.beatWidth, height);
}

function paintPointers(pen: Pen, at: View, showsCursor: boolean): void {
  const { beat, pitch } = cursor.value;
  pen.strokeStyle = palette.value.selection;
  pen.lineWidth = 1.5;
  if (showsCursor) pen.strokeRect(at.x(beat), at.y(pitch), Math.max(snap.value * at.beatWidth, 4), at.rowHeight);
  if (marquee.value) {
    box(pen, palette.value.selectionWash, ...marquee.value);
    pen.strokeRect(...marquee.value);
  }
}

function paintRuler(pen: Pen, at: View): void {
  const colours = palette.value;
  box(pen, colours.frame, 0, 0, at.width, RULER);
  if (take.value) paintSpan(pen, at, take.value.span, colours.fresh, RULER - 3, 3);
  if (selectedBars.value) {
    paintSpan(pen, at, bars.value.span(selectedBars.value), colours.selectionWash, 0, RULER);
    paintSpan(pen, at, bars.value.span(selectedBars.value), colours.selection, 0, 3);
  }
  for (const bar of barsOf(at, NUMBER_GAP)) {
    const x = Math.round(at.x(Math.max(bars.value.line(bar), 0)));
    box(pen, colours.barLine, x, RULER / 3, 1, (2 * RULER) / 3);
    pen.fillStyle = colours.text;
    pen.fillText(String(bar + 1), x + 7, RULER / 2 + 1);
  }
  const x = at.x(cursor.value.beat);
  pen.fillStyle = colours.ink;
  pen.fill(new Path2D(`M${x - 4.5} ${RULER - 7} h10 l-5 7 z`));
  for (const y of [RULER, at.bottom]) box(pen, colours.barLine, 0, y, at.width, 0.5);
}

function paintKeyboard(pen: Pen, at: View): void {
  const colours = palette.value;
  const drums = activeTrack.value?.drums;
  box(pen, colours.whiteKey, 0, RULER, GUTTER, at.bottom - RULER);
  pen.textAlign = "right";
  for (const pitch of pitchesOf(at)) {
    const [y, black] = [at.y(pitch), BLACK_KEYS.includes(pitch % 12)];
    if (black && !drums) box(pen, colours.blackKey, 0, y, GUTTER * 0.58, at.rowHeight);
    if (drums || pitch % 12 === 0 || pitch % 12 === 5) box(pen, "#0003", 0, y + at.rowHeight, GUTTER, 0.75);
    else if (black) box(pen, "#0003", GUTTER * 0.58, y + at.rowHeight / 2, GUTTER * 0.42, 0.75);
    if (heldPitches.value.includes(pitch)) box(pen, colours.selection, 0, y, GUTTER, at.rowHeight);
    pen.fillStyle = colours.keyText;
    if (((drums && at.rowHeight >= 9) || pitch % 12 === 0) && y >= RULER) {
      pen.fillText(pitchName(pitch, drums), GUTTER - 4, y + at.rowHeight / 2 + 0.5, GUTTER - 6);
    }
  }
  pen.textAlign = "left";
  box(pen, colours.frame, 0, 0, GUTTER - 5, RULER);
  box(pen, colours.frame, 0, at.bottom, GUTTER, at.height);
  box(pen, colours.barLine, GUTTER - 0.5, RULER, 0.5, at.height);
  pen.fillStyle = colours.text;
  pen.fillText("Velocity", 9, (at.bottom + at.height) / 2);
}

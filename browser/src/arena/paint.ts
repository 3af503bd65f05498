/** One side's piano roll. Both sides have the same rows, so that they can be compared by eye. */
import { palette, trackColour } from "../roll/palette";
import type { Note } from "../song/song";
import { lengthsOf, type Match, type Side } from "./match";

const RULER = 22;
const DRUM_ROW = 6;
const FEWEST_ROWS = 30;
const BLACK_KEYS = [1, 3, 6, 8, 10];

export function paintSide(pen: CanvasRenderingContext2D, match: Match, side: Side): void {
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  const colours = palette.value;
  const { bar, brief, whole } = lengthsOf(match);
  const x = (beat: number) => (beat * width) / whole;
  const box = (colour: string, ...place: [number, number, number, number]) => {
    pen.fillStyle = colour;
    pen.fillRect(...place);
  };

  const [pitches, pads] = [pitchesOf(match, false), pitchesOf(match, true)];
  const drumRow = Math.min(DRUM_ROW, height / 4 / pads.length);
  const floor = height - (pads.length && (pads.length + 1) * drumRow);
  const rows = Math.max(pitches.at(-1)! - pitches[0]! + 5, FEWEST_ROWS);
  const top = Math.floor((pitches.at(-1)! + pitches[0]! + rows) / 2);
  const row = (floor - RULER) / rows;

  box(colours.row, 0, 0, width, height);
  for (let at = 0; at < rows; at++) {
    if (BLACK_KEYS.includes((top - at) % 12)) box(colours.blackRow, 0, RULER + at * row, width, row);
  }
  box(colours.freshWash, x(brief), 0, width, height);
  for (let beat = bar; beat < whole; beat += bar) box(colours.beatLine, Math.round(x(beat)), RULER, 1, height);
  box(colours.frame, 0, 0, width, RULER);
  box(colours.barLine, Math.round(x(brief)), 0, 1, height);
  box(colours.barLine, 0, floor, width, 0.5);
  pen.font = `500 11px ${getComputedStyle(pen.canvas).fontFamily}`;
  pen.fillStyle = colours.text;
  pen.fillText("Brief", 8, 15);
  pen.fillText("Answer", x(brief) + 8, 15);

  function paintNotes(notes: readonly Note[], drums: boolean, colour: string): void {
    pen.fillStyle = colour;
    for (const [onset, duration, pitch, velocity] of notes) {
      pen.globalAlpha = 0.55 + (0.45 * velocity) / 127;
      pen.beginPath();
      if (drums) pen.roundRect(x(onset) + 1, height - (pads.indexOf(pitch) + 1.25) * drumRow, 3, 3, 2);
      else pen.roundRect(x(onset) + 1, RULER + (top - pitch) * row, Math.max(x(duration) - 1, 2), row - 0.5, 1.5);
      pen.fill();
    }
    pen.globalAlpha = 1;
  }
  match.tracks.forEach(({ notes, drums }, index) => {
    paintNotes(notes, drums, trackColour(index));
    paintNotes(match.sides[side][index]!, drums, colours.fresh);
  });
}

/** Rising, over the brief and both answers. */
function pitchesOf({ tracks, sides }: Match, drums: boolean): number[] {
  const notes = tracks.flatMap((track, index) =>
    track.drums === drums ? [...track.notes, ...sides.flatMap((side) => side[index]!)] : [],
  );
  return [...new Set(notes.map((note) => note[2]))].sort((a, b) => a - b);
}

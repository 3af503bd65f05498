/** Which part of the song the roll shows, and where that is on the canvas. */
import { batch, computed, signal } from "@preact/signals";
import { between, clamp, type Span } from "../song/song";
import { barCount, bars, shown } from "../state/work";

/** Pixels: the keyboard on the left, the bar numbers on top, the velocities below. */
export const GUTTER = 62;
export const RULER = 28;
export const LANE = 44;

export const ZOOM_STEP = 1.4;

const BEAT_WIDTHS = [0.5, 400] as const;
const ROW_HEIGHTS = [4, 32] as const;
/** Below this width of a beat, notes cannot be told apart, so a long song is not fitted whole. */
const LEGIBLE = 7;
const LEAST_BARS = 4;

export class View {
  constructor(
    readonly width = 800,
    readonly height = 500,
    /** The beat at the left edge, and the pitch at the top edge. */
    readonly left = 0,
    readonly top = 85,
    readonly beatWidth = 48,
    readonly rowHeight = 14,
  ) {}

  get bottom(): number {
    return this.height - LANE;
  }
  get beats(): number {
    return (this.width - GUTTER) / this.beatWidth;
  }
  get rows(): number {
    return (this.bottom - RULER) / this.rowHeight;
  }
  x(beat: number): number {
    return GUTTER + (beat - this.left) * this.beatWidth;
  }
  /** The upper edge of a pitch's row. */
  y(pitch: number): number {
    return RULER + (this.top - pitch - 1) * this.rowHeight;
  }
  beatAt(x: number): number {
    return this.left + (x - GUTTER) / this.beatWidth;
  }
  pitchAt(y: number): number {
    return clamp(Math.floor(this.top - (y - RULER) / this.rowHeight), 0, 127);
  }
}

export const view = signal(new View());

/** The beats that the scroll bar spans. */
export const extent = computed(() => Math.max(bars.value.line(barCount.value + 1), view.value.left + view.value.beats));

export function setView(changes: Partial<View>): void {
  const { width, height, left, top, beatWidth, rowHeight } = { ...view.value, ...changes };
  const rows = (height - LANE - RULER) / rowHeight;
  view.value = new View(width, height, Math.max(left, 0), clamp(top, rows, 128), beatWidth, rowHeight);
}

export function scrollBy(x: number, y: number): void {
  const { left, top, beatWidth, rowHeight } = view.value;
  setView({ left: left + x / beatWidth, top: top - y / rowHeight });
}

/** The point at `x`, `y` stays where it is. */
export function zoom(across: number, down: number, x = GUTTER, y = view.value.height / 2): void {
  const old = view.value;
  const beatWidth = clamp(old.beatWidth * across, ...BEAT_WIDTHS);
  const rowHeight = clamp(old.rowHeight * down, ...ROW_HEIGHTS);
  const top = old.top + (y - RULER) * (1 / rowHeight - 1 / old.rowHeight);
  setView({ beatWidth, rowHeight, top, left: old.beatAt(x) - (x - GUTTER) / beatWidth });
}

export function fitSong(): void {
  const end = bars.value.line(Math.max(barCount.value, LEAST_BARS));
  batch(() => {
    fitBeats([0, end], BEAT_WIDTHS[1]);
    fitPitches(20);
  });
}

/** Brings bars into view, with the music before them if there is room. */
export function reveal([start, end]: Span): void {
  const { left, beats, width, beatWidth } = view.value;
  if (start >= left && end <= left + beats) return;
  const lead = (width - GUTTER) / end >= 2 * LEGIBLE ? start : Math.min(start, end - start);
  fitBeats([start - lead, end], beatWidth);
}

/** Shows every note of the bars in view, in rows no higher than `tallest`. */
export function fitPitches(tallest: number): void {
  const [low, high] = pitchesInView() ?? [48, 79];
  const room = view.value.bottom - RULER;
  const rowHeight = clamp(Math.floor(room / (high - low + 5)), ROW_HEIGHTS[0], tallest);
  setView({ rowHeight, top: (low + high + 1 + room / rowHeight) / 2 });
}

/** Makes room for notes that have come in above or below the edge. */
export function showAllPitches(): void {
  const { top, rows, rowHeight } = view.value;
  const range = pitchesInView();
  if (range && (range[0] < top - rows || range[1] + 1 > top)) fitPitches(rowHeight);
}

export function scrollTo(beat: number, pitch?: number): void {
  const { left, beats, top, rows } = view.value;
  setView({
    left: beat < left || beat > left + beats * 0.97 ? beat - beats * 0.05 : left,
    top: pitch === undefined ? top : clamp(top, pitch + 2, pitch + rows - 1),
  });
}

function fitBeats([start, end]: Span, widest: number): void {
  const beatWidth = (view.value.width - GUTTER) / (end - start) / 1.03;
  setView({ left: start, beatWidth: clamp(beatWidth, Math.min(LEGIBLE, widest), widest) });
}

function pitchesInView(): [low: number, high: number] | null {
  const { left, beats } = view.value;
  let [low, high] = [127, 0];
  for (const { notes } of shown.value.tracks) {
    for (const [, , pitch] of between(notes, [left, left + beats])) {
      [low, high] = [Math.min(low, pitch), Math.max(high, pitch)];
    }
  }
  return low <= high ? [low, high] : null;
}

/** Where the bars lie: as core read them, and evenly from there on. Bars count from 0. */
import { countBefore, type Reading, type Song, type Span } from "./song";

/** Beats by which a played note may come before its bar, and ring on into an empty one. */
export const EARLY = 0.1;
const OVERHANG = 0.4;

/** Both ends included. */
export type BarRange = readonly [first: number, last: number];

export class Bars {
  private readonly lines: readonly number[];
  private readonly usualLength: number;
  /** The beats between two clicks of a metronome. */
  readonly pulse: number;

  constructor({ barLines, meter: [count, unit] }: Reading) {
    this.lines = barLines.length > 1 ? barLines : [0, (4 * count) / unit];
    this.usualLength = this.lines.at(-1)! - this.lines.at(-2)!;
    this.pulse = unit === 8 && count % 3 === 0 ? 1.5 : 4 / unit;
  }

  /** A pickup bar begins before beat 0. */
  line(bar: number): number {
    return this.lines[bar] ?? this.lines.at(-1)! + (bar - this.lines.length + 1) * this.usualLength;
  }

  at(beat: number): number {
    const past = beat + 1e-6 - this.lines.at(-1)!;
    if (past >= 0) return this.lines.length - 1 + Math.floor(past / this.usualLength);
    return Math.max(countBefore(this.lines.length, (bar) => this.lines[bar]!, beat + 1e-6) - 1, 0);
  }

  span([first, last]: BarRange): Span {
    return [Math.max(this.line(first), 0), this.line(last + 1)];
  }

  /** The multiple of `step` that `round` picks, counted from the beat's own bar line. */
  snap(beat: number, step: number, round = Math.round): number {
    if (!step) return Math.max(beat, 0);
    const line = this.line(this.at(beat));
    return Math.max(line + round((beat - line) / step + 1e-6) * step, 0);
  }

  /** How many bars a song fills. A DAW's clip is as long as its loop, unless notes begin after that. */
  count(song: Song): number {
    let [lastOnset, end] = [-Infinity, 0];
    for (const { notes, drums } of song.tracks) {
      for (const [onset, duration] of notes) {
        lastOnset = Math.max(lastOnset, onset + EARLY);
        end = Math.max(end, onset + EARLY, drums ? 0 : onset + duration - OVERHANG);
      }
    }
    if (song.daw && lastOnset < song.daw.beats + EARLY) end = song.daw.beats - EARLY;
    return end ? this.at(end) + 1 : 0;
  }

  /** Bar and beat as musicians count them. */
  position(beat: number): [bar: number, beat: number] {
    const bar = this.at(beat);
    return [bar + 1, (beat - this.line(bar)) / this.pulse + 1];
  }
}

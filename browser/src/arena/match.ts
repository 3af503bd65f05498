/** What the arena's server sends, before the vote and after it. */
import { blankSong, newTrack, type Meter, type Note, type Song } from "../song/song";

export const SIDES = [0, 1] as const;
export const LETTERS = ["A", "B"] as const;
export type Side = (typeof SIDES)[number];
export type Choice = "a" | "tie" | "b";
type Both<T> = readonly [T, T];

export interface Match {
  match: string;
  bpm: number;
  meter: Meter;
  prompt_bars: number;
  answer_bars: number;
  tracks: { program: number | null; drums: boolean; notes: Note[] }[];
  /** The notes that follow, by track. */
  sides: Both<Note[][]>;
}

export interface Verdict {
  source: string;
  seed: number;
  sides: Both<{ id: string; name: string; repetition: number | null; corpus_divergence: number | null }>;
  votes: number;
  ratings: { id: string; name: string; elo: number; margin: number; votes: number; provisional: boolean }[];
  caveat: string | null;
}

/** In beats: a bar, the brief, and the brief with an answer. */
export function lengthsOf({ meter: [count, unit], prompt_bars, answer_bars }: Match) {
  const bar = (4 * count) / unit;
  return { bar, brief: bar * prompt_bars, whole: bar * (prompt_bars + answer_bars) };
}

export function songOf({ tracks, sides, bpm, meter }: Match, side: Side): Song {
  return {
    ...blankSong(),
    tracks: tracks.map((track, index) =>
      newTrack({ ...track, id: String(index), notes: [...track.notes, ...sides[side][index]!] }),
    ),
    tempos: [[0, bpm]],
    meters: [[0, meter]],
    reading: { barLines: [], meter, key: null },
  };
}

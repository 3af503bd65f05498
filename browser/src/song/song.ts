/** The music in the roll. Nothing here is ever changed in place, so undo keeps old values and a note is its identity. */

/** Times are in beats (quarter notes). */
export type Note = readonly [onset: number, duration: number, pitch: number, velocity: number];
export type Control = readonly [beat: number, controller: number, value: number];
export type Bend = readonly [beat: number, semitones: number];
export type Meter = readonly [count: number, unit: number];
export type Change<T> = readonly [beat: number, value: T];
export type Span = readonly [start: number, end: number];

export interface Track {
  readonly id: string;
  readonly name: string;
  readonly program: number | null;
  /** From 1. */
  readonly channel: number | null;
  readonly drums: boolean;
  /** By onset. */
  readonly notes: readonly Note[];
  /** Pedal and mix, for playback. Downloads take them from the song's file. */
  readonly controls: readonly Control[];
  /** Likewise. Older saves have none. */
  readonly bends?: readonly Bend[];
  /** Its number in the song's file. */
  readonly source: number | null;
  /** Where Descant has written in it. */
  readonly written?: Span;
}

/** How core hears the song. */
export interface Reading {
  readonly barLines: readonly number[];
  readonly meter: Meter;
  readonly key: string | null;
}

/** What a take was made from, as `library.keep` takes it. */
export interface Origin {
  readonly request: unknown;
  readonly seed: number;
  readonly take: number;
  readonly model: string;
  readonly weights: string;
}

export interface Song {
  readonly name: string;
  readonly tracks: readonly Track[];
  readonly tempos: readonly Change<number>[];
  readonly meters: readonly Change<Meter>[];
  readonly reading: Reading;
  /** The file it came from, in base64. It holds every event that the roll does not show. */
  readonly midi: string | null;
  /** If it came from a DAW: the selected clip's length, the DAW's name for that selection, and the DAW's tracks. */
  readonly daw?: { readonly beats: number; readonly selection: unknown; readonly trackIds: readonly string[] };
  /** Of the latest take in it. */
  readonly origin?: Origin;
}

const DEFAULT_BPM = 120;
/** What a MIDI file can hold, and the protocol takes. */
const TEMPO_LIMITS = [4, 1000] as const;

export function newId(): string {
  return Math.random().toString(36).slice(2);
}

export function newTrack(fields: Partial<Track>): Track {
  const empty = { name: "", program: 0, channel: null, drums: false, notes: [], controls: [], source: null };
  return { id: newId(), ...empty, ...fields };
}

export function blankSong(): Song {
  return {
    name: "Untitled",
    tracks: [newTrack({ name: "Piano" })],
    tempos: [[0, 110]],
    meters: [[0, [4, 4]]],
    reading: { barLines: [], meter: [4, 4], key: null },
    midi: null,
  };
}

export function byOnset(notes: readonly Note[]): Note[] {
  return notes.toSorted((a, b) => a[0] - b[0] || a[2] - b[2]);
}

export function countNotes(tracks: readonly { notes: readonly Note[] }[]): number {
  return tracks.reduce((sum, track) => sum + track.notes.length, 0);
}

/** How many of `count` rising values lie before `beat`. */
export function countBefore(count: number, beatOf: (index: number) => number, beat: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (beatOf(middle) < beat) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The rows that begin from `start` up to `end`. */
export function between<T extends readonly [number, ...unknown[]]>(rows: readonly T[], [start, end]: Span): T[] {
  const before = (beat: number) => countBefore(rows.length, (index) => rows[index]![0], beat);
  return rows.slice(before(start), before(end));
}

/** The tempo at a beat, and the beat up to which it holds. */
export function tempoAt({ tempos }: Song, beat: number): { bpm: number; until: number } {
  const next = countBefore(tempos.length, (index) => tempos[index]![0], beat + 1e-9);
  return { bpm: tempos[next - 1]?.[1] ?? DEFAULT_BPM, until: tempos[next]?.[0] ?? Infinity };
}

/** The song with this tempo at a beat, and its other tempos in proportion. */
export function withTempo(song: Song, beat: number, bpm: number): Song {
  const factor = bpm / tempoAt(song, beat).bpm;
  const stated = song.tempos[0]?.[0] === 0 ? song.tempos : [[0, DEFAULT_BPM] as const, ...song.tempos];
  return { ...song, tempos: stated.map(([at, old]) => [at, clamp(old * factor, ...TEMPO_LIMITS)]) };
}

export function withMeter(song: Song, meter: Meter): Song {
  return { ...song, meters: [[0, meter]], reading: { ...song.reading, barLines: [], meter } };
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

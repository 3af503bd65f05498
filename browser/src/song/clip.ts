/** Songs to and from the protocol's clips. */
import { EARLY } from "./bars";
import { between, byOnset, newTrack, tempoAt } from "./song";
import type { Bend, Change, Control, Meter, Note, Reading, Song, Track } from "./song";

export interface ClipTrack {
  name: string;
  program: number | null;
  channel: number;
  drums: boolean;
  notes: Note[];
  controls?: Control[];
  bends?: Bend[];
  source?: number | null;
}

/** As `inspect` gives it. */
export interface Clip {
  meter: Meter;
  key: string | null;
  remarks: string[];
  tempos: Change<number>[];
  meters: Change<Meter>[];
  bar_lines: number[];
  beats: number | null;
  tracks: ClipTrack[];
}

export function readingOf({ bar_lines, meter, key }: Clip): Reading {
  return { barLines: bar_lines, meter, key };
}

export function songOf(name: string, clip: Clip, midi: string | null): Song {
  const tracks = clip.tracks.map(({ name, program, channel, drums, notes, controls = [], bends, source = null }) =>
    newTrack({ name, program, channel, drums, notes: byOnset(notes), controls, bends, source: midi ? source : null }),
  );
  return { name, tracks, tempos: clip.tempos, meters: clip.meters, reading: readingOf(clip), midi };
}

/** A request's `clip` and `midi`. With `beats`, core trusts the bar lines and ends the music there. */
export function requestFor({ tracks, tempos, meters, midi }: Song, beats?: number) {
  const fields = ({ name, program, drums, notes, source }: Track) => ({ name, program, drums, notes, source });
  return { clip: { tracks: tracks.map(fields), tempos, meters, beats }, midi };
}

/** What Descant wrote in a song, moved to beat 0 from `start`. Null if it wrote nothing. */
export function writtenPart(song: Song): { song: Song; start: number; end: number } | null {
  const written = song.tracks.flatMap((track) => (track.written ? [{ track, span: track.written }] : []));
  if (!written.length) return null;
  const start = Math.min(...written.map(({ span }) => span[0]));
  const end = Math.max(...written.map(({ span }) => span[1]));
  const moved = <T>(changes: readonly Change<T>[], opening: T): Change<T>[] => [
    [0, opening],
    ...between(changes, [start + 1e-9, end]).map(([beat, value]) => [beat - start, value] as const),
  ];
  const tracks = written.map(({ track, span }) => ({
    ...track,
    source: null,
    notes: between(track.notes, [span[0] - EARLY, span[1]]).map(([onset, ...rest]): Note => [
      Math.max(onset - start, 0),
      ...rest,
    ]),
  }));
  const meter = song.meters.findLast(([beat]) => beat <= start)?.[1] ?? song.reading.meter;
  const timing = { tempos: moved(song.tempos, tempoAt(song, start).bpm), meters: moved(song.meters, meter) };
  return { song: { ...song, ...timing, tracks, midi: null }, start, end };
}

/** A take is laid over the song until it is kept, so the musician's own notes stay as they are meanwhile. */
import { byOnset, tempoAt, withMeter, type Note, type Origin, type Song, type Span, type Track } from "./song";

/** What a take does to one track. */
export interface Part {
  readonly trackId: string;
  /** The track to add, if the song lacks it. */
  readonly added?: Track;
  readonly notes: readonly Note[];
  readonly removed: readonly Note[];
}

export interface Take {
  readonly task: string;
  readonly seed?: number;
  readonly origin?: Origin;
  readonly span: Span;
  readonly parts: readonly Part[];
  /** The song's file with this take in it: core lifts a pedal or a bend that would spoil new notes. */
  readonly file?: { midi: string; tracks: Record<string, Pick<Track, "source" | "controls" | "bends">> };
}

/** A jam, or music from nothing, stands in the song's place, at its tempo and meter. */
export function replacesSong(take: Take): boolean {
  return take.task === "generate" || take.task === "jam";
}

export function applyTake(song: Song, take: Take): Song {
  if (replacesSong(take)) {
    const tempos = [[0, tempoAt(song, 0).bpm] as const];
    const name = take.task === "jam" ? "Jam" : "Untitled";
    const reading = { ...song.reading, key: null };
    song = withMeter({ ...song, name, tracks: [], tempos, reading, midi: null, daw: undefined }, reading.meter);
  }
  const tracks = [...song.tracks, ...take.parts.flatMap((part) => part.added ?? [])].map((track) => {
    const part = take.parts.find(({ trackId }) => trackId === track.id);
    const filed = take.file ? { ...track, source: null, ...take.file.tracks[track.id] } : track;
    if (!part) return filed;
    const removed = new Set(part.removed);
    const [start, end] = track.written ?? take.span;
    return {
      ...filed,
      notes: byOnset([...track.notes.filter((note) => !removed.has(note)), ...part.notes]),
      written: part.notes.length
        ? ([Math.min(start, take.span[0]), Math.max(end, take.span[1])] as const)
        : track.written,
    };
  });
  return { ...song, tracks, midi: take.file?.midi ?? song.midi, origin: take.origin };
}

/** Whether going from `before` to `after` changes something that only the take holds. */
export function touchesTake(take: Take, before: readonly Track[], after: readonly Track[]): boolean {
  const find = (tracks: readonly Track[], part: Part) => tracks.find((track) => track.id === part.trackId);
  return (
    replacesSong(take) ||
    take.parts.some((part) => {
      const track = find(after, part);
      if (track === find(before, part)) return false;
      const left = new Set(track?.notes);
      return Boolean(part.added) || part.notes.some((note) => !left.has(note));
    })
  );
}

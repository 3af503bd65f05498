/** Builds takes from the events that answer a writing request. */
import type { ProtocolRequest } from "../engine/link";
import type { Clip, ClipTrack } from "../song/clip";
import { countNotes, newTrack, type Note, type Song } from "../song/song";
import type { Part, Take } from "../song/take";

/** `track` and `take` count from 1. */
interface Written {
  take: number;
  tracks: { track: number; notes: Note[]; removed?: Note[] }[];
}
export interface StartEvent {
  event: "start";
  seed: number;
  model: string;
  weights: string;
  takes: number;
  start: number;
  end: number;
  tracks: (ClipTrack & { track: number; added: boolean })[];
  remarks: string[];
}
export type WritingEvent =
  | StartEvent
  | { event: "progress"; progress: number }
  | (Written & { event: "bar"; progress: number; end: number })
  | (Written & { event: "take"; midi?: string; clip?: Clip });

/** These remove notes, and only a finished take says which. */
const REWRITING = ["fill", "vary", "humanize"];

export class Drafts {
  takes: readonly Take[];
  private readonly trackIds: string[];
  private readonly finished = new Set<number>();
  private readonly reached = new Map<number, number>();

  /** Added tracks are those of `earlier`, a take of the same task, so that mute and solo hold across takes. */
  constructor(
    private readonly request: ProtocolRequest,
    private readonly song: Song,
    start: StartEvent,
    earlier?: Take,
  ) {
    this.trackIds = song.tracks.map((track) => track.id);
    const parts = start.tracks.map(({ track, added, name, program, channel, drums }): Part => {
      const known = earlier?.parts.find((part) => part.added?.name === name)?.added;
      const fresh = added ? (known ?? newTrack({ name, program, channel, drums })) : undefined;
      if (fresh) this.trackIds[track - 1] = fresh.id;
      return { trackId: this.trackIds[track - 1]!, added: fresh, notes: [], removed: [] };
    });
    const { seed, model, weights } = start;
    this.takes = Array.from({ length: start.takes }, (_, index): Take => {
      const origin = { request, seed, take: index + 1, model, weights };
      return { task: request.type, seed, origin, span: [start.start, start.end], parts };
    });
  }

  addBar(bar: Written & { end: number }): void {
    this.reached.set(bar.take - 1, Math.max(bar.end, this.reached.get(bar.take - 1) ?? 0));
    this.update(bar, (part, { notes }) => ({ ...part, notes: [...part.notes, ...notes] }));
  }

  finish(take: Written & { midi?: string; clip?: Clip }): void {
    const { midi, clip } = take;
    const filed = clip?.tracks.map(
      ({ source = null, controls = [], bends }, i) => [this.trackIds[i]!, { source, controls, bends }] as const,
    );
    this.finished.add(take.take - 1);
    this.update(
      take,
      (part, { track, notes, removed = [] }) => {
        const gone = new Set(removed.map(String));
        const old = gone.size ? this.song.tracks[track - 1]!.notes : [];
        return { ...part, notes, removed: old.filter((note) => gone.has(String(note))) };
      },
      midi && filed ? { midi, tracks: Object.fromEntries(filed) } : undefined,
    );
  }

  /** The finished takes, and what there is of the others if that is music on its own. */
  usable(): Take[] {
    return this.takes.flatMap((take, index) => {
      if (this.finished.has(index)) return take;
      if (REWRITING.includes(this.request.type) || !countNotes(take.parts)) return [];
      return { ...take, span: [take.span[0], this.reached.get(index)!] as const };
    });
  }

  private update(event: Written, change: (part: Part, news: Written["tracks"][number]) => Part, file?: Take["file"]) {
    const old = this.takes[event.take - 1]!;
    const parts = old.parts.map((part) => {
      const news = event.tracks.find(({ track }) => this.trackIds[track - 1] === part.trackId);
      return news ? change(part, news) : part;
    });
    this.takes = this.takes.with(event.take - 1, { ...old, parts, file });
  }
}

/** The song, the takes that wait for a verdict, and the history of both. */
import { batch, computed, signal } from "@preact/signals";
import { Bars } from "../song/bars";
import { blankSong, type Song, type Track } from "../song/song";
import { applyTake, touchesTake, type Take } from "../song/take";

export interface Work {
  readonly song: Song;
  readonly takes: readonly Take[];
}

/** A request under way. Its takes join the work when it ends. */
export interface Run {
  readonly takes: readonly Take[];
  readonly progress: number;
  readonly stop: () => void;
}

const UNDO_STEPS = 200;

export const work = signal<Work>({ song: blankSong(), takes: [] });
export const run = signal<Run | null>(null);
/** An index into `takes`; -1 is the song alone. */
export const chosen = signal(0);
/** A take of the library, while it plays. The library is open then, so nothing can edit it. */
export const previewed = signal<Song | null>(null);

const past = signal<readonly Work[]>([]);
const future = signal<readonly Work[]>([]);
let lastGesture: unknown;

const drafts = computed(() => run.value?.takes);
export const song = computed(() => work.value.song);
export const takes = computed(() => [...work.value.takes, ...(drafts.value ?? [])]);
export const take = computed(() => takes.value[chosen.value]);
/** What is seen, heard and downloaded: the song with the chosen take. */
export const shown = computed(() => previewed.value ?? (take.value ? applyTake(song.value, take.value) : song.value));
export const bars = computed(() => new Bars(shown.value.reading));
export const barCount = computed(() => bars.value.count(shown.value));
export const canUndo = computed(() => past.value.length > 0);
export const canRedo = computed(() => future.value.length > 0);

/** One step of undo. Commits in a row that name the same `gesture` share a step. */
export function commit(changes: Partial<Work>, gesture?: unknown): void {
  batch(() => {
    if (!gesture || gesture !== lastGesture) past.value = [...past.value.slice(1 - UNDO_STEPS), work.value];
    lastGesture = gesture;
    future.value = [];
    work.value = { ...work.value, ...changes };
  });
}

/** An edit to what the take wrote keeps the take. Any other edit leaves the takes waiting. */
export function editTracks(change: (tracks: readonly Track[]) => readonly Track[], gesture?: unknown): void {
  const { tracks } = shown.value;
  if (take.value && touchesTake(take.value, tracks, change(tracks))) keepTake();
  commit({ song: { ...song.value, tracks: change(song.value.tracks) } }, gesture);
}

export function keepTake(): void {
  run.value?.stop();
  if (work.value.takes.length) commit({ song: shown.value, takes: [] });
}

export function discardTakes(unwanted?: number): void {
  run.value?.stop();
  const left = work.value.takes.filter((_, index) => unwanted !== undefined && index !== unwanted);
  if (left.length === work.value.takes.length) return;
  batch(() => {
    commit({ takes: left });
    if (unwanted !== undefined && unwanted < chosen.value) chosen.value--;
    chosen.value = Math.min(chosen.value, left.length - 1);
  });
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

/** Takes back what a gesture has just done, leaving nothing to redo. */
export function revoke(gesture: unknown): void {
  if (!gesture || gesture !== lastGesture) return;
  undo();
  future.value = [];
}

function travel(from: typeof past, to: typeof past): void {
  run.value?.stop();
  const next = from.value.at(-1);
  if (!next) return;
  batch(() => {
    to.value = [...to.value, work.value];
    from.value = from.value.slice(0, -1);
    work.value = next;
    lastGesture = undefined;
    if (!take.value) chosen.value = 0;
  });
}

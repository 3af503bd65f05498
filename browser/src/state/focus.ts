/** What the musician is pointing at and listening to. None of it is undone. */
import { computed, signal } from "@preact/signals";
import type { BarRange } from "../song/bars";
import type { Note, Track } from "../song/song";
import { shown } from "./work";

export const activeId = signal("");
/** The track that drawing and recording go to. */
export const activeTrack = computed(
  () => shown.value.tracks.find((track) => track.id === activeId.value) ?? shown.value.tracks[0],
);

/** May hold notes that have since been undone; `selectedNotes` does not. */
export const selection = signal<ReadonlySet<Note>>(new Set());
export const selectedNotes = computed(() =>
  selection.value.size ? shown.value.tracks.flatMap(({ notes }) => notes.filter((n) => selection.value.has(n))) : [],
);
export const selectedBars = signal<BarRange | null>(null);

/** Where playback starts and the keyboard draws. */
export const cursor = signal({ beat: 0, pitch: 60 });
export const dragging = signal(false);

export const muted = signal<readonly string[]>([]);
export const soloed = signal<readonly string[]>([]);
/** The tracks to write in. With none, Descant chooses. */
export const targets = signal<readonly string[]>([]);

export const audible = computed(() => {
  const { tracks } = shown.value;
  const solo = tracks.filter((track) => soloed.value.includes(track.id));
  return new Set<Track>(solo.length ? solo : tracks.filter((track) => !muted.value.includes(track.id)));
});

export function toggled<T>(items: readonly T[], item: T): T[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}

export function moveCursor(to: Partial<typeof cursor.value>): void {
  cursor.value = { ...cursor.value, ...to };
}

/** The part of the bridge's library that is in view. However many takes it holds, only a few are fetched. */
import { computed, effect, signal } from "@preact/signals";
import { link } from "./descant";
import { sentence } from "./notices";
import type { Dose } from "./styles";

/** A take as the library lists it. One without a request has no task, seed or model. */
export interface Kept {
  number: number;
  name: string;
  starred: boolean;
  kept: string;
  bars: number;
  key: string | null;
  task: string | null;
  seed: number | null;
  model: string | null;
  styles: Dose[];
}

/** Rows. The one at the top of the view lies in the middle one of three fetched blocks. */
const BLOCK = 30;

export const libraryOpen = signal(false);
export const search = signal("");
export const onlyStarred = signal(false);
export const topRow = signal(0);
/** Raise it to fetch the list anew. */
export const changes = signal(0);
/** Null until the first answer. */
export const listing = signal<{ takes: Kept[]; total: number; offset: number } | null>(null);
/** The page's own notices lie behind the library. */
export const remark = signal<{ text: string; failed?: boolean } | null>(null);

export function fail(error: unknown): void {
  remark.value = { text: sentence((error as Error).message), failed: true };
}

const firstFetched = computed(() => Math.max(Math.floor(topRow.value / BLOCK) - 1, 0) * BLOCK);

effect(() => {
  if (!libraryOpen.value || !link.bridge.value) return;
  void [changes.value, link.status.value];
  remark.value = null;
  const [offset, outdated] = [firstFetched.value, new AbortController()];
  const request = { type: "library.list", search: search.value, starred: onlyStarred.value, offset, limit: 3 * BLOCK };
  link.request(request, { signal: outdated.signal }).then(({ takes, total }) => {
    if (!takes) return;
    listing.value = { takes: takes as Kept[], total: total as number, offset };
  }, fail);
  return () => outdated.abort();
});

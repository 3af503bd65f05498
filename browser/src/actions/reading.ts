/** Keeps the song's bar lines and key as core hears them, so that the roll's bar 5 is a request's bar 5. */
import { computed, effect } from "@preact/signals";
import { Bars } from "../song/bars";
import { readingOf, requestFor } from "../song/clip";
import type { Song } from "../song/song";
import { description, inspect } from "../state/descant";
import { optionsNamed } from "../state/settings";
import { song, work } from "../state/work";

const PAUSE_MS = 400;

/** The options that say how to read this very song. */
export function hintNames(): string[] {
  return Object.keys(description.value?.options.inspect ?? {});
}

/** A file may have been played without a click, which core finds out. All else is on the roll's grid. */
export function lengthToState(song: Song, leastBars = 0): number | undefined {
  const bars = new Bars(song.reading);
  const count = bars.count(song);
  if (song.midi && leastBars <= count) return undefined;
  return bars.line(Math.max(count, leastBars, 1));
}

export function keepReading(): void {
  const tracks = computed(() => song.value.tracks);
  const meters = computed(() => song.value.meters);
  const hints = computed(() => JSON.stringify(optionsNamed(hintNames())));

  async function read(signal: AbortSignal): Promise<void> {
    const { clip } = requestFor(song.value, lengthToState(song.value));
    const heard = await inspect({ clip, options: optionsNamed(hintNames()) }, signal);
    const reading = heard && readingOf(heard);
    // Every change is saved and taken up by other tabs, which would read it again, and so on for ever.
    if (!reading || JSON.stringify(reading) === JSON.stringify(song.value.reading)) return;
    work.value = { ...work.value, song: { ...song.value, reading } };
  }

  effect(() => {
    void [tracks.value, meters.value, hints.value];
    const outdated = new AbortController();
    // What makes this fail also makes the next request fail, which says why.
    const timer = setTimeout(() => void read(outdated.signal).catch(() => {}), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  });
}

/** Puts takes into the bridge's library, and does what the musician asks of those that are there. */
import { batch, effect, signal } from "@preact/signals";
import type { ProtocolEvent } from "../engine/link";
import { fitSong } from "../roll/view";
import { requestFor, songOf } from "../song/clip";
import { percent } from "../song/names";
import type { Song } from "../song/song";
import { play, playing, stop } from "../sound/player";
import { inspect, link } from "../state/descant";
import { cursor, moveCursor, selectedBars } from "../state/focus";
import { changes, fail, libraryOpen, listing, remark, topRow, type Kept } from "../state/library";
import { complain, tell } from "../state/notices";
import { previewed, shown } from "../state/work";
import { midiUrl, saveAs } from "./files";
import { openSong } from "./opening";

export const NEEDS_BRIDGE =
  "The library keeps takes on your computer, so it needs the bridge. Install Descant, run “descant serve”, and open" +
  " the address that it prints. Here, Download keeps a take as a file.";
export const LONGEST_NAME = 200;
const DOWNLOAD_MS = 60_000;

/** What was sent to the library last, so that a second press makes no twin. */
export const stored = signal<{ song: Song; done: boolean } | null>(null);
/** The number of the take that is playing. */
export const heard = signal<number | null>(null);

/** Only the latest wish to hear or open a take counts, and none once the library is closed. */
let wish = new AbortController();

/** The song as it is shown, with what its latest take was made from. */
export async function toLibrary(): Promise<void> {
  if (!link.bridge.value) return tell(NEEDS_BRIDGE);
  const song = shown.value;
  stored.value = { song, done: false };
  try {
    const name = song.name.slice(0, LONGEST_NAME).trim() || undefined;
    const kept = (await link.request({ type: "library.keep", name, ...requestFor(song), ...song.origin })).take as Kept;
    stored.value = { song, done: true };
    tell(`${kept.name} is in the library, as number ${kept.number}`);
    changes.value++;
  } catch (error) {
    stored.value = null;
    if (libraryOpen.value) fail(error);
    else complain("The library did not take it", error);
  }
}

export function onOpen(): void {
  batch(() => {
    [listing.value, topRow.value, libraryOpen.value] = [null, 0, true];
  });
}

export function onClose(): void {
  wish.abort();
  if (previewed.value) stop();
  libraryOpen.value = false;
  remark.value = null;
}

export function change({ number }: Kept, fields: { name?: string; starred?: boolean }): void {
  link.request({ type: "library.change", number, ...fields }).then(() => changes.value++, fail);
}

export function remove({ number }: Kept): void {
  if (heard.value === number) stop();
  link.request({ type: "library.delete", number }).then(() => {
    stored.value = null;
    changes.value++;
  }, fail);
}

export function exportTake({ number }: Kept): void {
  link.request({ type: "library.get", number }).then(({ midi, file }) => {
    const url = midiUrl(midi as string);
    saveAs(url, file as string);
    setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_MS);
  }, fail);
}

export function hear(entry: Kept): void {
  fetchSong("library.get", entry, (song) => preview(song, entry.number));
}

export function openTake(entry: Kept): void {
  fetchSong("library.get", entry, (song) => {
    openInstead(song);
    tell(`Opened ${song.name}. Undo brings your last song back`);
  });
}

export function makeAgain(entry: Kept): void {
  fetchSong("library.again", entry, (song, answer) => {
    const differences = (answer.differences as string[]).join("; ");
    openInstead(song);
    tell(differences ? `Made again, but ${differences}` : "Made again, with the same notes");
  });
}

function openInstead(song: Song): void {
  document.querySelector<HTMLDialogElement>("dialog#library")!.close();
  openSong(song);
}

function fetchSong(type: string, { number, name }: Kept, use: (song: Song, answer: ProtocolEvent) => void): void {
  wish.abort();
  const { signal } = (wish = new AbortController());
  const onEvent = ({ progress }: ProtocolEvent) => (remark.value = { text: `Writing… ${percent(progress as number)}` });
  remark.value = null;
  link
    .request({ type, number }, { signal, onEvent })
    .then(async (answer) => {
      const clip = await inspect({ midi: answer.midi }, signal);
      if (clip) use(songOf(name, clip, answer.midi as string), answer);
    })
    .catch(fail);
}

/** Shows and plays a song in the work's place, until it is stopped. */
function preview(song: Song, number: number): void {
  stop();
  const [place, range] = [cursor.value, selectedBars.value];
  batch(() => {
    [previewed.value, heard.value, selectedBars.value] = [song, number, null];
    moveCursor({ beat: 0 });
    fitSong();
  });
  void play();
  const dispose = effect(() => {
    if (playing.value) return;
    dispose();
    [previewed.value, heard.value, selectedBars.value, cursor.value] = [null, null, range, place];
    fitSong();
  });
}

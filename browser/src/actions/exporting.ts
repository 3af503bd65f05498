/** The ways out as a file: download and drag. */
import { computed } from "@preact/signals";
import { requestFor, writtenPart } from "../song/clip";
import type { Song } from "../song/song";
import { link } from "../state/descant";
import { complain, tell } from "../state/notices";
import { onlyNew } from "../state/settings";
import { barCount, bars, shown } from "../state/work";
import { midiUrl, saveAs } from "./files";

/** What leaves the page, and the beats of the song that it covers. */
export const outgoing = computed(
  () =>
    (onlyNew.value && writtenPart(shown.value)) || {
      song: shown.value,
      start: 0,
      end: bars.value.line(barCount.value),
    },
);

let prepared: { song: Song; url: string } | undefined;

export async function download(): Promise<void> {
  const { song } = outgoing.value;
  try {
    saveAs(await fileUrl(song), fileName(song));
  } catch (error) {
    complain("The MIDI file could not be made", error);
  }
}

/** A drag cannot wait for its file, so this is called when the pointer comes near. */
export function prepareDrag(): void {
  fileUrl(outgoing.value.song).catch((error) => complain("The MIDI file could not be made", error));
}

export function startDrag(event: DragEvent): void {
  const { song } = outgoing.value;
  if (prepared?.song === song) {
    event.dataTransfer?.setData("DownloadURL", `audio/midi:${fileName(song)}:${prepared.url}`);
  } else {
    event.preventDefault();
    prepareDrag();
    tell("The file is still being made. Drag it again in a moment");
  }
}

async function fileUrl(song: Song): Promise<string> {
  if (prepared?.song !== song) {
    const midi = (await link.request({ type: "convert", ...requestFor(song) })).midi as string;
    if (prepared) URL.revokeObjectURL(prepared.url);
    prepared = { song, url: midiUrl(midi) };
  }
  return prepared.url;
}

function fileName(song: Song): string {
  return `${song.name.replace(/[\\/:*?"<>|]/g, "_").replace(/-descant$/, "")}-descant.mid`;
}

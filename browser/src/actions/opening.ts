/** The ways in: a blank song, an example, a file. Each is a step that can be undone. */
import { batch } from "@preact/signals";
import { fitSong } from "../roll/view";
import { songOf, type Clip } from "../song/clip";
import examples from "../song/examples.json";
import { counted } from "../song/names";
import { countNotes, type Song } from "../song/song";
import { stop } from "../sound/player";
import { describe, inspect, link } from "../state/descant";
import { moveCursor, selectedBars, targets } from "../state/focus";
import { announcement, complain, notice, tell } from "../state/notices";
import { onlyNew, setOption } from "../state/settings";
import { commit, run } from "../state/work";
import { base64Of } from "./files";
import { hintNames } from "./reading";

export const EXAMPLES = examples as unknown as Record<string, Clip>;

let opening = new AbortController();

export function openSong(song: Song): void {
  opening.abort();
  run.value?.stop();
  stop();
  batch(() => {
    commit({ song, takes: [] });
    moveCursor({ beat: 0 });
    selectedBars.value = notice.value = null;
    targets.value = song.daw?.trackIds.slice(0, 1) ?? [];
    onlyNew.value = Boolean(song.daw);
    for (const name of hintNames()) setOption(name, undefined);
    fitSong();
  });
  announcement.value = `${song.name}: ${counted(song.tracks.length, "track")}, ${counted(countNotes(song.tracks), "note")}.`;
}

export function openExample(name: string): void {
  openSong(songOf(name, EXAMPLES[name]!, null));
}

export async function openFile(file: File): Promise<void> {
  opening.abort();
  const { signal } = (opening = new AbortController());
  tell(`Opening ${file.name}…`, "waiting");
  try {
    const midi = await base64Of(file, (await describe()).limits.file_bytes);
    const clip = await inspect({ midi }, signal);
    if (!clip) return;

    openSong(songOf(file.name.replace(/\.\w+$/, ""), clip, midi));
    if (clip.remarks.length) tell(clip.remarks.join("; "));
  } catch (error) {
    const advice = link.status.value.state === "ready" ? "Export the clip as a MIDI file (.mid) and open that." : "";
    complain(`${file.name} could not be opened`, error, advice);
  }
}

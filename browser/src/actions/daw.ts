/** Clips from and to the DAW that is connected to the bridge. */
import { signal } from "@preact/signals";
import { songOf } from "../song/clip";
import { counted } from "../song/names";
import { countNotes, tempoAt } from "../song/song";
import { inspect, link } from "../state/descant";
import { complain, tell } from "../state/notices";
import { outgoing } from "./exporting";
import { openSong } from "./opening";

/** With several connected, the one to talk to. Without a choice, the bridge takes the latest. */
export const preferredDaw = signal("");

function daw(): string | undefined {
  return link.daws.value.find((name) => name === preferredDaw.value);
}

export async function getFromDaw(): Promise<void> {
  tell("Asking the DAW for its selected clip…", "waiting");
  try {
    const answer = await link.request({ type: "daw.get", daw: daw() });
    const clip = (await inspect({ clip: answer.clip }))!;
    const song = songOf(clip.tracks[0]?.name || `Clip from ${answer.daw as string}`, clip, null);
    const trackIds = song.tracks.map((track) => track.id);
    openSong({ ...song, daw: { beats: clip.beats ?? clip.bar_lines.at(-1)!, selection: answer.selection, trackIds } });
  } catch (error) {
    complain("No clip came from the DAW", error);
  }
}

/** Tracks from the DAW go back to where they came from. Every other asks for a new DAW track. */
export async function sendToDaw(): Promise<void> {
  const { song, start, end } = outgoing.value;
  const tracks = song.tracks
    .filter((track) => track.notes.length)
    .map(({ id, name, program, drums, notes }) => ({
      name,
      program,
      drums,
      notes,
      added: !song.daw?.trackIds.includes(id),
    }));
  const clip = { tracks, beats: end - start, bpm: tempoAt(song, 0).bpm, meter: song.reading.meter };
  tell("Sending to the DAW…", "waiting");
  try {
    const place = { at: start, selection: song.daw?.selection };
    await link.request({ type: "daw.put", daw: daw(), clip, ...place, name: `${song.name} (Descant)` });
    tell(`Sent ${counted(countNotes(tracks), "note")} to the DAW`);
  } catch (error) {
    complain("The DAW did not take the notes", error);
  }
}

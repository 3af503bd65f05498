/** Edits to whole tracks. */
import { newTrack, type Track } from "../song/song";
import { description } from "../state/descant";
import { activeId } from "../state/focus";
import { editTracks } from "../state/work";

export function instrumentOf({ drums, program }: Track): string {
  return drums ? "Drum kit" : (description.value?.instruments[program ?? 0] ?? "");
}

export function labelOf(track: Track): string {
  return track.name || instrumentOf(track) || "Track";
}

export function addTrack(fields: Partial<Track>): void {
  const track = newTrack(fields);
  editTracks((tracks) => [...tracks, track]);
  activeId.value = track.id;
}

export function changeTrack(id: string, fields: Partial<Track>): void {
  editTracks((tracks) => tracks.map((track) => (track.id === id ? { ...track, ...fields } : track)));
}

export function deleteTrack(id: string): void {
  editTracks((tracks) => tracks.filter((track) => track.id !== id));
}

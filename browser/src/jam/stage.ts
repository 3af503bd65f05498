/** A jam's clock and its players: it sounds their notes and writes them down. */
import { SHORTEST } from "../actions/notes";
import type { ClipTrack } from "../song/clip";
import { countBefore, newTrack, type Note, type Track } from "../song/song";
import type { Take } from "../song/take";
import { NOTE_OFF, NOTE_ON } from "../sound/messages";
import { strike } from "../sound/output";
import { clock } from "../sound/synth";
import { audible } from "../state/focus";
import { shown } from "../state/work";

export type Timed = [beat: number, message: number[]];
type End = (beat: number) => void;

/** Without a track, it is a click of the count-in. */
interface Played {
  track: Track | null;
  note: Note;
}

export class Stage {
  /** Everyone who has been in the jam, the musician first. */
  readonly tracks: Track[];
  private readonly byChannel = new Map<number, Track>();
  /** Descant's sounding notes, by channel and pitch. */
  private readonly byKey = new Map<string, End>();
  private readonly sounding = new Map<Played, End>();
  private readonly ended: (Played & { at: number })[] = [];
  private anchor = { time: 0, beat: 0, bpm: 0 };

  constructor(readonly musician: Track) {
    this.tracks = [musician];
  }

  get now(): number {
    return this.beatAt(clock().currentTime);
  }

  beatAt(time: number): number {
    return this.anchor.beat + ((time - this.anchor.time) * this.anchor.bpm) / 60;
  }

  timeOf(beat: number): number {
    return this.anchor.time + ((beat - this.anchor.beat) * 60) / this.anchor.bpm;
  }

  setClock(bpm: number, beat = this.now, time = clock().currentTime): void {
    this.anchor = { time, beat, bpm };
  }

  lineUp(parts: readonly ClipTrack[]): void {
    for (const { name, program, channel, drums } of parts) {
      let track = this.tracks.find((known) => known.name === name);
      if (!track) this.tracks.push((track = newTrack({ name, program, channel, drums })));
      this.byChannel.set(channel - 1, track);
    }
  }

  /** Descant's messages. Those that are already due sound at once. */
  perform(messages: readonly Timed[]): void {
    for (const [beat, [status = 0, pitch = 0, velocity = 0]] of messages) {
      const [kind, channel] = [status & 0xf0, status & 0x0f];
      const key = `${channel} ${pitch}`;
      if (kind === NOTE_OFF) this.byKey.get(key)?.(beat);
      if (kind === NOTE_ON) this.byKey.set(key, this.begin(this.byChannel.get(channel) ?? null, beat, pitch, velocity));
    }
  }

  begin(track: Track | null, onset: number, pitch: number, velocity: number): End {
    const isMuted = shown.value.tracks.some((each) => each.id === track?.id && !audible.value.has(each));
    const release = isMuted ? undefined : strike(track, pitch, velocity, this.timeOf(onset));
    const played: Played = { track, note: [onset, 0, pitch, velocity] };
    const end: End = (beat) => {
      if (!this.sounding.delete(played)) return;
      release?.(this.timeOf(Math.max(beat, onset)));
      this.ended.push({ ...until(played, beat), at: this.now });
    };
    this.sounding.set(played, end);
    return end;
  }

  endAll(): void {
    for (const end of this.sounding.values()) end(this.now);
  }

  /** The notes that have sounded since a beat. Those of the count-in are left out. */
  take(since = 0): Take {
    const recent = this.ended.slice(countBefore(this.ended.length, (index) => this.ended[index]!.at, since));
    const all = [...recent, ...[...this.sounding.keys()].map((played) => until(played, this.now))];
    const parts = this.tracks.map((added) => {
      const notes = all.filter(({ track, note }) => track === added && note[1] > 0).map(({ note }) => note);
      // The musician's notes come with their track, so they are not shown or exported as new.
      const own = added === this.musician;
      return { trackId: added.id, added: own ? { ...added, notes } : added, notes: own ? [] : notes, removed: [] };
    });
    return { task: "jam", span: [since, Math.max(this.now, since)], parts };
  }
}

/** The note as it is if it ends at a beat. One that is held across the first downbeat begins there. */
function until({ track, note: [onset, , pitch, velocity] }: Played, end: number): Played {
  const start = Math.max(onset, 0);
  return { track, note: [start, end > 0 ? Math.max(end - start, SHORTEST) : 0, pitch, velocity] };
}

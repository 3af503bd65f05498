/** Sends each track's notes to the built-in sounds, or to the chosen MIDI port in their place. */
import { computed, signal } from "@preact/signals";
import { clamp, type Track } from "../song/song";
import { shown } from "../state/work";
import {
  ALL_NOTES_OFF,
  ALL_SOUND_OFF,
  BEND,
  bendRangeOf,
  CONTROL,
  DRUM_CHANNEL,
  NOTE_OFF,
  NOTE_ON,
  PROGRAM,
  SUSTAIN,
} from "./messages";
import { clock, loadSounds, sendToSynth } from "./synth";

/** Ends a note at a time on the clock. */
export type Release = (time?: number) => void;

const MELODIC_CHANNELS = [...Array(16).keys()].filter((channel) => channel !== DRUM_CHANNEL);
const PREVIEW_SECONDS = 0.25;
const UNBENT = 8192;
const USUAL_BEND_RANGE = 2;

export const outputPort = signal<MIDIOutput | null>(null);

/** By track id. A track keeps its own channel if it can; past 15 melodic tracks, they share. */
const channels = computed(() => {
  const free = new Set(MELODIC_CHANNELS);
  return new Map(
    shown.value.tracks.map(({ id, drums, channel }, index) => {
      if (drums) return [id, DRUM_CHANNEL];
      const own = (channel ?? 0) - 1;
      const given = free.has(own) ? own : ([...free][0] ?? MELODIC_CHANNELS[index % MELODIC_CHANNELS.length]!);
      free.delete(given);
      return [id, given];
    }),
  );
});

/** By channel, the built-in sound that it has now. */
const programs = new Map<number, number>();
/** By channel, in semitones, once it has been set. */
const bendRanges = new Map<number, number>();

export function readyOutput(): Promise<boolean> {
  return outputPort.value ? Promise.resolve(true) : loadSounds();
}

/** Seconds from the clock to the ear. */
export function outputDelay(): number {
  return outputPort.peek() ? 0 : clock().outputLatency;
}

/** Cuts off every note on every channel, whoever began it. */
export function silence(): void {
  for (let channel = 0; channel < 16; channel++) {
    for (const controller of [SUSTAIN, ALL_NOTES_OFF, ALL_SOUND_OFF]) {
      send(outputPort.peek(), [CONTROL | channel, controller, 0], 0);
    }
  }
}

/** Without a track, it is a drum. Without a time, it is now. */
export function strike(track: Track | null, pitch: number, velocity: number, time = 0): Release {
  const channel = track ? channelOf(track) : DRUM_CHANNEL;
  const port = outputPort.peek();
  const program = track?.program ?? 0;
  // An instrument on a port keeps the sound that its owner chose.
  if (!port && programs.get(channel) !== program && sendToSynth([PROGRAM | channel, program], time)) {
    programs.set(channel, program);
  }
  send(port, [NOTE_ON | channel, pitch, velocity], time);
  return (end = 0) => send(port, [NOTE_OFF | channel, pitch, 64], end);
}

export function control(track: Track, controller: number, value: number, time = 0): void {
  send(outputPort.peek(), [CONTROL | channelOf(track), controller, value], time);
}

/** Gives the track's channel a range that holds its bends. Call it before `bend`. */
export function prepareBends(track: Track, time: number): void {
  if (!track.bends?.length) return;
  const widest = track.bends.reduce((most, [, semitones]) => Math.max(most, Math.abs(semitones)), USUAL_BEND_RANGE);
  const range = Math.min(Math.ceil(widest), 127);
  bendRanges.set(channelOf(track), range);
  for (const setting of bendRangeOf(range)) control(track, ...setting, time);
}

export function bend(track: Track, semitones: number, time: number): void {
  const channel = channelOf(track);
  const share = semitones / (bendRanges.get(channel) ?? USUAL_BEND_RANGE);
  const value = clamp(Math.round(UNBENT * (1 + share)), 0, 2 * UNBENT - 1);
  send(outputPort.peek(), [BEND | channel, value & 0x7f, value >> 7], time);
}

/** A short note, for the ear of someone who is editing. */
export function preview(track: Track | undefined, pitch: number, velocity: number): void {
  void readyOutput();
  if (track) strike(track, pitch, velocity)(clock().currentTime + PREVIEW_SECONDS);
}

function channelOf(track: Track): number {
  return channels.peek().get(track.id) ?? (track.channel ?? 1) - 1;
}

function send(port: MIDIOutput | null, message: number[], time: number): void {
  if (!port) sendToSynth(message, time);
  else if (port.state === "connected") {
    port.send(message, performance.now() + Math.max(time - clock().currentTime, 0) * 1000);
  }
}

/** Notes played live, from a MIDI keyboard or the computer's: heard on the active track, and recorded into it. */
import { effect, signal } from "@preact/signals";
import { addNote, gridStep, USUAL_VELOCITY } from "../actions/notes";
import { counted, pitchName } from "../song/names";
import { clamp } from "../song/song";
import { activeTrack, selectedBars } from "../state/focus";
import { complain, tell } from "../state/notices";
import { snap } from "../state/settings";
import { bars } from "../state/work";
import { ALL_NOTES_OFF, ALL_SOUND_OFF, CONTROL, NOTE_OFF, NOTE_ON, SUSTAIN } from "./messages";
import { outputPort, readyOutput, silence, strike, type Release } from "./output";
import { heardBeat, playhead, recording, stop } from "./player";

/** By place on the keyboard, whatever its layout: the home row is the white keys. */
const PIANO_KEYS = [..."AWSEDFTGYHUJKOLP"].map((letter) => `Key${letter}`);
const OCTAVE_KEYS: Record<string, number> = { KeyZ: -12, KeyX: 12 };
/** A note this many beats before the count-in ends was meant for the first beat. */
const EAGER = 0.5;

/** Null until the musician allows MIDI devices. */
export const ports = signal<{ inputs: MIDIInput[]; outputs: MIDIOutput[] } | null>(null);
/** A jam, while there is one. It hears every message, and sounds the notes in the active track's place. */
export const listener = signal<{
  hear(message: number[]): void;
  strike(pitch: number, velocity: number): Release;
} | null>(null);
export const heldPitches = signal<readonly number[]>([]);

const held = new Map<number, { release?: Release; onset?: number; velocity: number }>();
const pedalled = new Set<number>();
const typed = new Map<string, number>();
let [pedalDown, lowestKey, lastBeat] = [false, 60, 0];
let takeOfRecording = {};

export async function connectMidi(): Promise<void> {
  try {
    if (!("requestMIDIAccess" in navigator)) throw new Error("this browser has no Web MIDI");
    const access = await navigator.requestMIDIAccess();
    access.onstatechange = ({ port }) => {
      if (port?.type === "input" && port.state === "disconnected") letGo(); // its keys will never come up
      listPorts(access);
    };
    listPorts(access);
    tell(`Listening to ${counted(access.inputs.size, "MIDI input")}`);
  } catch (error) {
    complain(
      "MIDI devices are out of reach",
      error,
      "Allow MIDI for this site in Chrome, Edge or Firefox, or play the keys A to L.",
    );
  }
}

function listPorts(access: MIDIAccess): void {
  const plugged = <T extends MIDIPort>(all: Iterable<T>) => [...all].filter((port) => port.state === "connected");
  const found = (ports.value = { inputs: plugged(access.inputs.values()), outputs: plugged(access.outputs.values()) });
  for (const input of found.inputs) {
    input.onmidimessage = ({ data }) => {
      // A loopback port would hand our own notes back for ever.
      if (data && input.name !== outputPort.value?.name) hear([...data]);
    };
  }
  if (outputPort.value && !found.outputs.includes(outputPort.value)) {
    tell(`${outputPort.value.name} was unplugged, so the built-in sounds take over`);
    outputPort.value = null;
    void readyOutput();
  }
}

/** Stops playback or a jam, and ends every note. */
export function panic(): void {
  letGo();
  stop();
  silence();
}

/** Whether the key is one of the piano's. */
export function pressKey({ code, repeat }: KeyboardEvent): boolean {
  const [place, octave] = [PIANO_KEYS.indexOf(code), OCTAVE_KEYS[code]];
  if (!repeat && octave) {
    lowestKey = clamp(lowestKey + octave, 0, 108);
    tell(`The computer keyboard starts at ${pitchName(lowestKey)}`);
  } else if (!repeat && place >= 0) {
    typed.set(code, lowestKey + place);
    hear([NOTE_ON, lowestKey + place, USUAL_VELOCITY]);
  }
  return place >= 0 || Boolean(octave);
}

export function listenToPlaying(): void {
  addEventListener("keyup", ({ code }) => {
    const pitch = typed.get(code);
    if (pitch !== undefined && typed.delete(code)) hear([NOTE_OFF, pitch, 0]);
  });
  addEventListener("blur", () => typed.forEach((pitch) => hear([NOTE_OFF, pitch, 0])));
  addEventListener("pagehide", panic);
  playhead.subscribe((beat) => (lastBeat = beat ?? lastBeat));
  effect(() => {
    if (!recording.value) return;
    takeOfRecording = {};
    return () => [...held.keys()].forEach((pitch) => end(pitch));
  });
}

function hear(message: number[]): void {
  const [status = 0, first = 0, second = 0] = message;
  const kind = status & 0xf0;
  if (kind === NOTE_ON && second) begin(first, second);
  else if (kind === NOTE_ON || kind === NOTE_OFF) {
    if (pedalDown) pedalled.add(first);
    else end(first);
  } else if (kind === CONTROL && first === SUSTAIN) {
    pedalDown = second >= 64;
    if (!pedalDown) pedalled.forEach((pitch) => end(pitch));
  } else if (kind === CONTROL && (first === ALL_NOTES_OFF || first === ALL_SOUND_OFF)) {
    pedalDown = false;
    [...held.keys()].forEach((pitch) => end(pitch));
  } else return;
  listener.value?.hear(message);
}

function letGo(): void {
  hear([CONTROL, ALL_NOTES_OFF, 0]);
}

function begin(pitch: number, velocity: number): void {
  end(pitch);
  void readyOutput();
  const release =
    listener.value?.strike(pitch, velocity) ?? (activeTrack.value && strike(activeTrack.value, pitch, velocity));
  const onset = recording.value && playhead.value !== null ? heardBeat() : undefined;
  held.set(pitch, { release, onset, velocity });
  heldPitches.value = [...held.keys()];
}

function end(pitch: number): void {
  const note = held.get(pitch);
  if (!note) return;
  held.delete(pitch);
  pedalled.delete(pitch);
  heldPitches.value = [...held.keys()];
  note.release?.();
  if (note.onset !== undefined && note.onset > -EAGER) record(note.onset, pitch, note.velocity);
}

function record(played: number, pitch: number, velocity: number): void {
  const [loopStart, loopEnd] = selectedBars.value ? bars.value.span(selectedBars.value) : [0, Infinity];
  let released = recording.peek() ? heardBeat() : lastBeat;
  if (released < played && selectedBars.value) released += loopEnd - loopStart;
  let onset = bars.value.snap(played, snap.value);
  const length = bars.value.snap(released, snap.value) - onset;
  if (onset >= loopEnd) onset = loopStart;
  addNote([onset, Math.max(length, gridStep()), pitch, velocity], takeOfRecording);
}

/** What pitches and amounts are called. */

export const PITCH_CLASSES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"];

const FIRST_DRUM = 35;
// prettier-ignore
const DRUMS = [
  "Kick 2", "Kick", "Rim", "Snare", "Clap", "Snare 2", "Tom 6", "Hi-hat", "Tom 5", "Pedal hat", "Tom 4", "Open hat",
  "Tom 3", "Tom 2", "Crash", "Tom 1", "Ride", "China", "Ride bell", "Tambourine", "Splash", "Cowbell", "Crash 2",
  "Vibraslap", "Ride 2", "Bongo hi", "Bongo lo", "Conga mute", "Conga hi", "Conga lo", "Timbale hi", "Timbale lo",
  "Agogo hi", "Agogo lo", "Cabasa", "Maracas", "Whistle", "Whistle 2", "Guiro", "Guiro 2", "Claves", "Block hi",
  "Block lo", "Cuica mute", "Cuica", "Tri. mute", "Triangle", "Shaker",
];

/** C4 is MIDI 60. */
export function pitchName(pitch: number, drums = false): string {
  return (drums && DRUMS[pitch - FIRST_DRUM]) || `${PITCH_CLASSES[pitch % 12]}${Math.floor(pitch / 12) - 1}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

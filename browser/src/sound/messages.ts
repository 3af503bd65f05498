/** The live MIDI messages that the page plays and hears. */

export const NOTE_OFF = 0x80;
export const NOTE_ON = 0x90;
export const CONTROL = 0xb0;
export const PROGRAM = 0xc0;
export const BEND = 0xe0;

export const VOLUME = 7;
export const PAN = 10;
export const EXPRESSION = 11;
export const SUSTAIN = 64;
export const ALL_SOUND_OFF = 120;
export const ALL_NOTES_OFF = 123;

/** The controller settings that give a bend its range, and then let go of that parameter. */
export function bendRangeOf(semitones: number): [controller: number, value: number][] {
  // prettier-ignore
  return [[101, 0], [100, 0], [6, semitones], [38, 0], [101, 127], [100, 127]];
}

/** From 0. */
export const DRUM_CHANNEL = 9;

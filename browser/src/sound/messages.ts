/** The live MIDI messages that the page plays and hears. */

export const NOTE_OFF = 0x80;
export const NOTE_ON = 0x90;
export const CONTROL = 0xb0;
export const PROGRAM = 0xc0;

export const VOLUME = 7;
export const PAN = 10;
export const EXPRESSION = 11;
export const SUSTAIN = 64;
export const ALL_SOUND_OFF = 120;
export const ALL_NOTES_OFF = 123;

/** From 0. */
export const DRUM_CHANNEL = 9;

/** Plays the shown song a moment ahead of the clock, so that edits and other takes are heard at once. */
import { between, tempoAt, type Note, type Span, type Track } from "../song/song";
import { audible } from "../state/focus";
import { bars, shown } from "../state/work";
import { EXPRESSION, PAN, SUSTAIN, VOLUME } from "./messages";
import { click, clickThrough } from "./metronome";
import { bend, control, prepareBends, strike, type Release } from "./output";

const RESTING_CONTROLS = [
  [VOLUME, 100],
  [PAN, 64],
  [EXPRESSION, 127],
  [SUSTAIN, 0],
] as const;
const SHORTEST_BEATS = 0.05;

interface Sounding {
  trackId: string;
  end: number;
  release?: Release;
}

export class Performance {
  /** The steps that are scheduled but may not have been heard yet. */
  private steps: { time: number; beat: number; end: number; bpm: number }[] = [];
  private sounding: Sounding[] = [];
  private jumped = true;

  /** `beat` and `time` mark how far it is scheduled. */
  constructor(
    public beat: number,
    public time: number,
  ) {}

  /** The beat that is heard at a time. During a count-in it lies before the start. */
  beatAt(time: number): number {
    while (this.steps[1] && this.steps[1].time <= time) this.steps.shift();
    const step = this.steps[0] ?? {
      time: this.time,
      beat: this.beat,
      end: this.beat,
      ...tempoAt(shown.value, this.beat),
    };
    return Math.min(step.beat + ((time - step.time) * step.bpm) / 60, step.end);
  }

  countIn(): void {
    const [count, unit] = shown.value.reading.meter;
    const seconds = (bars.value.pulse * 60) / tempoAt(shown.value, this.beat).bpm;
    for (let pulse = 0; pulse < (4 * count) / unit / bars.value.pulse; pulse++, this.time += seconds) {
      click(pulse === 0, this.time);
    }
  }

  jump(beat: number): void {
    this.hush();
    this.beat = beat;
    this.jumped = true;
  }

  hush(): void {
    for (const { release } of this.sounding.splice(0)) release?.(this.time);
    for (const track of shown.value.tracks) {
      control(track, SUSTAIN, 0, this.time);
      bend(track, 0, this.time);
    }
  }

  /** Schedules up to `seconds` more, but not past `lastBeat` or a change of tempo. */
  advance(seconds: number, lastBeat: number, clicks: boolean): void {
    const { beat: start, time } = this;
    const { bpm, until } = tempoAt(shown.value, start);
    const end = Math.min(start + (seconds * bpm) / 60, lastBeat, until);
    const timeOf = (beat: number) => time + (Math.max(beat - start, 0) * 60) / bpm;
    const starts: [beat: number, act: (time: number) => void][] = [];

    for (const track of shown.value.tracks) {
      if (this.jumped) restoreControls(track, start, time);
      for (const [beat, controller, value] of between(track.controls, [start, end])) {
        starts.push([beat, (at) => control(track, controller, value, at)]);
      }
      for (const [beat, semitones] of between(track.bends ?? [], [start, end])) {
        starts.push([beat, (at) => bend(track, semitones, at)]);
      }
      for (const [onset, duration, pitch, velocity] of this.notesDue(track, [start, end])) {
        const note: Sounding = { trackId: track.id, end: onset + Math.max(duration, SHORTEST_BEATS) };
        this.sounding.push(note);
        starts.push([onset, (at) => (note.release = strike(track, pitch, velocity, at))]);
      }
    }
    const heard = new Set([...audible.value].map((track) => track.id));
    const isOver = (note: Sounding) => note.end <= end || !heard.has(note.trackId);
    const ends: typeof starts = this.sounding
      .filter(isOver)
      .map((note) => [Math.min(note.end, end), (at) => note.release?.(at)]);
    this.sounding = this.sounding.filter((note) => !isOver(note));

    // The sort is stable, so a note ends before the same pitch begins again.
    for (const [beat, act] of [...ends, ...starts].sort((a, b) => a[0] - b[0])) act(timeOf(beat));
    if (clicks) clickThrough([start, end], timeOf);

    this.steps.push({ time, beat: start, end, bpm });
    [this.beat, this.time, this.jumped] = [end, timeOf(end), false];
  }

  /** After a jump, also those that are held across it. */
  private notesDue(track: Track, [start, end]: Span): readonly Note[] {
    if (!audible.value.has(track)) return [];
    const earlier = this.jumped ? between(track.notes, [track.drums ? start - SHORTEST_BEATS : 0, start]) : [];
    const held = earlier.filter(([onset, duration]) => onset + duration > start + SHORTEST_BEATS);
    return [...held, ...between(track.notes, [start, end])];
  }
}

function restoreControls(track: Track, beat: number, time: number): void {
  const earlier = between(track.controls, [0, beat]).map(([, controller, value]) => [controller, value] as const);
  for (const [controller, value] of new Map([...RESTING_CONTROLS, ...earlier])) control(track, controller, value, time);
  prepareBends(track, time);
  bend(track, between(track.bends ?? [], [0, beat]).at(-1)?.[1] ?? 0, time);
}

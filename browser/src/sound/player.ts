/** The transport: play, stop, loop, record, and where the playhead is. */
import { batch, computed, signal } from "@preact/signals";
import type { Span } from "../song/song";
import { cursor, moveCursor, selectedBars } from "../state/focus";
import { tell } from "../state/notices";
import { clicking, looping } from "../state/settings";
import { barCount, bars, shown } from "../state/work";
import { outputDelay, readyOutput } from "./output";
import { Performance } from "./performance";
import { clock, unpackSamples } from "./synth";

const TICK_MS = 25;
/** Seconds. A hidden tab's timers may fire only once a second. */
const AHEAD = { visible: 0.15, hidden: 1.5 };
const LEAD_IN = 0.06;
const PATIENCE_MS = 5000;

export const playing = signal(false);
export const recording = signal(false);
/** In beats; null while stopped. */
export const playhead = signal<number | null>(null);

/** The selected bars, or else the whole song. A recording runs on until it is stopped. */
const played = computed((): Span => {
  if (selectedBars.value) return bars.value.span(selectedBars.value);
  return recording.value ? [0, Infinity] : bars.value.span([0, Math.max(barCount.value - 1, 0)]);
});

let performance: Performance | undefined;
let session = new AbortController();

/** Stops whatever plays, and holds the transport until the signal says that it was stopped in turn. */
export function occupy(): AbortSignal {
  stop();
  playing.value = true;
  return (session = new AbortController()).signal;
}

/** Moves the playhead until the signal ends it. */
export function follow(beatNow: () => number, signal: AbortSignal): void {
  const watchdog = setTimeout(checkClock, PATIENCE_MS);
  signal.addEventListener("abort", () => clearTimeout(watchdog));
  (function frame() {
    if (signal.aborted) return;
    playhead.value = Math.max(beatNow(), 0);
    requestAnimationFrame(frame);
  })();
}

export async function play({ record = false } = {}): Promise<void> {
  const signal = occupy();
  recording.value = record;
  const ready = await readyOutput();
  if (ready) await unpackSamples(shown.value.tracks);
  if (signal.aborted) return;
  if (!ready) return stop();

  const [start, end] = played.value;
  const { beat } = cursor.value;
  // What an earlier performance scheduled cannot be called back, so begin after it.
  const time = Math.max(clock().currentTime + LEAD_IN, performance?.time ?? 0);
  const current = (performance = new Performance(beat >= start && beat < end ? beat : start, time));
  if (record) current.countIn();

  const timer = setInterval(() => schedule(current), TICK_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    current.hush();
  });
  follow(heardBeat, signal);
}

export function stop(): void {
  session.abort();
  batch(() => {
    playing.value = recording.value = false;
    playhead.value = null;
  });
}

export function togglePlay(): void {
  if (playing.value) stop();
  else void play();
}

export function toggleRecord(): void {
  if (recording.value) stop();
  else void play({ record: true });
}

export function seek(beat: number): void {
  moveCursor({ beat });
  if (playhead.value !== null) performance?.jump(beat);
}

/** The beat that reaches the ear now. */
export function heardBeat(): number {
  return performance?.beatAt(clock().currentTime - outputDelay()) ?? 0;
}

function checkClock(): void {
  if (clock().state === "running") return;
  stop();
  tell("The browser gives no sound. Check that speakers or headphones are connected, then press Play again", "error");
}

function schedule(current: Performance): void {
  const now = clock().currentTime;
  const horizon = now + (document.hidden ? AHEAD.hidden : AHEAD.visible);
  current.time = Math.max(current.time, now); // after a stall, go on late rather than all at once
  while (current.time < horizon - 1e-3) {
    const [start, end] = played.value;
    if (current.beat >= end) {
      if (!looping.value) return current.time <= now ? stop() : undefined;
      current.jump(start);
    }
    current.advance(horizon - current.time, end, clicking.value || recording.value);
  }
}

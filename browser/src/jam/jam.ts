/** Playing live with Descant. The jam grows in the roll, and ends as a take. */
import { batch, effect, signal } from "@preact/signals";
import { fitSong, reveal } from "../roll/view";
import { newTrack, tempoAt, type Note, type Track } from "../song/song";
import { listener } from "../sound/input";
import { clickThrough } from "../sound/metronome";
import { outputDelay, readyOutput } from "../sound/output";
import { follow, occupy, stop } from "../sound/player";
import { clock, unpackSamples } from "../sound/synth";
import { describe } from "../state/descant";
import { activeTrack, selectedBars } from "../state/focus";
import { complain, notice } from "../state/notices";
import { clicking, optionsNamed } from "../state/settings";
import { bars, chosen, commit, keepTake, run, song, work } from "../state/work";
import { ask, Conversation, type JamOptions } from "./conversation";
import { Stage } from "./stage";

const LEAD_IN = 0.15;
const REDRAW_MS = 80;
const CLICKS_AHEAD = 0.25;
/** While it lasts, the roll holds only this much of a jam, so that an hour in is as quick as the first bar. */
const BEATS_SHOWN = 128;
const BARS_IN_VIEW = 8;
const PLAYABLE = Array.from({ length: 73 }, (_, index): Note => [0, 0, 24 + index, 90]);

/** What the musician should be doing. Null when there is no jam. */
export const cue = signal<string | null>(null);

export async function jam(): Promise<void> {
  if (run.value) return;
  if (work.value.takes[0]?.task !== "jam") keepTake();
  const over = occupy();
  const own = activeTrack.value;
  const stage = new Stage(newTrack({ name: "You", channel: 1, program: own?.drums ? 0 : (own?.program ?? 0) }));
  const onLost = (error: unknown) => {
    stop();
    complain("The jam stopped", error);
  };
  over.addEventListener("abort", () => finish(stage));
  batch(() => {
    run.value = { takes: [], progress: 0, stop };
    cue.value = "Getting ready…";
    notice.value = selectedBars.value = null;
  });

  try {
    const [{ options: described }, ready] = await Promise.all([describe(), readyOutput()]);
    if (over.aborted) return;
    if (!ready) return stop();
    const wanted = (): JamOptions => ({
      turn: described.jam?.turn?.default,
      ...optionsNamed(Object.keys(described.jam ?? {})),
      bpm: tempoAt(song.value, 0).bpm,
      meter: song.value.reading.meter.join("/"),
    });
    const options = wanted();
    const { tracks = [], play, start = 0 } = await ask({ type: "jam.start", options });
    stage.lineUp(tracks);
    await unpackSamples(stage.tracks.map((track): Track => ({ ...track, notes: PLAYABLE })));
    if (over.aborted) return;

    stage.setClock(options.bpm as number, start, clock().currentTime + LEAD_IN);
    const conversation = new Conversation(stage, options, over, onLost);
    show(stage, conversation, over);
    listen(stage, conversation);
    stage.perform(play);
    over.addEventListener(
      "abort",
      effect(() => conversation.steer(wanted())),
    );
  } catch (error) {
    if (!over.aborted) onLost(error);
  }
}

/** The musician plays along to what reaches the ear, which is a little behind the clock. */
function heardBeat(stage: Stage): number {
  return stage.beatAt(clock().currentTime - outputDelay());
}

function listen(stage: Stage, conversation: Conversation): void {
  listener.value = {
    hear: (message) => conversation.hear([heardBeat(stage), message]),
    strike(pitch, velocity) {
      const end = stage.begin(stage.musician, heardBeat(stage), pitch, velocity);
      return () => end(heardBeat(stage));
    },
  };
}

function show(stage: Stage, conversation: Conversation, over: AbortSignal): void {
  let clicked = 0;
  function redraw(): void {
    const { now } = stage;
    const { mode, turn } = conversation.options;
    batch(() => {
      run.value = { takes: [stage.take(Math.max(now - BEATS_SHOWN, 0))], progress: 0, stop };
      cue.value = now < 0 ? "Counting in…" : mode === "trade" ? turnAt(now, Number(turn)) : "Jamming";
    });
    // A trade has no drums to keep time by.
    const horizon = Math.max(stage.beatAt(clock().currentTime + CLICKS_AHEAD), clicked);
    if (clicking.value || mode === "trade")
      clickThrough([Math.max(clicked, now), horizon], (beat) => stage.timeOf(beat));
    clicked = horizon;
  }
  chosen.value = work.value.takes.length;
  redraw();
  fitSong();
  reveal([0, bars.value.line(BARS_IN_VIEW)]);
  follow(() => heardBeat(stage), over);
  const timer = setInterval(redraw, REDRAW_MS);
  over.addEventListener("abort", () => clearInterval(timer));
}

function turnAt(beat: number, turn: number): string {
  return Math.floor(bars.value.at(beat) / turn) % 2 ? "Descant's turn" : "Your turn";
}

/** The notes are the page's own record, so they are safe even if the link is what ended the jam. */
function finish(stage: Stage): void {
  stage.endAll();
  const whole = stage.take();
  const take = { ...whole, parts: whole.parts.filter((part) => part.notes.length || part.added?.notes.length) };
  batch(() => {
    run.value = listener.value = cue.value = null;
    if (take.parts.length) commit({ takes: [...work.value.takes, take] });
    chosen.value = work.value.takes.length - 1;
    fitSong();
  });
}

/** Tries the graphics card against the processor, on one model. */
import { answer } from "./answer";
import type { Tab } from "./python";
import type { Runner } from "./work";

const TOLERANCE = 0.01; // of a logit
const TIMED_RUNS = 11;
const MARGIN = 0.9; // the card must win by more than chance

export async function agrees(tab: Tab, model: string, card: Runner, wasm: Runner): Promise<boolean> {
  const [theirs, ours] = [await logits(tab, model, card), await logits(tab, model, wasm)];
  return ours.every((logit, i) => Math.abs(logit - theirs[i]!) <= TOLERANCE);
}

export async function isFaster(tab: Tab, model: string, card: Runner, wasm: Runner): Promise<boolean> {
  return (await typicalRun(tab, model, card)) < MARGIN * (await typicalRun(tab, model, wasm));
}

async function logits(tab: Tab, model: string, run: Runner): Promise<number[]> {
  const workout = JSON.stringify({ type: "workout", lanes: 2, length: 4, options: { model } });
  for await (const done of answer(tab.respond(workout, true), { run })) {
    return (JSON.parse(done) as { logits: number[] }).logits;
  }
  throw new Error("the workout gave no answer");
}

/** The median, which leaves out the runs that compile a shader or wait for the user's own request. */
async function typicalRun(tab: Tab, model: string, runner: Runner): Promise<number> {
  const times: number[] = [];
  const run: Runner = async (work) => {
    const start = performance.now();
    const result = await runner(work);
    times.push(performance.now() - start);
    return result;
  };
  const melody = JSON.stringify({ type: "generate", options: { model, parts: "melody", bars: 16, seed: 1 } });
  const events = answer(tab.respond(melody, true), { run, stopped: () => times.length === TIMED_RUNS });
  while (!(await events.next()).done);
  return times.sort((a, b) => a - b)[times.length >> 1]!;
}

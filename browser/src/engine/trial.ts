/** Tries the graphics card against the processor. */
import { answer } from "./answer";
import type { Runner } from "./onnx";
import type { Tab } from "./python";

const WORKOUT = JSON.stringify({ type: "workout", lanes: 2, length: 4 });
const TOLERANCE = 0.01; // of a logit
const PIECE = JSON.stringify({ type: "generate", options: { parts: "melody,chords,bass,drums", bars: 8, seed: 1 } });
const TIMED_RUNS = 11;
const MARGIN = 0.9; // the card must win by more than chance

export async function agrees(tab: Tab, card: Runner, wasm: Runner): Promise<boolean> {
  const [theirs, ours] = [await logits(tab, card), await logits(tab, wasm)];
  return ours.every((logit, i) => Math.abs(logit - theirs[i]!) <= TOLERANCE);
}

export async function isFaster(tab: Tab, card: Runner, wasm: Runner): Promise<boolean> {
  return (await typicalRun(tab, card)) < MARGIN * (await typicalRun(tab, wasm));
}

async function logits(tab: Tab, runner: Runner): Promise<number[]> {
  for await (const done of answer(tab, WORKOUT, runner)) return (JSON.parse(done) as { logits: number[] }).logits;
  throw new Error("the workout gave no answer");
}

/** The median, which leaves out the runs that compile a shader or wait for the user's own request. */
async function typicalRun(tab: Tab, runner: Runner): Promise<number> {
  const times: number[] = [];
  const run: Runner["run"] = async (block, slots) => {
    const start = performance.now();
    const result = await runner.run(block, slots);
    times.push(performance.now() - start);
    return result;
  };
  const events = answer(tab, PIECE, { ...runner, run }, () => times.length === TIMED_RUNS);
  while (!(await events.next()).done);
  return times.sort((a, b) => a - b)[times.length >> 1]!;
}

/** Tries the graphics card against the processor. */
import { answer } from "./answer";
import type { Runner } from "./onnx";
import type { Tab } from "./python";

const WORKOUT = JSON.stringify({ type: "workout", lanes: 2, length: 8 });
const TOLERANCE = 0.05; // of a logit; cards may round sines more coarsely than processors do
const PIECE = JSON.stringify({ type: "generate", options: { parts: "melody,chords,bass,drums", bars: 4, seed: 1 } });
const MARGIN = 0.9; // the card must win by more than chance

export async function agrees(tab: Tab, card: Runner, reference: Runner | undefined): Promise<boolean> {
  const [theirs, ours] = [await logits(tab, card), await logits(tab, reference)];
  return ours.every((logit, i) => Math.abs(logit - theirs[i]!) <= TOLERANCE);
}

/** Each writes the same piece twice, as a card's first try compiles its shaders. A slow card is cut short. */
export async function isFaster(tab: Tab, card: Runner, reference: Runner | undefined): Promise<boolean> {
  const limit = MARGIN * Math.min(await timed(tab, reference, Infinity), await timed(tab, reference, Infinity));
  return (await timed(tab, card, 4 * limit)) < limit || (await timed(tab, card, limit)) < limit;
}

async function logits(tab: Tab, runner: Runner | undefined): Promise<number[]> {
  for await (const done of answer(tab, WORKOUT, runner)) return (JSON.parse(done) as { logits: number[] }).logits;
  throw new Error("the workout gave no answer");
}

async function timed(tab: Tab, runner: Runner | undefined, limit: number): Promise<number> {
  const start = performance.now();
  const events = answer(tab, PIECE, runner, () => performance.now() - start > limit);
  while (!(await events.next()).done);
  return performance.now() - start;
}

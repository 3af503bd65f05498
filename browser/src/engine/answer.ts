/** Drives one request through the Python side, running the blocks that it hands out. */
import type { Runner } from "./onnx";
import type { Tab } from "./python";
import { Slots } from "./slots";

const BUSY_MS = 2; // before a played note, a cancel or another request gets a turn

/** Yields the events, as JSON text, until the last one or until `stopped`. Without a `runner`, NumPy does the work. */
export async function* answer(tab: Tab, request: string, runner: Runner | undefined, stopped = () => false) {
  const answering = tab.respond(request, runner !== undefined);
  let slots: Slots | undefined;
  let states: Float32Array | undefined;
  let busySince = performance.now();
  try {
    while (!stopped()) {
      const { done, value } = answering.next(states);
      if (done) return;
      states = undefined;
      if (typeof value === "string") yield value;
      else if (value && runner) {
        const { capacity, slot, kept } = value;
        if (!slots || slot === 0) {
          slots?.release(); // a request may use several caches, one after another
          slots = new Slots(runner.tables, capacity);
        }
        if (kept) slots.compact(kept);
        const [result, newCache] = await runner.run(value, slots);
        slots.write(slot, newCache);
        states = result;
      }
      if (performance.now() - busySince > BUSY_MS) {
        await readMessages();
        busySince = performance.now();
      }
    }
  } finally {
    slots?.release();
    answering.destroy();
  }
}

/** A timer would do, but browsers stretch those, to a second in a hidden tab. */
function readMessages(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}

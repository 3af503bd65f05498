/** Drives one request through the Python side, doing the work that it hands out. */
import type { Answering } from "./python";
import { Slots } from "./slots";
import type { Outputs, Runner } from "./work";

const BUSY_MS = 2; // before a played note, a cancel or another request gets a turn

export interface Helpers {
  run?: Runner;
  install?: (pack: string) => Promise<void>;
  stopped?: () => boolean;
}

/** Yields the events, as JSON text, until the last one or until `stopped`. */
export async function* answer(answering: Answering, { run, install, stopped }: Helpers) {
  let slots: Slots | undefined;
  let outputs: Outputs | undefined;
  let busySince = performance.now();
  try {
    while (!stopped?.()) {
      const { done, value } = answering.next(outputs);
      if (done) return;
      outputs = undefined;
      if (typeof value === "string") yield value;
      else if (value && "pack" in value) await install!(value.pack);
      else if (value && "feeds" in value) outputs = await run!(value);
      else if (value) {
        if (!slots || value.slot === 0) {
          slots?.release(); // a request may use several caches, one after another
          slots = new Slots(value.tables, value.capacity);
        }
        if (value.kept) slots.compact(value.kept);
        outputs = await run!({ ...value, slots });
        slots.write(value.slot, outputs.new_cache!);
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
export function readMessages(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}

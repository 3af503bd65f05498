/** The models' graphs on ONNX Runtime Web: on the processor, or on the graphics card. */
import type * as Ort from "onnxruntime-common";
import type { Files } from "./files";
import type { Tab } from "./python";
import { Sessions } from "./sessions";
import { HEAD_SIZE, type Slots } from "./slots";
import type { Block, Outputs, Runner, Work } from "./work";

/** The tensors of a block that lie differently on a processor and on a card. */
type CacheFeeds = (block: Block & { slots: Slots }) => [seesSlots: Float32Array, tables: Ort.Tensor[]];

export async function openWasm(files: Files, tab: Tab): Promise<Runner> {
  const { ort, sessions } = await open(files, tab, "wasm", { executionProviders: ["wasm"] });
  const cacheFeeds: CacheFeeds = ({ first, last, sees_slots, slots }) => {
    const rows = slots.tables.map((table) => table.subarray(first * HEAD_SIZE, last * HEAD_SIZE));
    return [sees_slots, rows.map((data) => new ort.Tensor(data, [last - first, HEAD_SIZE]))];
  };
  return inTurn((work) => run(ort, sessions, work, cacheFeeds));
}

/** `onLost` is told if the card stops working; runs then fail. */
export async function openWebGpu(files: Files, tab: Tab, onLost: () => void): Promise<Runner> {
  if (!(await navigator.gpu?.requestAdapter())) throw new Error("this browser offers no WebGPU");
  const { ort, sessions } = await open(files, tab, "webgpu", {
    executionProviders: ["webgpu"],
    preferredOutputLocation: "gpu-buffer", // so that all outputs are read back in one wait
  });
  const device = await ort.env.webgpu.device;

  // A tensor starts where its buffer does, so the card also gets the earlier slots, which no step sees.
  const cacheFeeds: CacheFeeds = ({ first, last, slot, count, sees_slots, slots }) => {
    const widened = new Float32Array(count * last);
    for (let step = 0; step < count; step++) {
      widened.set(sees_slots.subarray(step * (last - first), (step + 1) * (last - first)), step * last + first);
    }
    const shape = { dataType: "float32", dims: [last, HEAD_SIZE] } as const;
    return [widened, slots.onDevice(device, slot).map((buffer) => ort.Tensor.fromGpuBuffer(buffer, shape))];
  };

  // A run on a lost device may never end, or end with zeros.
  let lost = false;
  let abandon: ((error: Error) => void) | undefined;
  function fail() {
    lost = true;
    abandon?.(new Error("the graphics card was lost"));
    onLost();
  }
  void device.lost.then(fail);
  device.addEventListener("uncapturederror", fail);
  return inTurn(
    (work) =>
      new Promise((resolve, reject) => {
        abandon = reject;
        if (lost) fail();
        else run(ort, sessions, work, cacheFeeds).then(resolve, reject);
      }),
  );
}

/** With a session for the model that the next request is likely to use. */
async function open(files: Files, tab: Tab, name: "wasm" | "webgpu", options: Ort.InferenceSession.SessionOptions) {
  const [ort, wasmBinary] = await Promise.all([files.script<typeof Ort>(`${name}.js`), files.bytes(`${name}.wasm`)]);
  ort.env.wasm.wasmBinary = wasmBinary;
  ort.env.wasm.numThreads = 1; // more would need headers that a plain file host does not send
  const sessions = new Sessions(tab, (graph, externalData) =>
    ort.InferenceSession.create(graph, { ...options, externalData, logSeverityLevel: 3 }),
  );
  await sessions.get(tab.likely_session());
  return { ort, sessions };
}

async function run(ort: typeof Ort, sessions: Sessions, work: Work, cacheFeeds: CacheFeeds): Promise<Outputs> {
  const session = await sessions.get(work.session);
  const feeds: Record<string, Ort.Tensor> = {};
  if ("feeds" in work) {
    for (const [name, data, dims] of work.feeds) {
      feeds[name] = new ort.Tensor(data instanceof Int32Array ? "int32" : "float32", data, dims);
    }
  } else {
    const { count, steps, sees_steps, wanted } = work;
    const [seesSlots, tables] = cacheFeeds(work);
    feeds.steps = new ort.Tensor(steps, [count, steps.length / count]);
    feeds.sees_slots = new ort.Tensor(seesSlots, [count, 1, seesSlots.length / count]);
    feeds.sees_steps = new ort.Tensor(sees_steps, [count, 1, count]);
    feeds.wanted = new ort.Tensor(wanted);
    session.inputNames.filter((name) => !(name in feeds)).forEach((name, i) => (feeds[name] = tables[i]!));
  }
  const outputs = Object.entries(await session.run(feeds));
  const read = outputs.map(async ([name, tensor]) => [name, (await tensor.getData(true)) as Float32Array] as const);
  return Object.fromEntries(await Promise.all(read));
}

/** Overlapping calls would hang the runtime. */
function inTurn(runner: Runner): Runner {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(() => runner(work));
    last = result.catch(() => undefined);
    return result;
  };
}

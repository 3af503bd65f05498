/** The exported graph on ONNX Runtime Web: on the processor, or on the graphics card. */
import type * as Ort from "onnxruntime-common";
import type { Files } from "./files";
import { HEAD_SIZE, type Block, type Slots } from "./slots";

export interface Runner {
  /** How many tables the graph's cache has. */
  tables: number;
  /** Reads `slots` and leaves them unchanged. */
  run(block: Block, slots: Slots): Promise<[states: Float32Array, newCache: Float32Array]>;
}

export interface Model {
  graph: Uint8Array;
  weights: Uint8Array;
}

export async function openWasm(files: Files, model: Promise<Model>): Promise<Runner> {
  const { ort, session, cacheNames } = await open(files, "wasm", model, { executionProviders: ["wasm"] });
  return inTurn(cacheNames.length, async (block, slots) => {
    const { first, last } = block;
    const feeds = stepFeeds(ort, block);
    cacheNames.forEach((name, i) => {
      const rows = slots.tables[i]!.subarray(first * HEAD_SIZE, last * HEAD_SIZE);
      feeds[name] = new ort.Tensor("float32", rows, [last - first, HEAD_SIZE]);
    });
    return results(await session.run(feeds));
  });
}

/** `onLost` is told if the card stops working; runs then fail. */
export async function openWebGpu(files: Files, model: Promise<Model>, onLost: () => void): Promise<Runner> {
  if (!(await navigator.gpu?.requestAdapter())) throw new Error("this browser offers no WebGPU");
  const { ort, session, cacheNames } = await open(files, "webgpu", model, {
    executionProviders: ["webgpu"],
    preferredOutputLocation: "gpu-buffer", // so that both outputs are read back in one wait
  });
  const device = await ort.env.webgpu.device;

  async function run(block: Block, slots: Slots) {
    // A tensor starts where its buffer does, so the card also gets the earlier slots, which no step sees.
    const { first, last, slot, count } = block;
    const sees_slots = new Float32Array(count * last);
    for (let step = 0; step < count; step++) {
      sees_slots.set(
        block.sees_slots.subarray(step * (last - first), (step + 1) * (last - first)),
        step * last + first,
      );
    }
    const feeds = stepFeeds(ort, { ...block, sees_slots });
    slots.onDevice(device, slot).forEach((buffer, i) => {
      feeds[cacheNames[i]!] = ort.Tensor.fromGpuBuffer(buffer, { dataType: "float32", dims: [last, HEAD_SIZE] });
    });
    return results(await session.run(feeds));
  }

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
    cacheNames.length,
    (block, slots) =>
      new Promise((resolve, reject) => {
        abandon = reject;
        if (lost) fail();
        else run(block, slots).then(resolve, reject);
      }),
  );
}

async function open(
  files: Files,
  name: "wasm" | "webgpu",
  model: Promise<Model>,
  options: Ort.InferenceSession.SessionOptions,
) {
  const [ort, wasmBinary, { graph, weights }] = await Promise.all([
    files.script<typeof Ort>(`${name}.js`),
    files.bytes(`${name}.wasm`),
    model,
  ]);
  ort.env.wasm.wasmBinary = wasmBinary;
  ort.env.wasm.numThreads = 1; // more would need headers that a plain file host does not send
  const externalData = [{ path: "weights.npz", data: weights }];
  const session = await ort.InferenceSession.create(graph, { ...options, externalData, logSeverityLevel: 3 });
  return { ort, session, cacheNames: session.inputNames.filter((input) => /^(keys|values)_/.test(input)) };
}

function stepFeeds(ort: typeof Ort, block: Block): Record<string, Ort.Tensor> {
  const { count, steps, sees_slots, sees_steps, wanted } = block;
  return {
    steps: new ort.Tensor("int32", steps, [count, steps.length / count]),
    sees_slots: new ort.Tensor("float32", sees_slots, [count, 1, sees_slots.length / count]),
    sees_steps: new ort.Tensor("float32", sees_steps, [count, 1, count]),
    wanted: new ort.Tensor("int32", wanted),
  };
}

function results(outputs: Ort.InferenceSession.ReturnType) {
  const read = (name: string) => outputs[name]!.getData(true) as Promise<Float32Array>;
  return Promise.all([read("states"), read("new_cache")]);
}

/** Overlapping runs of one session would hang it. */
function inTurn(tables: number, run: Runner["run"]): Runner {
  let last: Promise<unknown> = Promise.resolve();
  return {
    tables,
    run(block, slots) {
      const result = last.then(() => run(block, slots));
      last = result.catch(() => undefined);
      return result;
    },
  };
}

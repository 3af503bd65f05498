/** The worker: loads Descant's core and answers requests as a bridge would. */
import { answer } from "./answer";
import { Engines } from "./engines";
import { Files } from "./files";
import type { EngineChoice, FromWorker, ProtocolRequest, Site, ToWorker } from "./messages";
import { causeOf, failedToLoad } from "./messages";
import { openWasm } from "./onnx";
import { startPython, type Tab } from "./python";

const DOWNLOADING = 0.8; // the share of the progress bar; the rest is Python's start
const post = (message: FromWorker) => postMessage(message);
const underWay = new Set<unknown>();
let choice: EngineChoice = "auto";
let failed = false;
let loaded: { tab: Tab; engines: Engines } | undefined;

async function load(site: Site) {
  let told = 0;
  const files = new Files(site, (share) => {
    const percent = Math.floor(100 * share);
    if (loaded || failed || percent <= told) return;
    told = percent;
    const message = share < 1 ? "Loading the model…" : "Starting the model…";
    post({ state: "loading", progress: share * DOWNLOADING, engine: null, message });
  });
  const weights = files.bytes("weights.npz");
  const model = Promise.all([files.bytes("graph.onnx"), weights]).then(([graph, weights]) => ({ graph, weights }));
  const [tab, wasm] = await Promise.all([startPython(files, weights), openWasm(files, model).catch(console.warn)]);
  const engines = new Engines(tab, files, model, wasm ?? undefined, (engine, message) =>
    post({ state: "ready", progress: 1, engine, message }),
  );
  loaded = { tab, engines };
  engines.choose(choice);
}

function giveUp(error: unknown) {
  failed = true;
  post(failedToLoad(error));
}

async function respond(text: string, { tab, engines }: NonNullable<typeof loaded>) {
  const { type, id } = JSON.parse(text) as ProtocolRequest;
  if (type === "cancel") {
    underWay.delete(id);
    return post(JSON.stringify({ event: "cancelled", id }));
  }
  underWay.add(id);
  let wrote = false;
  try {
    for await (const event of answer(tab, text, engines.runner, () => !underWay.has(id))) {
      wrote ||= event.startsWith('{"event": "take"');
      post(event);
    }
  } catch (error) {
    console.error(error);
    const message = `Descant failed (${causeOf(error)}). Try again, or reload the page.`;
    post(JSON.stringify({ event: "error", id, message }));
  }
  underWay.delete(id);
  if (wrote && !tab.is_live()) engines.measureCard(); // opening a card would hold up a jam
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if (typeof data === "string") return loaded && respond(data, loaded); // the page sends none before `ready`
  choice = data.choice;
  if (data.site) load(data.site).catch(giveUp);
  else loaded?.engines.choose(choice);
};

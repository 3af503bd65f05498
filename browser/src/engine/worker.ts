/** The worker: loads Descant's core and answers requests as a bridge would. */
import { answer } from "./answer";
import { Chores } from "./chores";
import { Engines } from "./engines";
import { Files } from "./files";
import type { EngineChoice, FromWorker, ProtocolRequest, Site, ToWorker } from "./messages";
import { causeOf, failedToLoad } from "./messages";
import { startPython, type Tab } from "./python";
import { DownloadError, Shelf } from "./shelf";

const DOWNLOADING = 0.8; // the share of the progress bar; the rest is Python's start
const post = (message: FromWorker) => postMessage(message);
const isLive = (type: unknown) => /^(jam|query)(\.|$)/.test(String(type));
const underWay = new Set<unknown>();
let liveTurn = Promise.resolve();
let choice: EngineChoice = "auto";
let failed = false;
let loaded: { tab: Tab; engines: Engines; shelf: Shelf; chores: Chores } | undefined;

async function load(site: Site) {
  let told = 0;
  const files = new Files(site, (share) => {
    const percent = Math.floor(100 * share);
    if (loaded || failed || percent <= told) return;
    told = percent;
    const message = share < 1 ? "Loading the model…" : "Starting the model…";
    post({ state: "loading", progress: share * DOWNLOADING, engine: null, message });
  });
  const { tab, unpack } = await startPython(files);
  const engines = new Engines(tab, files, report);
  loaded = { tab, engines, shelf: new Shelf(files, unpack, report), chores: new Chores(tab, engines, site) };
  engines.choose(choice);
}

function report() {
  const { engines, shelf } = loaded!;
  post({ state: "ready", progress: 1, engine: engines.running, message: shelf.remark || engines.remark });
}

function giveUp(error: unknown) {
  failed = true;
  post(failedToLoad(error));
}

function receive(text: string) {
  const { type, id } = JSON.parse(text) as ProtocolRequest;
  if (type === "cancel") {
    underWay.delete(id);
    return post(JSON.stringify({ event: "cancelled", id }));
  }
  underWay.add(id);
  // A jam's requests keep their order, even when one waits for a download.
  if (isLive(type)) liveTurn = liveTurn.then(() => respond(text, id, true));
  else void respond(text, id, false);
}

async function respond(text: string, id: unknown, live: boolean) {
  const { tab, engines, shelf, chores } = loaded!; // the page sends no request before `ready`
  let wrote = false;
  chores.beforeRequest();
  try {
    const run = engines.runner;
    const answering = live ? tab.respond_live(text) : tab.respond(text, run !== undefined);
    const stopped = () => !live && !underWay.has(id);
    for await (const event of answer(answering, { run, install: shelf.install, stopped })) {
      wrote ||= event.startsWith('{"event": "take"');
      post(event);
    }
  } catch (error) {
    post(JSON.stringify({ event: "error", id, ...refusal(error) }));
  }
  underWay.delete(id);
  chores.afterRequest(wrote);
}

function refusal(error: unknown) {
  if (error instanceof DownloadError) return { field: error.field, message: error.message };
  console.error(error);
  return { message: `Descant failed (${causeOf(error)}). Try again, or reload the page.` };
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if (typeof data === "string") return loaded && receive(data);
  choice = data.choice;
  if (data.site) load(data.site).catch(giveUp);
  else loaded?.engines.choose(choice);
};

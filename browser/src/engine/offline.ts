/** The service worker. Online, the page is always the host's newest; offline, it is the last build that was kept whole. */
import { fetchKept, fetchRuntime, openKept } from "./kept";

// `descant site` writes it above this script. The `optional` paths are kept once they are used.
declare const SITE: { build: string; paths: string[]; optional: string[] };

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const worker = self as unknown as {
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
};

const HOME = new URL(".", location.href).href;
const isRuntime = (path: string) => path.startsWith("runtime/");
const keyOf = (path: string) => new URL(isRuntime(path) ? path : `${path}?${SITE.build}`, HOME).href;
const fetchNewest = (path: string) => fetch(path, { cache: "no-cache" });
// A host may redirect index.html, and a page may not be opened from an answer that was redirected.
const direct = (response: Response) => new Response(response.body, response);

async function keepEverything() {
  const kept = await openKept();
  for (const path of SITE.paths.filter((path) => !SITE.optional.includes(path))) {
    if (await kept.match(keyOf(path))) continue;
    const response = await (isRuntime(path) ? fetchRuntime(path) : fetchNewest(path));
    if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
    await kept.put(keyOf(path), direct(response));
  }
  await worker.skipWaiting();
}

async function dropOtherBuilds() {
  const kept = await openKept();
  const current = new Set(SITE.paths.map(keyOf));
  for (const request of await kept.keys()) if (!current.has(request.url)) await kept.delete(request);
  await worker.clients.claim();
}

async function newestOrKept(path: string): Promise<Response> {
  const response = await fetchNewest(path).catch(() => undefined);
  if (response?.ok) return direct(response);
  return (await (await openKept()).match(keyOf(path))) ?? response ?? Response.error();
}

worker.addEventListener("install", (event) => event.waitUntil(keepEverything()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOtherBuilds()));
worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (!(origin + pathname).startsWith(HOME)) return;
  const path = decodeURI((origin + pathname).slice(HOME.length)) || "index.html";
  if (SITE.paths.includes(path)) event.respondWith(isRuntime(path) ? fetchKept(keyOf(path)) : newestOrKept(path));
});

/** The page's end of the worker. */
import type { EngineChoice, FromWorker, Listener, ProtocolEvent, Site, ToWorker, Transport } from "./messages";
import { failedToLoad } from "./messages";

export function startWorker(site: Site, choice: EngineChoice, listener: Listener): Transport {
  const worker = new Worker("worker.js", { type: "module" });
  const post = (message: ToWorker) => worker.postMessage(message);
  let started = false;

  // Later errors come from a graphics card's callbacks, and the worker outlives them.
  worker.onerror = ({ message }) => {
    if (!started) listener.onStatus(failedToLoad(message || "its worker did not start"));
  };
  worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
    if (typeof data === "string") return listener.onEvent(JSON.parse(data) as ProtocolEvent);
    listener.onStatus(data);
    if (started || data.state !== "ready") return;
    started = true;
    // Only now, so that the rest of the site does not compete with what the first notes need.
    navigator.serviceWorker?.register("offline.js").catch(console.warn);
  };
  post({ site, choice });
  return { send: (request) => post(JSON.stringify(request)), choose: (choice) => post({ choice }) };
}

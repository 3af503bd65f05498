/** The page's end of the worker. */
import type { EngineChoice, FromWorker, Listener, ProtocolEvent, Site, ToWorker, Transport } from "./messages";
import { failedToLoad } from "./messages";

export function startWorker(site: Site, choice: EngineChoice, listener: Listener): Transport {
  const worker = new Worker("worker.js", { type: "module" });
  const post = (message: ToWorker) => worker.postMessage(message);
  let offlineCopy: Promise<unknown> | undefined;

  worker.onerror = ({ message }) => listener.onStatus(failedToLoad(message || "its worker did not start"));
  worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
    if (typeof data === "string") return listener.onEvent(JSON.parse(data) as ProtocolEvent);
    listener.onStatus(data);
    // Only now, so that the rest of the site does not compete with what the first notes need.
    if (data.state === "ready") offlineCopy ??= navigator.serviceWorker?.register("offline.js").catch(console.warn);
  };
  post({ site, choice });
  return { send: (request) => post(JSON.stringify(request)), choose: (choice) => post({ choice }) };
}

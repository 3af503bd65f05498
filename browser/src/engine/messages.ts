/** What passes between the page and whatever answers it. */

/** A request of the protocol, without its `id`. */
export interface ProtocolRequest {
  type: string;
  [field: string]: unknown;
}

export interface ProtocolEvent {
  event: string;
  id?: number | null;
  [field: string]: unknown;
}

export const TAB_ENGINES = ["webgpu", "wasm", "numpy"] as const;
export type TabEngine = (typeof TAB_ENGINES)[number];
export type EngineChoice = "auto" | TabEngine;

export interface Status {
  /** While `loading`, requests wait. While `offline` (no bridge, or the worker failed) they fail with `message`. */
  state: "loading" | "ready" | "offline";
  /** How much is loaded, from 0 to 1. */
  progress: number;
  /** The engine that writes the notes. `native` is the bridge's. */
  engine: TabEngine | "native" | null;
  /** For the user: what is loading, why an engine was left, or what to do. May be empty. */
  message: string;
}

export function failedToLoad(error: unknown): Status {
  const message = `Descant could not load (${causeOf(error)}). Check the connection, and reload the page in a recent browser.`;
  return { state: "offline", progress: 0, engine: null, message };
}

/** The last line, which in a Python traceback is the one that matters. */
export function causeOf(error: unknown): string {
  return (
    String((error as Partial<Error> | undefined)?.message ?? error)
      .trim()
      .split("\n")
      .at(-1) ?? ""
  );
}

/** Besides requests, the bridge and the worker both take `cancel`. */
export interface Transport {
  send(message: ProtocolRequest): void;
  choose?(choice: EngineChoice): void;
}

export interface Listener {
  onEvent(event: ProtocolEvent): void;
  onStatus(status: Status): void;
}

/** site.json, which `descant site` writes. A bridge serves one that says only `bridge: true`. */
export interface Site {
  bridge: boolean;
  /** The default, which is downloaded at the start. */
  model: string;
  runtime: Record<string, { url: string; bytes: number }>;
  /** No host has this file. The worker makes it, and keeps it under this address. */
  compiled: string;
}

/** Requests and events travel as JSON text, as they do to and from a bridge. The first message holds the site. */
export type ToWorker = string | { site?: Site; choice: EngineChoice };
export type FromWorker = string | Status;

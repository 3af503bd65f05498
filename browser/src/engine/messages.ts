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

/** Besides requests, the bridge and the worker both take `cancel`; the worker also takes `engine`. */
export interface Transport {
  send(message: ProtocolRequest): void;
}

export interface Listener {
  onEvent(event: ProtocolEvent): void;
  onStatus(status: Status): void;
}

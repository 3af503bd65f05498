/** The page's one way to Descant: through the bridge if `descant serve` served the page, else through a worker. */
import { signal, type ReadonlySignal } from "@preact/signals";
import { recallChoice, rememberChoice } from "./choice";
import type { EngineChoice, Listener, ProtocolEvent, ProtocolRequest, Site, Status, Transport } from "./messages";
import { failedToLoad } from "./messages";
import { connectToBridge } from "./socket";
import { startWorker } from "./tab";

export type { EngineChoice, ProtocolEvent, ProtocolRequest, Status };

/** An `error` event, or a lost link. Its message is written for the user. */
export class RequestError extends Error {
  constructor(
    message: string,
    readonly field = "",
  ) {
    super(message);
  }
}

export interface Link {
  status: ReadonlySignal<Status>;
  /** Whether a bridge serves the page. Without one there are no DAWs; with one there is no choice of engine. */
  bridge: ReadonlySignal<boolean>;
  /** The DAWs connected to the bridge. */
  daws: ReadonlySignal<readonly string[]>;
  /** The user's override, which is remembered. `status.engine` is what really runs. */
  choice: ReadonlySignal<EngineChoice>;
  choose(choice: EngineChoice): void;
  /**
   * Resolves with the `done` event, after `onEvent` has had all before it, or rejects with a RequestError.
   * Aborting `signal` stops the work and resolves at once with `{event: "cancelled"}`.
   */
  request(
    request: ProtocolRequest,
    options?: { onEvent?: (event: ProtocolEvent) => void; signal?: AbortSignal },
  ): Promise<ProtocolEvent>;
}

export function openLink(): Link {
  const status = signal<Status>({ state: "loading", progress: 0, engine: null, message: "" });
  const bridge = signal(false);
  const daws = signal<readonly string[]>([]);
  const choice = signal(recallChoice());
  const pending = new Map<number, (event: ProtocolEvent) => void>();
  const unsent = new Map<number, ProtocolRequest>();
  let transport: Transport | undefined;
  let lastId = 0;

  function dispatch() {
    const { state, message } = status.peek();
    if (state === "offline") {
      daws.value = [];
      for (const answer of pending.values()) answer({ event: "error", message });
    } else if (state === "ready") {
      for (const [id, request] of unsent) transport?.send({ ...request, id });
      unsent.clear();
    }
  }

  const listener: Listener = {
    onEvent(event) {
      if (event.event === "daws") daws.value = event.daws as string[];
      else if (typeof event.id === "number") pending.get(event.id)?.(event);
    },
    onStatus(next) {
      status.value = next;
      dispatch();
    },
  };

  async function connect() {
    const site = (await (await fetch(`site.json${location.search}`)).json()) as Site;
    bridge.value = site.bridge;
    transport = site.bridge ? connectToBridge(listener) : startWorker(site, choice.peek(), listener);
  }
  connect().catch((error) => listener.onStatus(failedToLoad(error)));

  return {
    status,
    bridge,
    daws,
    choice,
    choose(next) {
      choice.value = next;
      transport?.choose?.(next);
      rememberChoice(next);
    },
    request: (request, { onEvent, signal } = {}) =>
      new Promise((resolve, reject) => {
        const id = ++lastId;
        function answer(event: ProtocolEvent) {
          if (!["done", "cancelled", "error"].includes(event.event)) return onEvent?.(event);
          pending.delete(id);
          unsent.delete(id);
          signal?.removeEventListener("abort", cancel);
          if (event.event === "error") reject(new RequestError(event.message as string, (event.field ?? "") as string));
          else resolve(event);
        }
        function cancel() {
          if (!unsent.has(id)) transport?.send({ type: "cancel", id });
          answer({ event: "cancelled", id });
        }
        if (signal?.aborted) return resolve({ event: "cancelled", id });
        signal?.addEventListener("abort", cancel);
        pending.set(id, answer);
        unsent.set(id, request);
        dispatch();
      }),
  };
}

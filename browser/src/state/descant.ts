/** The link to Descant, and what it says about itself. */
import { computed, effect, signal } from "@preact/signals";
import { openLink, type ProtocolRequest } from "../engine/link";
import type { Clip } from "../song/clip";

export interface Declared {
  /** The shape of its value, as `--help` shows it. Null for a switch. */
  value: string | null;
  help: string;
  default: string | number | boolean | null;
  choices?: string[];
}

export interface Description {
  models: string[];
  parts: string[];
  instruments: string[];
  styles: string[];
  limits: { file_bytes: number; style_bytes: number; styles: number; style_strength: number };
  options: Record<string, Record<string, Declared>>;
}

export const link = openLink();

/** Null until the first answer. */
export const description = signal<Description | null>(null);

export async function describe(): Promise<Description> {
  return description.value ?? describeAnew();
}

async function describeAnew(): Promise<Description> {
  return (description.value = (await link.request({ type: "describe" })) as unknown as Description);
}

export async function inspect(fields: Omit<ProtocolRequest, "type">, signal?: AbortSignal): Promise<Clip | undefined> {
  return (await link.request({ type: "inspect", ...fields }, { signal })).clip as Clip | undefined;
}

const ready = computed(() => link.status.value.state === "ready");

effect(() => {
  // If the link is lost, the status bar says so. The bridge that comes back may have other models and styles.
  if (ready.value) describeAnew().catch(() => {});
});

// A style may have been learned meanwhile, into the bridge's folder.
addEventListener("focus", () => void (link.bridge.value && describeAnew().catch(() => {})));

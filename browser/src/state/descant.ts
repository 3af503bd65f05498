/** The link to Descant, and what it says about itself. */
import { effect, signal } from "@preact/signals";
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
  styles?: string[];
  limits: { file_bytes: number };
  options: Record<string, Record<string, Declared>>;
}

export const link = openLink();

/** Null until the first answer. */
export const description = signal<Description | null>(null);

export async function describe(): Promise<Description> {
  return (description.value ??= (await link.request({ type: "describe" })) as unknown as Description);
}

export async function inspect(fields: Omit<ProtocolRequest, "type">, signal?: AbortSignal): Promise<Clip | undefined> {
  return (await link.request({ type: "inspect", ...fields }, { signal })).clip as Clip | undefined;
}

effect(() => {
  // If the link is lost first, the status bar says so, and this runs again when it is back.
  if (link.status.value.state === "ready") describe().catch(() => {});
});

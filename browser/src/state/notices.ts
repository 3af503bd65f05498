/** What the page tells the musician. */
import { signal } from "@preact/signals";
import { RequestError } from "../engine/link";
import { capitalised } from "../song/names";

export interface Notice {
  kind: "info" | "waiting" | "error";
  text: string;
  /** The option at fault. */
  option?: string;
}

export const notice = signal<Notice | null>(null);

/** For screen readers alone: what the eye would see in the roll. */
export const announcement = signal("");

export function tell(text: string, kind: Notice["kind"] = "info"): void {
  notice.value = { kind, text: sentence(text) };
}

/** Show an error after `lead`, which says what failed. */
export function complain(lead: string, error: unknown, advice = ""): void {
  const field = error instanceof RequestError ? error.field : "";
  const option = /^options\.(\w+)/.exec(field)?.[1];
  const cause = (error instanceof Error ? error.message : String(error)).replace(/^(options\.|(midi|clip): )/, "");
  notice.value = { kind: "error", text: `${lead}: ${sentence(cause, false)} ${advice}`.trim(), option };
}

export function sentence(text: string, opens = true): string {
  return (opens ? capitalised(text) : text).replace(/(?<![.?…])$/, ".");
}

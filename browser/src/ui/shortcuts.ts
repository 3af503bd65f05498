/** The keys that work anywhere on the page. Keys.tsx lists them for the musician. */
import { download } from "../actions/exporting";
import { copySelected, deleteSelected, duplicateSelected, paste, selectAll } from "../actions/notes";
import { write } from "../actions/writing";
import { scrollTo, zoom, ZOOM_STEP } from "../roll/view";
import { panic, pressKey } from "../sound/input";
import { seek, togglePlay, toggleRecord } from "../sound/player";
import { selectedBars, selection } from "../state/focus";
import { notice } from "../state/notices";
import { tool } from "../state/settings";
import { keepTake, redo, run, takes, undo } from "../state/work";
import { audition } from "./Takes";

type Shortcuts = Record<string, (() => unknown) | undefined>;

const ALSO_WHILE_TYPING: Shortcuts = { "ctrl+enter": write, "ctrl+s": download, escape: cancel };
const NOT_WHILE_TYPING: Shortcuts = {
  " ": togglePlay,
  r: toggleRecord,
  m: panic,
  home: () => (seek(0), scrollTo(0)),
  "shift+enter": keepTake,
  "ctrl+z": undo,
  "ctrl+shift+z": redo,
  "ctrl+y": redo,
  "ctrl+a": selectAll,
  "ctrl+c": copySelected,
  "ctrl+x": () => (copySelected(), deleteSelected()),
  "ctrl+v": paste,
  "ctrl+d": duplicateSelected,
  delete: deleteSelected,
  backspace: deleteSelected,
  b: () => (tool.value = tool.value === "draw" ? "select" : "draw"),
  "+": () => zoom(ZOOM_STEP, 1),
  "=": () => zoom(ZOOM_STEP, 1),
  "-": () => zoom(1 / ZOOM_STEP, 1),
  "?": () => document.querySelector<HTMLDialogElement>("dialog#keys")!.showModal(),
};
const ONCE_A_PRESS: unknown[] = [togglePlay, toggleRecord, write, download];

export function listenToShortcuts(): void {
  addEventListener("keydown", (event) => {
    if (event.altKey || document.querySelector("dialog[open]")) return;
    const [name, typing] = [nameOf(event), isTyping(event)];
    if (name === "ctrl+c" && getSelection()?.toString()) return; // someone is copying a message
    const action = ALSO_WHILE_TYPING[name] ?? (typing ? undefined : (NOT_WHILE_TYPING[name] ?? takeKey(name)));
    if (!action && (typing || name.startsWith("ctrl+") || !pressKey(event))) return;
    event.preventDefault();
    // What was typed counts, though the field was not left.
    if (typing && action !== cancel) event.target!.dispatchEvent(new Event("change"));
    if (!(event.repeat && ONCE_A_PRESS.includes(action))) action?.();
  });
  // Firefox presses the focused button when Space comes up.
  addEventListener("keyup", (event) => {
    if (event.key === " " && !document.querySelector("dialog[open]")) event.preventDefault();
  });
}

function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const shifted = shiftKey && /^[a-z]/i.test(key); // for a sign or a digit, Shift is only the way to type it
  return `${ctrlKey || metaKey ? "ctrl+" : ""}${shifted ? "shift+" : ""}${key.toLowerCase()}`;
}

/** A number has no use for a space, so there it still plays. */
function isTyping({ target, key }: KeyboardEvent): boolean {
  const type = target instanceof HTMLInputElement ? target.type : "";
  return type === "text" || (type === "number" && key !== " ") || (type === "range" && key === "Home");
}

function takeKey(name: string): (() => void) | undefined {
  return /^\d$/.test(name) && takes.value.length ? () => audition(Number(name) - 1) : undefined;
}

function cancel(): void {
  if (run.value) run.value.stop();
  else if (notice.value?.kind === "error") notice.value = null;
  else if (selection.value.size) selection.value = new Set();
  else selectedBars.value = null;
}

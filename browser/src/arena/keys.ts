/** The arena's keys. Each is shown on its button. */
import { listen, next, togglePlay, verdict, vote } from "./session";

const KEYS: Record<string, (() => unknown) | undefined> = {
  a: () => listen(0),
  b: () => listen(1),
  " ": togglePlay,
  1: () => vote("a"),
  2: () => vote("tie"),
  3: () => vote("b"),
  n: next,
};

export function listenToKeys(): void {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // Enter presses a focused button. Otherwise it goes on, but never past a match that has no vote.
    const goesOn = event.key === "Enter" && verdict.value && !document.activeElement?.matches("button:enabled, a");
    const action = goesOn ? next : KEYS[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
  // Firefox presses the focused button when Space comes up.
  addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
}

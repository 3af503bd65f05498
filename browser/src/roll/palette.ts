/** The canvas's colours. Warm ones belong to new notes alone, so no track has one. */
import { computed } from "@preact/signals";
import { dark } from "../state/settings";

const DARK = {
  row: "#14161d",
  blackRow: "#101218",
  beatLine: "#ffffff0d",
  barLine: "#ffffff26",
  frame: "#191c25",
  text: "#9aa1b4",
  ink: "#eef0f6",
  whiteKey: "#c9cdd9",
  blackKey: "#22252f",
  keyText: "#2b2f3b",
  fresh: "#ffb02e",
  freshWash: "#ffb02e0b",
  selection: "#7aa2ff",
  selectionWash: "#7aa2ff1a",
};
const LIGHT: typeof DARK = {
  row: "#ffffff",
  blackRow: "#f5f4f0",
  beatLine: "#1b1d260f",
  barLine: "#1b1d2633",
  frame: "#f8f7f3",
  text: "#5d6272",
  ink: "#1b1d26",
  whiteKey: "#ffffff",
  blackKey: "#3a3d49",
  keyText: "#5d6272",
  fresh: "#f26a0f",
  freshWash: "#f26a0f0b",
  selection: "#2f62e0",
  selectionWash: "#2f62e012",
};
const HUES = [255, 175, 300, 355, 135, 215, 278, 155, 328, 235, 195, 115];

export const palette = computed(() => (dark.value ? DARK : LIGHT));

export function trackColour(index: number): string {
  return `oklch(${dark.value ? "0.73 0.14" : "0.58 0.16"} ${HUES[index % HUES.length]})`;
}

/** The musician's choices, which are saved with the work. */
import { computed, signal } from "@preact/signals";
import { doses, styleOption } from "./styles";

export type OptionValue = string | number | boolean;

export const task = signal("continue");
/** By the protocol's option names, shared by all tasks. An option that is absent has its default. */
export const options = signal<Readonly<Record<string, OptionValue>>>({ takes: 3, count_in: 1 });
export const tool = signal<"draw" | "select" | "erase">("draw");
/** In beats; 0 is off. */
export const snap = signal(0.25);
export const looping = signal(true);
export const clicking = signal(false);
export const onlyNew = signal(false);
export const theme = signal<"auto" | "light" | "dark">("auto");

export const SETTINGS = { task, options, tool, snap, looping, clicking, onlyNew, theme, styles: doses };

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(darkScheme.matches);
darkScheme.addEventListener("change", (event) => (systemIsDark.value = event.matches));
export const dark = computed(() => (theme.value === "auto" ? systemIsDark.value : theme.value === "dark"));

export function setOption(name: string, value: OptionValue | undefined): void {
  const others = Object.fromEntries(Object.entries(options.value).filter(([other]) => other !== name));
  options.value = value === undefined || value === "" ? others : { ...others, [name]: value };
}

/** The options that are set, of those named. */
export function optionsNamed(names: readonly string[]): Record<string, unknown> {
  const all = Object.entries({ ...options.value, style: styleOption.value });
  return Object.fromEntries(all.filter(([name, value]) => names.includes(name) && value !== undefined));
}

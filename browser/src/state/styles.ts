/** The styles in use, and the style files that the musician has brought. docs/page.md describes how those are kept. */
import { computed, signal } from "@preact/signals";
import { get, update } from "idb-keyval";

export interface Dose {
  /** A style of Descant's, or one of `styleFiles`. */
  readonly name: string;
  readonly strength: number;
}

/** In base64, by file name. */
type Files = Readonly<Record<string, string>>;

// Apart from the work, which is saved at every edit.
const KEY = "descant-styles";
const VERSION = 1;

export const doses = signal<readonly Dose[]>([]);
export const styleFiles = signal<Files>({});

/** A request's `options.style`. It stays the same object until a style changes, which is how a jam knows to steer. */
export const styleOption = computed(() =>
  doses.value.length ? doses.value.map((dose) => ({ ...dose, data: styleFiles.value[dose.name] })) : undefined,
);

export function setStrength(name: string, strength: number): void {
  const at = doses.value.findIndex((dose) => dose.name === name);
  doses.value = at < 0 ? [...doses.value, { name, strength }] : doses.value.with(at, { name, strength });
}

export function dropDose(name: string): void {
  doses.value = doses.value.filter((dose) => dose.name !== name);
}

export async function restoreStyleFiles(): Promise<void> {
  styleFiles.value = filesIn(await get(KEY));
}

/** Without data, forgets the file. It changes what is stored and not what this tab last saw, so no other's file is lost. */
export async function storeStyleFile(name: string, data?: string): Promise<void> {
  const changed = (files: Files): Files =>
    data ? { ...files, [name]: data } : Object.fromEntries(Object.entries(files).filter(([other]) => other !== name));
  styleFiles.value = changed(styleFiles.value);
  await update(KEY, (stored) => ({ version: VERSION, files: changed(filesIn(stored)) }));
}

function filesIn(stored: unknown = { version: VERSION, files: {} }): Files {
  const { version, files } = stored as { version: number; files: Files };
  if (version !== VERSION) throw new Error("the style files were saved by a newer Descant");
  return files;
}

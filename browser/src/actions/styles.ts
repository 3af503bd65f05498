/** Brings style files in, and forgets them. */
import { describe, description, link } from "../state/descant";
import { complain, tell } from "../state/notices";
import { doses, dropDose, setStrength, storeStyleFile } from "../state/styles";
import { base64Of } from "./files";

export const STYLE_SUFFIX = ".npz";

export function hasRoomForStyle(): boolean {
  return doses.value.length < description.value!.limits.styles;
}

/** A file of the same name is replaced and keeps its strength, as after learning again. */
export async function addStyleFile(file: File): Promise<void> {
  // The suffix keeps a file's name apart from those of Descant's own styles.
  const name = file.name.replace(/(\.npz)?$/i, STYLE_SUFFIX);
  let data;
  tell(`Reading ${file.name}…`, "waiting");
  try {
    data = await base64Of(file, (await describe()).limits.style_bytes);
    await tryOn({ name, data });
  } catch (error) {
    const cause = (error as Error).message.replace("options.style: ", "").replace(`${name}: `, "");
    return complain(`${file.name} cannot be used as a style`, cause, "Make one with: descant learn FOLDER -o me.npz");
  }

  const inUse = doses.value.some((dose) => dose.name === name);
  const usable = inUse || hasRoomForStyle();
  tell(usable ? `The style ${name} is in use from the next notes on` : `Remove a style to make room for ${name}`);
  const storing = storeStyleFile(name, data);
  if (usable && !inUse) setStrength(name, 1);
  await storing.catch((error) => complain(`${name} will be gone after a reload`, error));
}

export function forgetStyleFile(name: string): void {
  dropDose(name);
  storeStyleFile(name).catch((error) => complain(`${name} will be back after a reload`, error));
}

/** By a request's first event, the file has been read and its model found. At strength 0, nothing is merged. */
async function tryOn(style: { name: string; data: string }): Promise<void> {
  const started = new AbortController();
  await link.request(
    { type: "generate", options: { bars: 1, parts: "melody", style: { ...style, strength: 0 } } },
    { signal: started.signal, onEvent: () => started.abort() },
  );
}

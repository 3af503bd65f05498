/** Files to and from the protocol's base64. */
import { RequestError } from "../engine/link";

/** `limit` is in bytes. */
export function base64Of(file: File, limit: number): Promise<string> {
  return new Promise((resolve, reject) => {
    if (!file.size) throw new RequestError("the file is empty");
    if (file.size > limit) throw new RequestError(`it is larger than ${limit / 1e6} MB, the limit`);
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(",").at(-1)!);
    reader.onerror = () => reject(reader.error!);
    reader.readAsDataURL(file);
  });
}

export function midiUrl(midi: string): string {
  const bytes = Uint8Array.from(atob(midi), (character) => character.charCodeAt(0));
  return URL.createObjectURL(new Blob([bytes], { type: "audio/midi" }));
}

export function saveAs(url: string, name: string): void {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

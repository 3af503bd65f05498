/** Starts Pyodide with Descant's core in it. descant_site/tab.py is the other side. */
import type * as Pyodide from "pyodide";
import type { Files } from "./files";
import type { Block } from "./slots";

/** Yields events as JSON text, and blocks, whose states it wants back. */
export type Answering = Generator<string | Block, undefined, Float32Array | undefined> & { destroy(): void };

export interface Tab {
  respond(request: string, onGraph: boolean): Answering;
}

type Options = NonNullable<Parameters<typeof Pyodide.loadPyodide>[0]>;
const WEIGHTS = "/weights.npz";

export async function startPython(files: Files, weights: Promise<Uint8Array>): Promise<Tab> {
  const [pyodide, libraries, descant, stored] = await Promise.all([
    startPyodide(files),
    files.bytes("libraries.zip"),
    files.bytes("descant.zip"),
    weights,
  ]);
  for (const archive of [libraries, descant]) pyodide.unpackArchive(archive, "zip");
  pyodide.FS.writeFile(WEIGHTS, stored);
  const module = pyodide.pyimport("descant_site.tab") as { Tab(model: string, path: string): Tab };
  return module.Tab(files.site.model, WEIGHTS);
}

async function startPyodide(files: Files): Promise<Pyodide.PyodideAPI> {
  const [{ loadPyodide }, python, wasm, stdlib, lock] = await Promise.all([
    files.script<typeof Pyodide>("pyodide.js"),
    files.script<{ default: Options["createPyodideModule"] }>("python.js"),
    files.bytes("python.wasm"),
    files.bytes("stdlib.zip"),
    files.bytes("lock.json"),
  ]);
  // Pyodide waits for ever when a download of its own fails, so it is handed everything.
  const wasmUrl = URL.createObjectURL(new Blob([wasm], { type: "application/wasm" }));
  const stdLibURL = URL.createObjectURL(new Blob([stdlib]));
  const pyodide = await loadPyodide({
    createPyodideModule: python.default,
    indexURL: `${wasmUrl}#/`, // the file name that it appends falls into the fragment
    stdLibURL,
    lockFileContents: new TextDecoder().decode(lock),
    packageBaseUrl: location.href, // in place of its CDN
  });
  for (const url of [wasmUrl, stdLibURL]) URL.revokeObjectURL(url);
  return pyodide;
}

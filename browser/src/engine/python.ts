/** Starts Pyodide with Descant's core in it. descant_site/tab.py is the other side. */
import type * as Pyodide from "pyodide";
import type { Files } from "./files";
import type { Block } from "./slots";

/** Yields events as JSON text; blocks, whose states it wants back; and nothing, where it can be interrupted. */
export type Answering = Generator<string | Block | undefined, undefined, Float32Array | undefined> & {
  destroy(): void;
};

export interface Tab {
  respond(request: string, onGraph: boolean): Answering;
  is_live(): boolean;
}

type Options = NonNullable<Parameters<typeof Pyodide.loadPyodide>[0]>;
type FileSystem = Pyodide.PyodideAPI["FS"];

const MODULES = "/modules";
const WEIGHTS = "/weights.npz";
const EMPTY_ZIP = new Uint8Array([80, 75, 5, 6, ...new Uint8Array(18)]);

export async function startPython(files: Files, weights: Promise<Uint8Array>): Promise<Tab> {
  // Pyodide waits for ever when a download of its own fails, so it is handed everything.
  const [{ loadPyodide }, python, wasm, lock, ...packs] = await Promise.all([
    files.script<typeof Pyodide>("pyodide.js"),
    files.script<{ default: Options["createPyodideModule"] }>("python.js"),
    files.bytes("python.wasm"),
    files.bytes("lock.json"),
    files.bytes("libraries.pack"),
    files.bytes("descant.pack"),
  ]);
  const wasmUrl = URL.createObjectURL(new Blob([wasm], { type: "application/wasm" }));
  const pyodide = await loadPyodide({
    createPyodideModule: python.default,
    indexURL: `${wasmUrl}#/`, // the file name that it appends falls into the fragment
    lockFileContents: new TextDecoder().decode(lock),
    packageBaseUrl: location.href, // in place of its CDN
    // The standard library comes as plain files, because Python compiles a module in a zip twice.
    stdLibURL: URL.createObjectURL(new Blob([EMPTY_ZIP])),
    env: { PYTHONPATH: MODULES },
    fsInit(system) {
      for (const pack of packs) unpack(pack, system);
      return Promise.resolve();
    },
  });
  URL.revokeObjectURL(wasmUrl);
  pyodide.FS.writeFile(WEIGHTS, await weights);
  const module = pyodide.pyimport("descant_site.tab") as { Tab(model: string, path: string): Tab };
  return module.Tab(files.site.model, WEIGHTS);
}

/** descant_site/runtime.py makes the packs. */
function unpack(pack: Uint8Array, system: FileSystem) {
  let at = pack.indexOf("\n".charCodeAt(0)) + 1;
  for (const [name, size] of JSON.parse(new TextDecoder().decode(pack.subarray(0, at))) as [string, number][]) {
    const path = `${MODULES}/${name}`;
    system.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    system.writeFile(path, pack.subarray(at, (at += size)));
  }
}

/** Starts Pyodide with Descant's core in it. descant_site/tab.py is the other side. */
import type * as Pyodide from "pyodide";
import type { Files } from "./files";
import { findKept } from "./kept";
import type { Block, Outputs, Round } from "./work";

/** Yields events as JSON text; packs to install; work, whose outputs it wants; and nothing, where it can be interrupted. */
export type Answering = Generator<
  string | { pack: string } | Block | Round | undefined,
  undefined,
  Outputs | undefined
> & {
  destroy(): void;
};

export interface Tab {
  respond(request: string, onGraph: boolean): Answering;
  respond_live(request: string): Answering;
  is_live(): boolean;
  likely_session(): number;
  sessions(): number[];
  graph(session: number): { graph: Uint8Array; matrices: Record<string, Float32Array> };
  compiling(): Iterable<Uint8Array<ArrayBuffer> | undefined>;
}

export interface Python {
  tab: Tab;
  unpack: (pack: Uint8Array) => void;
}

type Options = NonNullable<Parameters<typeof Pyodide.loadPyodide>[0]>;
type FileSystem = Pyodide.PyodideAPI["FS"];

const HOME = "/modules";
const EMPTY_ZIP = new Uint8Array([80, 75, 5, 6, ...new Uint8Array(18)]);

export async function startPython(files: Files): Promise<Python> {
  const runtime = Promise.all([
    files.script<typeof Pyodide>("pyodide.js"),
    files.script<{ default: Options["createPyodideModule"] }>("python.js"),
    files.bytes("python.wasm"),
    files.bytes("lock.json"),
  ]);
  const packs = Promise.all([
    ...["libraries.pack", "descant.pack", `models/${files.site.model}.pack`].map((name) => files.bytes(name)),
    findKept(files.site.compiled).then(async (kept) => kept && new Uint8Array(await kept.arrayBuffer())),
  ]);
  // Pyodide waits for ever when a download of its own fails, so it is handed everything.
  const start = async ([{ loadPyodide }, python, wasm, lock]: Awaited<typeof runtime>) => {
    const wasmUrl = URL.createObjectURL(new Blob([wasm], { type: "application/wasm" }));
    const pyodide = await loadPyodide({
      createPyodideModule: python.default,
      indexURL: `${wasmUrl}#/`, // the file name that it appends falls into the fragment
      lockFileContents: new TextDecoder().decode(lock),
      packageBaseUrl: location.href, // in place of its CDN
      // The standard library comes as plain files, because Python compiles a module in a zip twice.
      stdLibURL: URL.createObjectURL(new Blob([EMPTY_ZIP])),
      env: { PYTHONPATH: HOME },
      async fsInit(system) {
        // After a failed download there is nothing to start, and it has been reported.
        for (const pack of await packs.catch(() => new Promise<never>(() => {}))) if (pack) unpack(pack, system);
      },
    });
    URL.revokeObjectURL(wasmUrl);
    return pyodide;
  };
  const [pyodide] = await Promise.all([runtime.then(start), packs]);
  const module = pyodide.pyimport("descant_site.tab") as { Tab(home: string): Tab };
  return { tab: module.Tab(HOME), unpack: (pack) => unpack(pack, pyodide.FS) };
}

/** descant_site/packs.py makes them. */
function unpack(pack: Uint8Array, system: FileSystem) {
  let at = pack.indexOf("\n".charCodeAt(0)) + 1;
  const folders = new Set<string>();
  for (const [name, size] of JSON.parse(new TextDecoder().decode(pack.subarray(0, at))) as [string, number][]) {
    const path = `${HOME}/${name}`;
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(folder)) system.mkdirTree(folder);
    folders.add(folder);
    system.writeFile(path, pack.subarray(at, (at += size)), { canOwn: true });
  }
}

// Compiles the page into descant_site/page/, or into the folder given. The same sources always give the same bytes.
import { cp, readdir, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";

const outdir = resolve(process.argv[2] ?? `${import.meta.dirname}/descant_site/page`);
process.chdir(import.meta.dirname);

// Other people's code stays in files of its own, beside its licences.
const LIBRARIES = {
  preact: "preact",
  "preact/hooks": "preact-hooks",
  "preact/jsx-runtime": "preact-jsx",
  "@preact/signals": "preact-signals",
  "idb-keyval": "idb-keyval",
  spessasynth_lib: "spessasynth",
};
const LICENSED = ["preact", "@preact/signals", "idb-keyval", "spessasynth_lib", "stb-vorbis"];

const common = {
  absWorkingDir: process.cwd(),
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
};
const apart = {
  name: "libraries-apart",
  setup({ onResolve }) {
    onResolve({ filter: /^[^.]/ }, ({ path }) =>
      path in LIBRARIES ? { path: `./libraries/${LIBRARIES[path]}.js`, external: true } : undefined,
    );
  },
};

// A folder that was given is not ours to empty.
if (!process.argv[2]) await rm(outdir, { recursive: true, force: true });
await cp("public", outdir, { recursive: true });
await cp("src/index.html", `${outdir}/index.html`);
await cp("src/arena/index.html", `${outdir}/arena.html`);
await build({
  ...common,
  outdir,
  entryPoints: {
    main: "src/main.tsx",
    arena: "src/arena/main.tsx",
    worker: "src/engine/worker.ts",
    offline: "src/engine/offline.ts",
  },
  plugins: [apart],
});
await build({
  ...common,
  outdir: `${outdir}/libraries`,
  entryPoints: Object.entries(LIBRARIES).map(([name, out]) => ({ in: name, out })),
  splitting: true,
});
await cp(
  "node_modules/spessasynth_lib/dist/spessasynth_processor.min.js",
  `${outdir}/libraries/spessasynth-processor.js`,
);
for (const name of LICENSED) {
  const licence = (await readdir(`node_modules/${name}`)).find((file) => /^LICEN[CS]E/.test(file));
  await cp(
    `node_modules/${name}/${licence}`,
    `${outdir}/libraries/${name.replace(/^@/, "").replace("/", "-")}.LICENSE.txt`,
  );
}

// Writes the four files that the server embeds: node build.js [FOLDER]

import { build } from "esbuild";

const notice = `/*! Labyrinth's dashboard. Bundles protobuf-es (Apache-2.0 and BSD-3-Clause; Buf Technologies, Inc.
and Google Inc.), connect-es (Apache-2.0; The Connect Authors) and Preact Signals (MIT; Preact Team). */`;

await build({
  entryPoints: [
    { in: "src/main.ts", out: "app" },
    { in: "src/styles/app.css", out: "app" },
    { in: "src/index.html", out: "index" },
    { in: "src/icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: process.argv[2] ?? "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox124", "safari17.5"],
  banner: { js: notice },
  logLevel: "warning",
});

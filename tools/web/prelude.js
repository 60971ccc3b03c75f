// Puts the scripts' prelude together for the player, as runtime/src/script/sandbox/prelude/mod.rs does for the native engine.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const folder = new URL("../../runtime/src/script/sandbox/prelude/", import.meta.url);

export async function prelude() {
  const esbuild = await import("esbuild");
  const { outputFiles } = await esbuild.build({
    entryPoints: [fileURLToPath(new URL("built-ins.js", folder))],
    bundle: true,
    format: "esm",
    // Its syntax stays, since it avoids whatever calls a method that a script could replace.
    minifyWhitespace: true,
    minifyIdentifiers: true,
    write: false,
  });
  return `${readFileSync(new URL("opening.txt", folder), "utf8")}${outputFiles[0]?.text}}`;
}

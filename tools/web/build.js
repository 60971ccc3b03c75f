// Builds dist/openbone-player.js, and dist/openbone.wasm for the port: node tools/web/build.js [--no-simd]

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";

import { prelude } from "./prelude.js";

const TARGET = "wasm32-unknown-unknown";
/** `obone export` knows a player by its first line, and cuts it at the second mark for a document without scripts. */
const PLAYER_MARK = "/*! openbone-player, bridge 1 */";
const SANDBOX_MARK = "/*! openbone-player: the script sandbox */";

const here = fileURLToPath(new URL(".", import.meta.url));
const modules = join(here, "node_modules");
const quickJs = join(modules, "@jitl/quickjs-wasmfile-release-sync");
// A folder of its own, since the compiler that has the target may not be the usual one.
const targetDir = resolve(process.env.CARGO_TARGET_DIR ?? join(here, "../../target"), "web");

const { values: given } = parseArgs({ options: { "no-simd": { type: "boolean" } } });
const flags = given["no-simd"] ? [] : ["-Ctarget-feature=+simd128"];

const libraries = spawnSync("rustc", ["--print", "target-libdir", "--target", TARGET], { encoding: "utf8" }).stdout;
if (!libraries || !existsSync(libraries.trim())) fail(`Rust has no ${TARGET} target here. Run: rustup target add ${TARGET}`);
const needed = Object.keys(JSON.parse(readFileSync(join(here, "package.json"), "utf8")).dependencies);
if (!needed.every((name) => existsSync(join(modules, name)))) run("npm", ["ci", "--no-audit", "--no-fund", "--ignore-scripts"]);

const wasm = compile([]);
const notices = [text(join(here, "../../LICENSE")), text(join(modules, "lzma1/LICENSE")), crates()];
const preludeCode = await prelude();
const core = await part(PLAYER_MARK, notices, "js/main.js", wasm);
const quickJsWasm = readFileSync(join(quickJs, "dist/emscripten-module.wasm"));
const sandbox = await part(SANDBOX_MARK, [text(join(quickJs, "LICENSE"))], "js/sandbox-main.js", quickJsWasm);
write("openbone.wasm", compile(["--features", "port"]));
write("prelude.js", Buffer.from(preludeCode));
write("openbone-player.js", Buffer.from(core + sandbox));
console.log(`tools/web/dist/openbone-player.js: ${size(core + sandbox)}; without scripts ${size(core)}`);

/** @param {string[]} options */
function compile(options) {
  // Otherwise the linker leaves five bytes for every index and address.
  const compact = ["-C", "link-arg=--compress-relocations"];
  const target = ["--target", TARGET, "--target-dir", targetDir, "--config", `target.${TARGET}.rustflags=${JSON.stringify(flags)}`];
  run("cargo", ["rustc", "--locked", "--profile", "wasm", ...target, ...options, "--", ...compact]);
  return readFileSync(join(targetDir, TARGET, "wasm/openbone_web.wasm"));
}

/**
 * One of the player's two parts, each a whole classic script.
 * @param {string} mark
 * @param {string[]} notices
 * @param {string} entry
 * @param {Buffer} module
 */
async function part(mark, notices, entry, module) {
  const [esbuild, { compress }] = await Promise.all([import("esbuild"), import("lzma1")]);
  // Compressed first, because a server's gzip does poorly on base64, and an app's assets may get none. LZMA leaves a fifth less than deflate.
  const inlined = Buffer.from(compress(module, 6)).toString("base64");
  const { outputFiles } = await esbuild.build({
    absWorkingDir: here,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "iife",
    target: ["chrome90", "firefox90", "safari15"],
    // QuickJS's loader works out where its file would be, even when it is handed the bytes.
    define: { INLINED_WASM: JSON.stringify(inlined), PRELUDE: JSON.stringify(preludeCode), "import.meta.url": '"file:///"' },
    plugins: [{ name: "no-encoder", setup: leaveOutEncoder }],
    write: false,
  });
  return `${mark}\n${notices.map((notice) => `/*\n${notice}\n*/\n`).join("")}${outputFiles[0]?.text}`;
}

/**
 * lzma1 makes an encoder even to decode, which is four fifths of its code.
 * @param {import("esbuild").PluginBuild} build
 */
function leaveOutEncoder(build) {
  build.onLoad({ filter: /lzma1.lib.encoder\.js$/ }, () => ({ contents: "export class Encoder {}" }));
}

/** Names the Rust crates in the module, each with its licence and its source. */
function crates() {
  const tree = ["tree", "--locked", "--target", TARGET, "--edges", "normal,no-proc-macro", "--prefix", "none", "--no-dedupe"];
  const { stdout, status } = spawnSync("cargo", [...tree, "--format", "{p}, {l}, {r}"], { cwd: here, encoding: "utf8" });
  if (status !== 0) fail("cargo tree failed");
  const lines = new Set(stdout.trim().split(/\r?\n/).filter((line) => !line.startsWith("openbone-")));
  return ["The WebAssembly module holds Rust's standard library (MIT OR Apache-2.0) and these crates:", ...[...lines].sort()].join("\n");
}

/** @param {string} path */
function text(path) {
  return readFileSync(path, "utf8").trim();
}

/**
 * Leaves an unchanged file alone, so that cargo does not build `obone` again.
 * @param {string} name
 * @param {Buffer} bytes
 */
function write(name, bytes) {
  const path = join(here, "dist", name);
  if (existsSync(path) && readFileSync(path).equals(bytes)) return;
  writeFileSync(`${path}.part`, bytes);
  renameSync(`${path}.part`, path);
}

/** @param {string} script */
function size(script) {
  const megabytes = (/** @type {number} */ bytes) => `${(bytes / 1e6).toFixed(2)} MB`;
  return `${megabytes(Buffer.byteLength(script))}, ${megabytes(gzipSync(script).length)} gzipped`;
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function run(program, args) {
  // On Windows, npm is a batch file.
  const shell = program === "npm" && process.platform === "win32";
  const { status, error } = spawnSync(program, args, { cwd: here, stdio: "inherit", shell });
  if (status !== 0) fail(`${program} failed${error ? `: ${error.message}` : ""}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

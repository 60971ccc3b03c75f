// The first part of openbone-player.js. It plays the document that the page holds; docs/web.md describes the page.

import { loadAssets } from "./assets.js";
import { Speaker } from "./audio.js";
import { inWords, listen, post, postError } from "./bridge.js";
import { fromBase64, inlinedWasm } from "./bytes.js";
import { showNotice } from "./notice.js";
import { Player } from "./player.js";
import { Runtime } from "./runtime.js";
import { Stage } from "./stage.js";

/** @import { Command, Manifest, Message, Rgba } from "./types.js" */

const TOO_OLD = "this browser refuses the player's WebAssembly, which needs Safari 16.4, Chrome 91 or Firefox 89 unless it was built with --no-simd";

/** @type {Player | undefined} */
let player;
/** @type {Command[]} Those that came before `ready`. */
const waiting = [];
/** @type {Message | undefined} Why there will be no player. It is the answer to every command. */
let failure;

listen(
  (command) => {
    if (player) player.run(command);
    else if (failure) post(failure);
    // `ready` is still to come, and answers that one.
    else if (command.type !== "getReady") waiting.push(command);
  },
  () => player?.inputs() ?? [],
);
const begin = () => start().catch(fail);
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", begin);
else begin();

async function start() {
  const data = document.getElementById("openbone-data")?.textContent;
  if (!data) throw new Error("the page holds no document in #openbone-data");
  const embedded = JSON.parse(document.getElementById("openbone-assets")?.textContent || "{}");

  const runtime = await Runtime.start(inlinedWasm()).catch((error) => {
    throw error instanceof WebAssembly.CompileError ? new Error(`${TOO_OLD} (${error.message})`) : error;
  });
  const manifest = runtime.openPlayer(fromBase64(data));
  if (manifest.hasScripts && window.OpenBoneSandbox) runtime.sandbox = await window.OpenBoneSandbox();
  const { pictures, clips } = await loadAssets(runtime, manifest, new Map(Object.entries(embedded)), postError);
  clips.forEach((clip, asset) => runtime.askPlayer({ type: "setDuration", asset, seconds: clip.duration }));

  const options = document.body.dataset;
  const fit = readFit(options.fit, manifest);
  const stage = new Stage(findCanvas(), manifest, pictures, {
    scale: (width, height) => runtime.askPlayer({ type: "scale", fit, width, height }),
    background: readBackground(options.background, manifest),
    isClipped: options.clip !== undefined && options.clip !== "false",
  });
  orReport(() => runtime.askPlayer({ type: "setSkin", name: options.skin || null }));
  orReport(() => runtime.askPlayer({ type: "start", animation: options.animation, machine: options.stateMachine }));

  const started = new Player(runtime, manifest, stage, new Speaker(clips));
  started.run({ type: "getReady" });
  // What the host sends in answer to `ready` joins the end of the queue.
  for (const command of waiting) orReport(() => started.run(command));
  player = started;
}

/** @param {unknown} error */
function fail(error) {
  failure = { type: "error", message: inWords(error), fatal: true };
  showNotice(failure.message);
  post(failure);
}

/** @param {() => void} work */
function orReport(work) {
  try {
    work();
  } catch (error) {
    postError(error);
  }
}

function findCanvas() {
  const given = document.querySelector("canvas#openbone");
  if (given instanceof HTMLCanvasElement) return given;
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.id = "openbone";
  canvas.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%";
  return canvas;
}

/**
 * @param {string | undefined} name
 * @param {Manifest} manifest
 */
function readFit(name, { fits }) {
  if (name && fits.includes(name)) return name;
  if (name) postError(`data-fit is ${JSON.stringify(name)}, and not one of ${fits.join(", ")}`);
  return "contain";
}

/**
 * @param {string | undefined} color Any CSS colour, or "none".
 * @param {Manifest} manifest
 * @returns {Rgba}
 */
function readBackground(color, manifest) {
  if (color === "none") return [0, 0, 0, 0];
  const isColor = color && CSS.supports("color", color);
  if (color && !isColor) postError(`data-background is ${JSON.stringify(color)}, and not a CSS colour or none`);
  if (!isColor) return manifest.background ?? [0, 0, 0, 0];
  const context = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  context.fillStyle = "transparent";
  context.fillStyle = color;
  context.fillRect(0, 0, 1, 1);
  return /** @type {Rgba} */ (Array.from(context.getImageData(0, 0, 1, 1).data, (channel) => channel / 255));
}

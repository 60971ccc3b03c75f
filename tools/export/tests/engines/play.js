// Plays an export in both engines on a clock of its own, and posts their pictures or what went wrong.
/* global PIXI, Phaser */

const SIDE = 128;
const PICTURES = 12;
const FRAME_MS = 100;
const TICK_MS = 10;

/**
 * The canvas in the middle of each frame's time.
 * @param {HTMLCanvasElement} canvas
 * @param {(now: number) => void} tick advances the engine and draws
 * @returns {ArrayBuffer[]}
 */
function film(canvas, tick) {
  const context = new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("no 2D canvas");
  const pictures = [];
  for (let now = TICK_MS; pictures.length < PICTURES; now += TICK_MS) {
    tick(now);
    if (now % FRAME_MS === FRAME_MS / 2) {
      context.drawImage(canvas, 0, 0);
      pictures.push(context.getImageData(0, 0, SIDE, SIDE).data.buffer);
    }
  }
  return pictures;
}

/** @param {(app: import("pixi.js").Application) => Promise<unknown>} start */
async function filmPixi(start) {
  const app = new PIXI.Application();
  await app.init({ width: SIDE, height: SIDE, background: 0, autoStart: false, preference: "webgl" });
  const ticker = PIXI.Ticker.shared;
  ticker.autoStart = false;
  ticker.stop();
  await start(app);
  ticker.lastTime = 0;
  return film(app.canvas, (now) => {
    ticker.update(now);
    app.render();
  });
}

/** @param {new () => Phaser.Scene} Scene */
async function filmPhaser(Scene) {
  const scene = new Scene();
  const game = new Phaser.Game({ type: Phaser.WEBGL, width: SIDE, height: SIDE, scene, audio: { noAudio: true } });
  while (!scene.children?.length) await new Promise((resolve) => setTimeout(resolve, 20));
  game.loop.stop();
  /** @type {Phaser.GameObjects.Sprite} */ (scene.children.getAt(0)).anims.restart();
  return film(game.canvas, (now) => game.step(now, TICK_MS));
}

async function filmBoth() {
  // The test makes this module of the README's code.
  const readme = await import(`${location.origin}/readme.js`);
  return new Blob([...(await filmPixi(readme.startPixi)), ...(await filmPhaser(readme.AnimationScene))]);
}

/** @param {BodyInit} body */
const post = (body) => fetch("/result", { method: "POST", body });
addEventListener("error", (event) => post(event.message));
filmBoth().then(post, (error) => post(String(error.stack)));

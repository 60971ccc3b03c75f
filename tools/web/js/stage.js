// The canvas: its size, its context, and the pointer on it.

import { postError } from "./bridge.js";
import { showNotice } from "./notice.js";
import { Renderer } from "./renderer.js";
import { viewMatrix } from "./view.js";

/** @import { Framing, Manifest, Matrix, Pictures, Request, Scene } from "./types.js" */

/** A place in skeleton space that no listener covers. */
const NOWHERE = { x: -1e9, y: -1e9 };
/** How long a browser gets to restore a lost context, in milliseconds. */
const PATIENCE = 3000;
const STAYS_LOST = "the browser took away the WebGL context and has not given it back; a page may hold only about 16";

export class Stage {
  #canvas;
  #gl;
  #manifest;
  #framing;
  /** @type {Renderer | undefined} Absent while the context is lost. */
  #renderer;
  /** @type {{ width: number, height: number, view: Matrix } | undefined} The size at the last frame, with its view. */
  #seen;
  /** Ends the wait for a lost context, or takes away the notice of it. */
  #forgetLoss = () => {};
  /** Whether the last that `onPointer` heard of the button was a press. */
  #isDown = false;
  /** @type {{ isReleased?: boolean, place?: { x: number, y: number } } | undefined} While the pointer is held, what it has done. */
  #missed;
  /** The canvas has to be drawn again, though nothing moved. */
  onStale = () => {};
  /** @type {(request: Request) => void} */
  onPointer = () => {};

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Manifest} manifest
   * @param {Pictures} pictures
   * @param {Framing} framing
   */
  constructor(canvas, manifest, pictures, framing) {
    const gl = canvas.getContext("webgl2", { stencil: true, depth: false });
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.#canvas = canvas;
    this.#gl = gl;
    this.#manifest = manifest;
    this.#framing = framing;
    this.#renderer = new Renderer(gl, pictures);
    canvas.addEventListener("webglcontextlost", (event) => {
      // This asks for the context to be restored.
      event.preventDefault();
      this.#renderer = undefined;
      this.#awaitContext();
    });
    canvas.addEventListener("webglcontextrestored", () => {
      this.#forgetLoss();
      this.#renderer = new Renderer(gl, pictures);
      this.onStale();
    });
    new ResizeObserver(() => this.onStale()).observe(canvas);
    this.#watchPixelRatio();
    this.#watchPointer();
  }

  /** @param {() => Scene} scene Not called when nothing can be drawn. */
  draw(scene) {
    const canvas = this.#canvas;
    const size = { width: canvas.clientWidth, height: canvas.clientHeight };
    if (!this.#renderer || size.width === 0 || size.height === 0) return;
    for (const side of /** @type {const} */ (["width", "height"])) {
      const pixels = Math.max(1, Math.round(size[side] * devicePixelRatio));
      if (canvas[side] !== pixels) canvas[side] = pixels;
    }
    if (this.#gl.isContextLost()) return;
    if (this.#seen?.width !== size.width || this.#seen.height !== size.height) {
      this.#seen = { ...size, view: viewMatrix(this.#manifest, this.#framing, size) };
    }
    const { view } = this.#seen;
    if (this.#framing.isClipped) this.#clip(view);
    this.#renderer.draw(scene(), view, this.#framing.background);
  }

  /** @param {boolean} isKept Whether a swipe is the animation's, and does not scroll the page. */
  keepTouches(isKept) {
    this.#canvas.style.touchAction = isKept ? "none" : "";
  }

  /**
   * While it is held, `onPointer` hears nothing. Afterwards it hears where the pointer has gone, and that a press has ended.
   * @param {boolean} isHeld
   */
  holdPointer(isHeld) {
    const { isReleased, place } = this.#missed ?? {};
    this.#missed = isHeld ? {} : undefined;
    if (isReleased && this.#isDown) this.#point("up", NOWHERE);
    if (place) this.#point("move", place);
  }

  /**
   * @param {"down" | "up" | "move"} kind
   * @param {{ x: number, y: number }} place
   */
  #point(kind, place) {
    if (this.#missed) {
      this.#missed = { isReleased: this.#missed.isReleased || kind === "up", place };
      return;
    }
    if (kind !== "move") this.#isDown = kind === "down";
    this.onPointer({ type: "pointer", kind, ...place });
  }

  #awaitContext() {
    const wasHidden = document.hidden;
    const timer = setTimeout(() => {
      // A phone takes the context of a hidden page, and gives it back when the page shows again.
      if (wasHidden || document.hidden) return this.#awaitContext();
      this.#forgetLoss = showNotice(STAYS_LOST);
      postError(STAYS_LOST);
    }, PATIENCE);
    this.#forgetLoss = () => clearTimeout(timer);
  }

  /** @param {Matrix} view */
  #clip([a, , , d]) {
    const gl = this.#gl;
    const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    const bar = (/** @type {number} */ side, /** @type {number} */ share) => Math.round((side * Math.max(1 - share, 0)) / 2);
    const [x, y] = [bar(width, (a * this.#manifest.width) / 2), bar(height, (d * this.#manifest.height) / 2)];
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(x, y, Math.max(width - 2 * x, 0), Math.max(height - 2 * y, 0));
  }

  #watchPixelRatio() {
    const changed = () => {
      this.#watchPixelRatio();
      this.onStale();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
  }

  #watchPointer() {
    /**
     * @param {"pointerdown" | "pointerup" | "pointermove" | "pointercancel" | "pointerleave"} name
     * @param {"down" | "up" | "move"} kind
     * @param {(event: PointerEvent) => { x: number, y: number }} locate
     */
    const forward = (name, kind, locate) =>
      this.#canvas.addEventListener(name, (event) => {
        // A state machine has one pointer with one button.
        if (!event.isPrimary || event.button > 0) return;
        if (kind === "down" && event.isTrusted) this.#canvas.setPointerCapture(event.pointerId);
        const { x, y } = locate(event);
        if (Number.isFinite(x + y)) this.#point(kind, { x, y });
      });
    forward("pointerdown", "down", (event) => this.#toSkeleton(event));
    forward("pointerup", "up", (event) => this.#toSkeleton(event));
    forward("pointermove", "move", (event) => this.#toSkeleton(event));
    forward("pointercancel", "up", () => NOWHERE);
    forward("pointerleave", "move", () => NOWHERE);
  }

  /** @param {PointerEvent} event */
  #toSkeleton({ offsetX, offsetY }) {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const artboard = this.#manifest;
    const [a, , , d] = viewMatrix(artboard, this.#framing, { width, height });
    const [x, y] = [((2 * offsetX) / width - 1) / a, (1 - (2 * offsetY) / height) / d];
    const isOutside = Math.abs(x) > artboard.width / 2 || Math.abs(y) > artboard.height / 2;
    return this.#framing.isClipped && isOutside ? NOWHERE : { x: artboard.centre[0] + x, y: artboard.centre[1] + y };
  }
}

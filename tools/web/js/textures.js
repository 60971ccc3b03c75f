// The textures of one WebGL context: the document's, and the pictures of its texts.

import { paintText } from "./text.js";

/** @import { Look, Matrix, Pictures, Sampling } from "./types.js" */

/** @typedef {{ texture: WebGLTexture, isPixelated: boolean }} Uploaded */
/** @typedef {Uploaded & { place: Matrix } | undefined} Lettering */

/** @type {Sampling} */
const SMOOTH = {
  premultiplied: false,
  minFilter: "LINEAR",
  magFilter: "LINEAR",
  wrapX: "CLAMP_TO_EDGE",
  wrapY: "CLAMP_TO_EDGE",
};
/** A text that zooms is painted again this often for each doubling. */
const STEPS_PER_OCTAVE = 8;

export class Textures {
  #gl;
  #images;
  #white;
  #canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  /** @type {Map<string, Lettering>} Those of this frame. */
  #texts = new Map();
  /** @type {Map<string, Lettering>} Those of the last frame that this one has not asked for. */
  #oldTexts = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Pictures} pictures
   */
  constructor(gl, pictures) {
    this.#gl = gl;
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    this.#white = this.#upload(new ImageData(new Uint8ClampedArray(4).fill(255), 1), SMOOTH);
    this.#images = new Map([...pictures].map(([index, { pixels, sampling }]) => [index, this.#upload(this.#fitting(pixels), sampling)]));
  }

  /** @param {number | null} index */
  image(index) {
    return this.#images.get(index ?? -1) ?? this.#white;
  }

  /**
   * @param {Look} look
   * @param {number} density Pixels for a unit of the text's box.
   */
  text(look, density) {
    const level = Math.ceil(Math.log2(density) * STEPS_PER_OCTAVE - 0.01);
    const key = JSON.stringify([look, level]);
    if (this.#oldTexts.has(key)) {
      this.#texts.set(key, this.#oldTexts.get(key));
      this.#oldTexts.delete(key);
    } else if (!this.#texts.has(key)) {
      const place = paintText(this.#canvas, look, 2 ** (level / STEPS_PER_OCTAVE));
      this.#texts.set(key, place && { ...this.#upload(this.#canvas.canvas, SMOOTH), place });
    }
    return this.#texts.get(key);
  }

  /** Frees the texts that this frame did not draw. */
  endFrame() {
    for (const unused of this.#oldTexts.values()) this.#gl.deleteTexture(unused?.texture ?? null);
    [this.#oldTexts, this.#texts] = [this.#texts, new Map()];
  }

  /**
   * Shrinks an image that is larger than this device's textures can be.
   * @param {HTMLImageElement | ImageData} pixels
   */
  #fitting(pixels) {
    const max = this.#gl.getParameter(this.#gl.MAX_TEXTURE_SIZE);
    if (pixels instanceof ImageData || Math.max(pixels.width, pixels.height) <= max) return pixels;
    const { canvas } = this.#canvas;
    [canvas.width, canvas.height] = [Math.min(pixels.width, max), Math.min(pixels.height, max)];
    this.#canvas.drawImage(pixels, 0, 0, canvas.width, canvas.height);
    return canvas;
  }

  /**
   * @param {TexImageSource} pixels
   * @param {Sampling} sampling
   */
  #upload(pixels, sampling) {
    const gl = this.#gl;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, !sampling.premultiplied);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl[sampling.minFilter]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl[sampling.magFilter]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl[sampling.wrapX]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl[sampling.wrapY]);
    if (sampling.minFilter.includes("MIPMAP")) gl.generateMipmap(gl.TEXTURE_2D);
    return { texture, isPixelated: sampling.magFilter === "NEAREST" };
  }
}

// The textures of one WebGL context: the document's, and the pictures of its texts.

import { paintText } from "./text.js";

/** @import { Look, Matrix, Picture, Texture } from "./types.js" */

/** @typedef {Omit<Texture, "name" | "src" | "alphas">} Sampling */
/** @typedef {{ texture: WebGLTexture, place: Matrix } | undefined} Lettering */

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
   * @param {Picture[]} pictures
   */
  constructor(gl, pictures) {
    this.#gl = gl;
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    this.#white = this.#upload(new ImageData(new Uint8ClampedArray(4).fill(255), 1), SMOOTH);
    const missing = this.#upload(chequerboard(), SMOOTH);
    this.#images = pictures.map(({ texture, pixels }) => (pixels ? this.#upload(this.#fitting(pixels), texture) : missing));
  }

  /** @param {number | null} index */
  image(index) {
    return (index !== null && this.#images[index]) || this.#white;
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
      this.#texts.set(key, place && { texture: this.#upload(this.#canvas.canvas, SMOOTH), place });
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
    return texture;
  }
}

/** Stands in for an image that cannot be had, as in `obone render`. */
function chequerboard() {
  const image = new ImageData(128, 128);
  for (let y = 0; y < 128; y++) {
    for (let x = 0; x < 128; x++) {
      const isFrame = Math.min(x, y, 127 - x, 127 - y) < 2;
      image.data.set(isFrame ? [96, 0, 96, 255] : [255, 0, 255, (x ^ y) & 16 ? 40 : 90], 4 * (128 * y + x));
    }
  }
  return image;
}

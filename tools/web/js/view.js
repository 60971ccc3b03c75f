// Where skeleton space lies on the canvas.

/** @import { Framing, Manifest, Matrix } from "./types.js" */

/**
 * From skeleton space to WebGL's square from -1 to 1, with the artboard centred.
 * @param {Manifest} artboard
 * @param {Framing} framing
 * @param {{ width: number, height: number }} size The canvas in CSS pixels.
 * @returns {Matrix}
 */
export function viewMatrix(artboard, framing, { width, height }) {
  const [x, y] = framing.scale(width, height);
  const [a, d] = [(2 * x) / width, (2 * y) / height];
  return [a, 0, 0, d, -artboard.centre[0] * a, -artboard.centre[1] * d];
}

/**
 * `inner`, and then `outer`.
 * @param {Matrix} outer
 * @param {Matrix} inner
 * @returns {Matrix}
 */
export function compose([a, b, c, d, x, y], [e, f, g, h, u, v]) {
  return [a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h, a * u + b * v + x, c * u + d * v + y];
}

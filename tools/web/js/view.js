// Where skeleton space lies on the canvas.

/** @import { Fit, Manifest, Matrix } from "./types.js" */

/** `auto` covers the canvas if this much of the artboard still shows. */
const LEAST_SHOWN = 0.85;

/** @type {Record<Fit, (x: number, y: number) => [number, number]>} From the scales that would fill the canvas. */
export const FITS = {
  contain: (x, y) => [Math.min(x, y), Math.min(x, y)],
  cover: (x, y) => [Math.max(x, y), Math.max(x, y)],
  auto: (x, y) => FITS[Math.min(x, y) >= LEAST_SHOWN * Math.max(x, y) ? "cover" : "contain"](x, y),
  fill: (x, y) => [x, y],
  none: () => [1, 1],
};

/**
 * From skeleton space to WebGL's square from -1 to 1, with the artboard centred.
 * @param {Manifest} artboard
 * @param {Fit} fit
 * @param {{ width: number, height: number }} size The canvas in CSS pixels.
 * @returns {Matrix}
 */
export function viewMatrix(artboard, fit, { width, height }) {
  const [x, y] = FITS[fit](width / artboard.width, height / artboard.height);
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

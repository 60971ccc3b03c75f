// Paints a layer of a text on a 2D canvas.

/** @import { Look, Matrix } from "./types.js" */

/** The size at which a font is measured and then scaled, so that no hinting or least size bends it. */
const EM = 100;
/** The longest side of a text's picture, in pixels. */
const MAX_SIDE = 4096;

/**
 * @param {CanvasRenderingContext2D} context Its canvas becomes the picture.
 * @param {Look} look
 * @param {number} density Pixels for a unit of the text's box.
 * @returns {Matrix | undefined} From the picture's uvs to the box. Nothing if the text has no ink.
 */
export function paintText(context, look, density) {
  const unit = look.size / EM;
  const lines = look.lines.map(([line, [x, y]]) => ({ line, x: x / unit, y: -y / unit }));
  const pen = (2 * look.outlineWidth) / unit;

  setFont(context, look);
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { line, x, y } of lines) {
    const ink = context.measureText(line);
    left = Math.min(left, x - ink.actualBoundingBoxLeft - pen / 2);
    right = Math.max(right, x + ink.actualBoundingBoxRight + pen / 2);
    top = Math.min(top, y - ink.actualBoundingBoxAscent - pen / 2);
    bottom = Math.max(bottom, y + ink.actualBoundingBoxDescent + pen / 2);
  }
  const scale = Math.min(density * unit, (MAX_SIDE - 8) / Math.max(right - left, bottom - top));
  if (!(scale > 0 && right > left && bottom > top)) return undefined;

  // A clear border lets the edges filter.
  const [x, y] = [Math.floor(left * scale) - 2, Math.floor(top * scale) - 2];
  const width = (context.canvas.width = Math.ceil(right * scale) + 2 - x);
  const height = (context.canvas.height = Math.ceil(bottom * scale) + 2 - y);
  setFont(context, look);
  context.setTransform(scale, 0, 0, scale, -x, -y);
  context.fillStyle = context.strokeStyle = `rgb(${look.color.map((channel) => Math.round(channel * 255))})`;
  context.lineJoin = "round";
  context.lineWidth = pen;
  for (const { line, x, y } of lines) context[pen > 0 ? "strokeText" : "fillText"](line, x, y);

  const pixel = unit / scale;
  return [width * pixel, 0, 0, -height * pixel, x * pixel, -y * pixel];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Look} look
 */
function setFont(context, look) {
  // A canvas ignores a font that it cannot parse, so each line falls back on the one before.
  context.font = `${EM}px sans-serif`;
  context.font = `${look.weight} ${EM}px ${JSON.stringify(look.font)}, sans-serif`;
  context.font = `${look.weight} ${EM}px ${look.font}, sans-serif`;
  context.textAlign = look.align;
  context.textBaseline = "middle";
}

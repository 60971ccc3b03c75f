// Small documents. Each row of the gallery's table is drawn in a square cell of its own.

import { crc32, deflateSync } from "node:zlib";

import { demo } from "./browser.js";

export const CELL = 64;
const COLUMNS = 6;

function png(width, pixels) {
  const word = (number) => Buffer.from([number >>> 24, number >>> 16, number >>> 8, number]);
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const height = pixels.length / width;
  const rows = pixels.flatMap((pixel, index) => (index % width ? pixel : [0, ...pixel]));
  const file = Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([word(width), word(height), Buffer.from([8, 6, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.from(rows))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
  return { src: `data:image/png;base64,${file.toString("base64")}`, width, height };
}

const [RED, GREEN, BLUE, GLASS] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [100, 80, 20, 128]];
const box = { x: 0, y: 0, rotation: 0, width: 48, height: 48 };
const region = { ...box, type: "region", image: "i", scaleX: 1, scaleY: 1, color: "#ffffff" };
const rect = { ...box, type: "shape", shape: "rect", radius: 0, fill: "#cc663399" };
const star = [0, 2, 4, 1, 3].flatMap((i) => [28 * Math.sin(i * 0.4 * Math.PI), 28 * Math.cos(i * 0.4 * Math.PI)]);
const polygon = { ...rect, shape: "polygon", points: star };
const font = demo.fonts[0];
const text = { ...box, type: "text", text: "op\nen", font: font.family, size: 22, weight: font.weight, color: "#ffcc00", align: "center" };
const mesh = { type: "mesh", image: "i", color: "#ffffff", vertices: [-24, -24, 24, -24, 24, 24, -24, 24], triangles: [0, 1, 2, 0, 2, 3], uvs: [-0.5, 1.5, 1.5, 1.5, 1.5, -0.5, -0.5, -0.5] };
const emitter = {
  ...box, type: "particles", emitting: true, rate: 0, bursts: [{ time: 0, count: 1 }], maxParticles: 1, duration: 1, loop: true,
  prewarm: true, shape: "point", angle: 0, radius: 0, space: "world", lifetime: [9, 9], speed: [0, 0], gravity: 0, drag: 0,
  startSize: [56, 56], endSize: [56, 56], startRotation: [0, 0], endRotation: [0, 0], angularVelocity: [0, 0],
  colors: [{ t: 0, color: "#ff9933cc" }], blend: "normal", look: "circle", stretch: 0, seed: 1,
};
/** Opaque, translucent and absent, side by side. */
const below = [{ ...rect, x: -16, width: 16, fill: "#3399ff" }, { ...rect, width: 16, fill: "#3399ff66" }];
const blended = (blend) => [
  [`${blend} image`, [...below, { ...region, slot: { blend } }]],
  [`${blend} shape`, [...below, { ...polygon, slot: { blend } }]],
];

export const GALLERY = new Map([
  ...["normal", "additive", "multiply", "screen"].flatMap(blended),
  ["tint", [{ ...region, slot: { color: "#cc663399" } }]],
  ["two-colour tint", [{ ...region, slot: { color: "#cc6633cc", dark: "#33ff99" } }]],
  ["mesh", [mesh]],
  ["stroke", [{ ...rect, width: 36, height: 36, stroke: "#00ff8899", strokeWidth: 10 }]],
  ["crossing stroke", [{ ...polygon, points: star.map((v) => v * 0.7), stroke: "#ffffff99", strokeWidth: 5 }]],
  ["ellipse", [{ ...rect, shape: "ellipse", height: 30 }]],
  ["mask", [{ type: "clipping", vertices: star }, region, { ...polygon, rotation: 20, stroke: "#ffffff", strokeWidth: 3 }]],
  ["particle", [emitter]],
  ["text", [text]],
  ["outlined text", [{ ...text, text: "op", align: "left", rotation: 15, outline: "#0055ff", outlineWidth: 3 }]],
]);

export function gallery(more = {}, cells = [...GALLERY.values()]) {
  const bone = { length: 0, x: 0, y: 0, rotation: 0, scaleX: 1, scaleY: 1, shearX: 0, shearY: 0, inherit: "normal" };
  const [bones, slots, attachments] = [[{ ...bone, id: "root", name: "root", parent: null }], [], {}];
  cells.forEach((items, cell) => {
    const [x, y] = [(cell % COLUMNS) + 0.5, -Math.floor(cell / COLUMNS) - 0.5].map((place) => place * CELL);
    bones.push({ ...bone, id: `b${cell}`, name: `b${cell}`, parent: "root", x, y });
    items.forEach(({ slot, ...attachment }, index) => {
      const id = `s${cell}-${index}`;
      slots.push({ id, name: id, bone: `b${cell}`, color: "#ffffff", attachment: "a", blend: "normal", ...slot });
      attachments[id] = { a: { ...attachment, name: "a", end: `s${cell}-${items.length - 1}` } };
    });
  });
  return {
    format: "openbone", version: 1, name: "gallery", fps: 30, background: null, originX: 0, originY: 0,
    width: COLUMNS * CELL, height: Math.ceil(cells.length / COLUMNS) * CELL,
    skeleton: { bones, slots, skins: [{ id: "default", name: "default", attachments }], ik: [], transform: [], path: [], physics: [] },
    images: [{ id: "i", name: "i", ...png(2, [RED, GREEN, GLASS, BLUE]) }], fonts: [font],
    events: [], animations: [{ id: "still", name: "still", duration: 1, timelines: [] }], stateMachines: [], scripts: [],
    ...more,
  };
}

/** An image that lies beside another on an atlas page, as a region and as a mesh that reaches beyond it. */
export function packed(settings) {
  const page = { id: "p", name: "p", ...png(4, [RED, GREEN, BLUE, BLUE, GLASS, RED, BLUE, BLUE]) };
  const place = { image: "i", page: "p", x: 0, y: 0, width: 2, height: 2, offsetX: 0, offsetY: 0, originalWidth: 2, originalHeight: 2 };
  const images = [{ id: "i", name: "i", src: "", width: 2, height: 2 }];
  return gallery({ images, atlas: { pages: [page], regions: [place], padding: 0, ...settings } }, [[region], [mesh]]);
}

/** The demo, with its script replaced. */
export function scripted(code) {
  return { ...demo, scripts: [{ ...demo.scripts[0], code }] };
}

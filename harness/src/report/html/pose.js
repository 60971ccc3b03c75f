// Draws the expected pose and the port's over each other.

import { svg } from "./dom.js";
/** @import { Bone, Frame, Numbers, Pose, Poses } from "./data.js" */

/**
 * @typedef {[number, number]} Point
 * @typedef {(point: Point) => Point} Projection
 * @typedef {{label: string, points: Point[], isCulprit: boolean, fault: string | undefined}} Part
 *   `fault` is a value that keeps it from being drawn.
 * @typedef {{bones: Part[], shapes: (Part & {indices: number[]})[]}} Wireframe
 */

export const WIDTH = 400;
export const HEIGHT = 290;
/** The length that a bone without one is drawn at. */
const STUB = 8;

/** @param {Point} point */
const isDrawable = (point) => point.every((value) => Math.abs(value) < 1e300);
/** @param {number[]} values @returns {Point} */
export const extent = (values) =>
  [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];

/** @param {Point[]} points In the picture. @param {boolean} closed */
export function pathOf(points, closed) {
  if (points.length === 0 || !points.every(([x, y]) => Math.hypot(x, y) < 1e9)) return "";
  return `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}${closed ? "Z" : ""}`;
}

/** @param {Numbers} list @param {Numbers | undefined} base @param {number} factor Of the offsets. */
function valuesOf(list, base, factor) {
  if (!Array.isArray(list)) {
    const from = Array.isArray(base) ? base : [];
    return { values: list.offsets.map((offset, i) => Number(from[i]) + offset * factor), fault: undefined };
  }
  const odd = list.find((value) => typeof value !== "number");
  return { values: list.map((value) => Number(value ?? NaN)), fault: odd === null ? "no number" : odd };
}

/** A bone as a kite from its origin to its tip. @param {number[]} matrix @param {Bone | undefined} bone */
function kite([a = NaN, b = NaN, c = NaN, d = NaN, x = NaN, y = NaN], bone) {
  const length = bone?.length || STUB;
  const side = Math.min(Math.abs(length) / 7, 4);
  /** @type {Point[]} */
  const corners = [[0, 0], [length / 5, side], [length, 0], [length / 5, -side]];
  return corners.map(([u, v]) => /** @type {Point} */ ([a * u + b * v + x, c * u + d * v + y]));
}

/**
 * Both sides of a moment, with the port's `factor` times as far from the expected one.
 * @param {Poses} poses @param {Frame} frame @param {number} factor @returns {[Wireframe, Wireframe]}
 */
export function wireframes({ bones, culprit }, { expected, actual }, factor) {
  /** @param {Pose | undefined} pose @returns {Wireframe} */
  const side = (pose) => ({
    bones: (pose?.bones ?? []).map((matrix, i) => {
      const { values, fault } = valuesOf(matrix, expected?.bones[i], factor);
      return { label: `bone ${bones[i]?.name ?? i}`, points: kite(values, bones[i]), isCulprit: i === culprit.bone, fault };
    }),
    shapes: (pose?.shapes ?? []).map(({ label, base, vertices, indices }) => {
      const { values, fault } = valuesOf(vertices, expected?.shapes[base ?? -1]?.vertices, factor);
      /** @type {Point[]} */
      const points = Array.from({ length: values.length >> 1 }, (_, i) => [values[2 * i] ?? NaN, values[2 * i + 1] ?? NaN]);
      return { label, points, indices, isCulprit: label === culprit.shape, fault };
    }),
  });
  return [side(expected), side(actual)];
}

/** @param {Wireframe} wireframe @returns {Part[]} */
export const partsOf = ({ bones, shapes }) => [...bones, ...shapes];

/** Fits parts into the picture, with y up. @param {Part[]} parts @returns {Projection} */
export function fit(parts) {
  const MARGIN = 36;
  const points = parts.flatMap((part) => part.points).filter(isDrawable);
  if (points.length === 0) points.push([0, 0]);
  const [left, right] = extent(points.map(([x]) => x));
  const [bottom, top] = extent(points.map(([, y]) => y));
  const span = Math.max((right - left) / (WIDTH - 2 * MARGIN), (top - bottom) / (HEIGHT - 2 * MARGIN)) || 1;
  return ([x, y]) => [WIDTH / 2 + (x - (left + right) / 2) / span, HEIGHT / 2 - (y - (bottom + top) / 2) / span];
}

/**
 * How far apart the sides are in the picture at most. It is infinite if one has a point that the other lacks.
 * @param {[Wireframe, Wireframe]} sides @param {Projection} project
 */
export function gap(sides, project) {
  const [expected = [], actual = []] = sides.map((side) => partsOf(side).flatMap((part) => part.points));
  if (expected.length !== actual.length) return Infinity;
  return extent(expected.map((from, i) => {
    const to = actual[i] ?? from;
    if (!isDrawable(from) || !isDrawable(to)) return isDrawable(from) === isDrawable(to) ? 0 : Infinity;
    const [[x0, y0], [x1, y1]] = [project(from), project(to)];
    return Math.hypot(x1 - x0, y1 - y0);
  }))[1];
}

/** The triangles of a shape, or its outline if it has none. @param {Point[]} points @param {number[]} indices */
function triangles(points, indices) {
  if (indices.length === 0) return pathOf(points, true);
  let path = "";
  for (let i = 0; i < indices.length; i += 3) {
    path += pathOf(indices.slice(i, i + 3).map((index) => points[index] ?? [NaN, NaN]), true);
  }
  return path;
}

/** @param {Bone[]} outline @param {Wireframe} wireframe @param {string} side @param {Projection} project */
export function drawSide(outline, { bones, shapes }, side, project) {
  /** @param {string} kind @param {Part} part @param {string} d */
  const path = (kind, { label, isCulprit }, d) =>
    svg("path", { class: isCulprit ? `${kind} marked` : kind, d }, [svg("title", {}, [`${label} (${side})`])]);
  const links = bones.map(({ points: [origin] }, i) => {
    const parent = bones[outline[i]?.parent ?? -1]?.points[0];
    return origin && parent ? pathOf([parent, origin].map(project), false) : "";
  });
  return svg("g", { class: side }, [
    svg("path", { class: "link", d: links.join("") }),
    ...shapes.map((shape) => path("shape", shape, triangles(shape.points.map(project), shape.indices))),
    ...bones.map((bone) => path("bone", bone, pathOf(bone.points.map(project), true))),
  ]);
}

/** The culprit's name, with a line to it on each side. @param {Wireframe[]} sides @param {Projection} project */
export function drawCulprit(sides, project) {
  const parts = sides.flatMap((side) => partsOf(side).find((part) => part.isCulprit) ?? []);
  const tops = parts.flatMap(({ points }) => {
    const drawn = points.filter(isDrawable).map(project).sort((a, b) => a[1] - b[1]);
    return drawn.slice(0, 1);
  });
  const [part] = parts;
  if (!part) return null;
  const name = [...part.label].length > 30 ? `${[...part.label].slice(0, 29).join("")}…` : part.label;
  const [expected, actual] = sides.map((side) => partsOf(side).find((it) => it.isCulprit)?.fault);
  const fault = actual || (expected && `should have ${expected}`);
  const text = fault ? `${name}: ${fault}` : name;
  const [left, right] = tops.length > 0 ? extent(tops.map(([x]) => x)) : [0, WIDTH];
  const half = Math.min(text.length * 4.2, WIDTH / 2);
  const x = Math.min(Math.max((left + right) / 2, half), WIDTH - half);
  const y = Math.max(Math.min(...tops.map((it) => it[1]), HEIGHT) - 24, 16);
  return svg("g", { class: "culprit" }, [
    svg("path", { d: tops.map((top) => pathOf([[x, y + 5], top], false)).join("") }),
    svg("text", { x, y, "text-anchor": "middle" }, [text]),
  ]);
}

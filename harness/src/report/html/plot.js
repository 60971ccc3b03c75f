// Plots the errors of a case over its samples.

import { fill, html, svg } from "./dom.js";
import { HEIGHT, WIDTH, extent, pathOf } from "./pose.js";
/** @import { Frame, Real } from "./data.js" */
/** @import { Point } from "./pose.js" */

/** How many colours the style has for the plot. */
const SERIES = 4;
/** The differences that have no size, each of which gets a row: its key, its label and its meaning. */
const MARKS = /** @type {const} */ ([
  ["nan", "NaN", "one side is NaN"],
  ["infinite", "infinite", "one side is infinite"],
  ["discrete", "differs", "a name, count or state differs"],
]);

/** @param {Real} t @param {number} digits */
export const seconds = (t, digits) => (typeof t === "number" ? `${t.toFixed(digits)} s` : t);

/** The worst quantities. If some fail, the rest would only add noise. @param {Frame[]} frames @param {number} limit */
function plotted(frames, limit) {
  /** @param {string} quantity */
  const peak = (quantity) => extent(frames.map((frame) => frame.errors[quantity] ?? 0))[1];
  const all = [...new Set(frames.flatMap((frame) => Object.keys(frame.errors)))];
  return all.filter((quantity) => peak(quantity) > limit).sort((a, b) => peak(b) - peak(a)).slice(0, SERIES);
}

/**
 * The errors on a logarithmic scale, below a row for each kind of difference that has no size.
 * @param {Frame[]} frames @param {boolean} isExact @param {(index: number) => void} onPick
 */
export function errorPlot(frames, isExact, onPick) {
  const quantities = plotted(frames, isExact ? 0 : 1);
  const marks = MARKS.filter(([key]) => frames.some((frame) => frame.marks.includes(key)));
  const [left, right, top] = [72, WIDTH - 16, 16 + 18 * marks.length];
  const bottom = quantities.length > 0 ? HEIGHT - 26 : top;
  // Samples between calls can share a time, and then they go by their order.
  const times = frames.map((frame) => Number(frame.t));
  const isTimed = times.every((t, i) => Number.isFinite(t) && t > (times[i - 1] ?? -Infinity));
  const places = isTimed ? times : frames.map((_, i) => i);
  const [start, end] = extent(places);
  const xs = places.map((place) => left + ((right - left) * (place - start)) / (end - start));
  const plot = svg("svg", { class: "plot", viewBox: `0 0 ${WIDTH} ${bottom + 26}`, role: "img", "aria-label": "Errors over time" });
  /** @param {number} y @param {string} label @param {string} kind */
  const rule = (y, label, kind) => plot.append(
    svg("line", { x1: left, x2: right, y1: y, y2: y, class: kind }),
    svg("text", { x: left - 9, y: y + 4, "text-anchor": "end" }, [label]),
  );

  const errors = frames.flatMap((frame) => quantities.flatMap((quantity) => frame.errors[quantity] ?? []));
  const [least, most] = extent([...errors, ...(isExact ? [] : [1])].map(Math.log10));
  const high = Math.ceil(most + 0.01);
  const floor = isExact ? Math.floor(least) : Math.max(Math.floor(least), -4);
  const every = Math.ceil((high - floor + 1) / 7);
  const low = (Math.floor(floor / every) - 1) * every;
  /** @param {number} power */
  const y = (power) => bottom - ((bottom - top) * (Math.max(power, low) - low)) / (high - low);
  for (let power = low; power <= high && quantities.length > 0; power += every) {
    if (power === low) rule(y(power), "0", "");
    else if (isExact) rule(y(power), `1e${power}`, "");
    else if (power === 0) rule(y(power), "tolerance", "limit");
    else rule(y(power), `${Math.abs(power) < 4 ? Number(`1e${power}`) : `1e${power}`}×`, "");
  }
  const legend = quantities.map((quantity, i) => {
    const points = frames.map((frame, at) => /** @type {Point} */ ([xs[at] ?? 0, y(Math.log10(frame.errors[quantity] ?? 0))]));
    // Where a number is NaN, its error is unknown and not 0.
    const known = points.filter((_, at) => frames[at]?.errors[quantity] || frames[at]?.marks.every((it) => it === "discrete"));
    const dots = known.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.2 }));
    plot.append(svg("g", { class: `series${i}` }, [svg("path", { d: pathOf(known, false) }), ...dots]));
    return html("span", { class: `key series${i}` }, [quantity]);
  });
  marks.forEach(([key, label, meaning], row) => {
    const at = 16 + 18 * row;
    rule(at, label, "");
    const crosses = xs.filter((_, i) => frames[i]?.marks.includes(key)).map((x) => `M${x - 3} ${at - 3}l6 6m0-6l-6 6`);
    plot.append(svg("path", { class: "failed", d: crosses.join("") }));
    legend.push(html("span", { class: "failed" }, [`× ${meaning}`]));
  });
  plot.append(
    svg("text", { x: left, y: bottom + 18 }, [seconds(frames[0]?.t ?? 0, 2)]),
    svg("text", { x: right, y: bottom + 18, "text-anchor": "end" }, [seconds(frames.at(-1)?.t ?? 0, 2)]),
  );

  const cursor = plot.appendChild(svg("line", { class: "cursor", y1: 6, y2: bottom + 4 }));
  plot.addEventListener("click", (event) => {
    const box = plot.getBoundingClientRect();
    const distances = xs.map((x) => Math.abs(x - ((event.clientX - box.left) * WIDTH) / box.width));
    onPick(distances.indexOf(extent(distances)[0]));
  });
  const title = quantities.length === 0 ? "Where it differs:" : isExact ? "Largest error:" : "Largest error, in tolerances:";
  return {
    figure: html("figure", {}, [plot, html("figcaption", {}, [html("span", {}, [title]), ...legend])]),
    /** @param {number} index */
    point: (index) => fill(cursor, { x1: xs[index] ?? 0, x2: xs[index] ?? 0 }),
  };
}

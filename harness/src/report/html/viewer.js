// The pictures of a failed case, and their controls.

import { html, svg } from "./dom.js";
import { errorPlot, seconds } from "./plot.js";
import { HEIGHT, WIDTH, drawCulprit, drawSide, fit, gap, partsOf, wireframes } from "./pose.js";
/** @import { Frame, Poses } from "./data.js" */
/** @import { Wireframe } from "./pose.js" */

/** Two poses that are closer than this in the picture look like one. */
const VISIBLE = 4;
/** Without a picture, fewer samples than this say no more in a plot than in words. */
const PLOTTED_ALONE = 4;
const FACTORS = Array.from({ length: 19 }, (_, power) => Number(`1e${power}`));

/** @param {number} factor */
const multiple = (factor) => `${factor < 1e4 ? factor : factor.toExponential().replace("+", "")}×`;

/** What a side has that cannot be drawn, as a sentence. @param {Wireframe} wireframe @param {string} whose */
function undrawn(wireframe, whose) {
  const [part, ...others] = partsOf(wireframe).filter((it) => it.fault);
  const more = others.length > 0 ? `, and ${others.length} more cannot be drawn either` : "";
  return part ? `In ${whose} pose, ${part.label} has ${part.fault} and is not drawn${more}. ` : "";
}

/** Both poses of a moment, framed so that neither leaves the picture. @param {Poses} poses @param {Frame} first */
function posePicture(poses, first) {
  const always = poses.frames.map((frame) => wireframes(poses, frame, 1));
  const whole = fit(always.flat().flatMap(partsOf));
  const needed = FACTORS.find((it) => gap(wireframes(poses, first, it), whole) >= VISIBLE) ?? 1;
  const factors = FACTORS.filter((it) => it <= Math.max(needed * 100, 1e4));
  const factor = html("select", {}, factors.map((value) => html("option", { value }, [multiple(value)])));
  factor.value = String(needed);
  const hasCulprit = always.flat().some((side) => partsOf(side).some((part) => part.isCulprit));
  const zoom = html("select", {}, ["everything", "the culprit"].map((name) => html("option", {}, [name])));
  const picture = svg("svg", { class: "pose", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Both poses" });
  const remark = html("p", { class: "remark failed" });

  /** @param {Frame} frame */
  function draw(frame) {
    const by = Number(factor.value);
    const sides = wireframes(poses, frame, by);
    const culprits = zoom.selectedIndex > 0 ? sides.flatMap(partsOf).filter((part) => part.isCulprit) : [];
    // A magnified error can lie outside all that was ever posed.
    const everything = () => (by > 1 ? fit([...always.map(([it]) => it), sides[1]].flatMap(partsOf)) : whole);
    const project = culprits.length > 0 ? fit(culprits) : everything();
    picture.replaceChildren(svg("g", {}, [
      drawSide(poses.bones, sides[0], "expected", project),
      drawSide(poses.bones, sides[1], "actual", project),
      drawCulprit(sides, project),
      by > 1 && svg("text", { class: "factor", x: 8, y: HEIGHT - 8 }, [`The error is drawn at ${multiple(by)} its size`]),
    ]));
    remark.textContent = undrawn(sides[0], "the expected") + undrawn(sides[1], "the port's");
  }

  const legend = html("figcaption", {}, [
    html("span", { class: "key expected" }, ["expected"]),
    html("span", { class: "key actual" }, ["the port"]),
  ]);
  const controls = html("div", { class: "choices" }, [
    html("label", {}, ["Magnify the error ", factor]),
    hasCulprit && html("label", {}, ["Show ", zoom]),
  ]);
  return { figure: html("figure", {}, [picture, legend, controls, remark]), draw };
}

/** Null if there is nothing to see. @param {Poses} poses @param {boolean} isExact */
export function viewer(poses, isExact) {
  const { frames, first, samples } = poses;
  const wrong = frames[first];
  const picture = wrong?.expected ? posePicture(poses, wrong) : null;
  const slider = html("input", { type: "range", min: 0, max: frames.length - 1, value: first, "aria-label": "Time" });
  const plot = frames.length < (picture ? 2 : PLOTTED_ALONE) ? null : errorPlot(frames, isExact, (index) => {
    if (!picture) return;
    slider.valueAsNumber = index;
    update();
  });
  const time = html("output");

  function update() {
    const frame = frames[slider.valueAsNumber];
    if (!frame) return;
    picture?.draw(frame);
    plot?.point(slider.valueAsNumber);
    const remark = frame !== wrong ? "" : frame.replayed ? ", the first wrong step" : ", the first wrong sample";
    time.textContent = slider.ariaValueText = `t = ${seconds(frame.t, 4)}${remark}`;
  }

  const kept = frames.filter((frame) => !frame.replayed).length;
  const dropped = kept < samples && html("p", { class: "remark" }, [
    `To keep the page small, ${samples - kept} of the ${samples} samples were dropped here. All were compared.`,
  ]);
  if (!picture && !plot) return null;
  const element = html("div", { class: "viewer" }, [
    picture && html("div", { class: "time" }, [time, plot && slider]),
    html("div", { class: "figures" }, [picture?.figure, plot?.figure]),
    dropped,
  ]);
  element.addEventListener("input", update);
  update();
  return element;
}

// Draws the report from the JSON in the page. Names and messages only ever become text nodes.

/**
 * @typedef {[number, number]} Point
 * @typedef {(number | null)[]} Numbers Null stands for what is no finite number.
 * @typedef {{slot: string | null, vertices: Numbers, indices: number[]}} Item
 * @typedef {{bones: Numbers[], draw: Item[]}} Pose
 * @typedef {{t: number, replayed: boolean, errors: Record<string, number>, discrete: boolean,
 *   expected: Pose, actual: Pose}} Frame Errors are multiples of their tolerances.
 * @typedef {{name: string | null, length: number | null, parent: number | null}} Bone
 * @typedef {{bones: Bone[], culprit: {bone?: number, slot?: string}, first: number, frames: Frame[]}} Poses
 * @typedef {{id: string, status: string, features: string[], message: string, rerun: string | null,
 *   poses: Poses | null}} Case
 * @typedef {{port: string, level: string, success: boolean, notes: string[], cases: Case[]}} Report
 * @typedef {(point: Point) => Point} Projection
 */

const WIDTH = 520;
const HEIGHT = 380;
/** The length that a bone without one is drawn at. */
const STUB = 8;
/** How many colours the style has for the plot. */
const SERIES = 5;
const ALL = "all cases";
const FAILING = ["failed", "unexpectedPass"];

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
const html = (tag, attributes = {}, children = []) => fill(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
const svg = (tag, attributes = {}, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} status */
const label = (status) => status.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
/** @param {Point} point */
const isDrawable = (point) => point.every((value) => Math.abs(value) < 1e15);
/** @param {number[]} values @returns {Point} */
const extent = (values) =>
  [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];

/** @param {Point[]} points @param {boolean} closed */
function pathOf(points, closed) {
  if (points.length === 0 || !points.every(isDrawable)) return "";
  return `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}${closed ? "Z" : ""}`;
}

// The poses.

/** A bone as a kite from its origin to its tip. @param {Numbers} matrix @param {Bone | undefined} bone */
function kite(matrix, bone) {
  const [a = NaN, b = NaN, c = NaN, d = NaN, x = NaN, y = NaN] = matrix.map((value) => value ?? NaN);
  const length = bone?.length || STUB;
  const side = Math.min(Math.abs(length) / 8, 4);
  /** @type {Point[]} */
  const corners = [[0, 0], [length / 5, side], [length, 0], [length / 5, -side]];
  return corners.map(([u, v]) => /** @type {Point} */ ([a * u + b * v + x, c * u + d * v + y]));
}

/** @param {Item} item @returns {Point[]} */
const verticesOf = ({ vertices }) =>
  Array.from({ length: vertices.length >> 1 }, (_, i) => [vertices[2 * i] ?? NaN, vertices[2 * i + 1] ?? NaN]);

/** The triangles of an item, or its outline if it has none. @param {Item} item @param {Projection} project */
function wireframe(item, project) {
  const points = verticesOf(item).map(project);
  if (item.indices.length === 0) return pathOf(points, true);
  let path = "";
  for (let i = 0; i < item.indices.length; i += 3) {
    path += pathOf(item.indices.slice(i, i + 3).map((index) => points[index] ?? [NaN, NaN]), true);
  }
  return path;
}

/** @param {Poses} poses @param {Pose} pose */
function culpritPoints({ bones, culprit }, pose) {
  const points = culprit.bone === undefined
    ? pose.draw.filter((item) => item.slot === culprit.slot).flatMap(verticesOf)
    : kite(pose.bones[culprit.bone] ?? [], bones[culprit.bone]);
  return points.filter(isDrawable);
}

/** What stays in view at all times. @param {Poses} poses @param {boolean} withDrawing */
const framedPoints = (poses, withDrawing) => poses.frames.flatMap(({ expected }) => [
  ...expected.bones.flatMap((matrix, i) => kite(matrix, poses.bones[i])),
  ...(withDrawing ? expected.draw.flatMap(verticesOf) : culpritPoints(poses, expected)),
]);

/** Fits points into the picture, with y up. @param {Point[]} points @param {number} margin @returns {Projection} */
function fit(points, margin) {
  const drawable = points.filter(isDrawable);
  if (drawable.length === 0) drawable.push([0, 0]);
  const [left, right] = extent(drawable.map(([x]) => x));
  const [bottom, top] = extent(drawable.map(([, y]) => y));
  const scale = Math.min((WIDTH - 2 * margin) / (right - left || 1), (HEIGHT - 2 * margin) / (top - bottom || 1));
  return ([x, y]) => [WIDTH / 2 + (x - (left + right) / 2) * scale, HEIGHT / 2 - (y - (bottom + top) / 2) * scale];
}

/** The port's pose, `factor` times as far from the expected one. @param {Frame} frame @param {number} factor */
function magnified({ expected, actual }, factor) {
  /** @param {Numbers} wrong @param {Numbers | undefined} right */
  const away = (wrong, right) => right?.length !== wrong.length ? wrong : wrong.map((value, i) => {
    const from = right[i] ?? null;
    return value === null || from === null ? value : from + (value - from) * factor;
  });
  const bySlot = new Map(expected.draw.map((item) => [item.slot, item.vertices]));
  return {
    bones: actual.bones.map((matrix, i) => away(matrix, expected.bones[i])),
    draw: actual.draw.map((item) => ({ ...item, vertices: away(item.vertices, bySlot.get(item.slot)) })),
  };
}

/** @param {Poses} poses @param {Pose} pose @param {string} side @param {Projection} project */
function drawPose({ bones, culprit }, pose, side, project) {
  const kites = pose.bones.map((matrix, i) => kite(matrix, bones[i]).map(project));
  /** @param {string} kind @param {boolean} marked @param {string} d @param {string} name */
  const path = (kind, marked, d, name) =>
    svg("path", { class: marked ? `${kind} marked` : kind, d }, [svg("title", {}, [`${name} (${side})`])]);
  const links = kites.map((points, i) => {
    const from = kites[bones[i]?.parent ?? -1]?.[0];
    return from && points[0] ? pathOf([from, points[0]], false) : "";
  });
  return svg("g", { class: side }, [
    svg("path", { class: "link", d: links.join("") }),
    ...pose.draw.map((item) => path("item", item.slot === culprit.slot, wireframe(item, project), `slot ${item.slot}`)),
    ...kites.map((points, i) => path("bone", i === culprit.bone, pathOf(points, true), `bone ${bones[i]?.name ?? i}`)),
  ]);
}

/** A ring around the culprit, with its name. @param {Poses} poses @param {Point[]} points In the picture. */
function drawCulprit({ bones, culprit }, points) {
  if (points.length === 0) return svg("g");
  const [left, right] = extent(points.map(([x]) => x));
  const [top, bottom] = extent(points.map(([, y]) => y));
  const [cx, cy, r] = [(left + right) / 2, (top + bottom) / 2, Math.hypot(right - left, bottom - top) / 2 + 8];
  const name = culprit.bone === undefined ? `slot ${culprit.slot}` : `bone ${bones[culprit.bone]?.name ?? culprit.bone}`;
  return svg("g", { class: "culprit" }, [
    svg("circle", { cx, cy, r }),
    svg("text", { x: cx, y: Math.max(cy - r - 6, 16), "text-anchor": "middle" }, [name]),
  ]);
}

// The plot.

/** The worst quantities. If some leave their tolerances, the rest would only add noise. @param {Frame[]} frames */
function plotted(frames) {
  /** @param {string} quantity */
  const peak = (quantity) => extent(frames.map((frame) => frame.errors[quantity] ?? 0))[1];
  const all = [...new Set(frames.flatMap((frame) => Object.keys(frame.errors)))].sort((a, b) => peak(b) - peak(a));
  const beyond = all.filter((quantity) => peak(quantity) > 1);
  return (beyond.length > 0 ? beyond : all).slice(0, SERIES);
}

/** Errors over time, on a logarithmic scale. @param {Frame[]} frames @param {(index: number) => void} onPick */
function errorPlot(frames, onPick) {
  const [left, right, top, bottom] = [64, WIDTH - 16, 34, HEIGHT - 28];
  const [start, end] = extent(frames.map((frame) => frame.t));
  const quantities = plotted(frames);
  const shares = frames.flatMap((frame) => quantities.map((quantity) => frame.errors[quantity] ?? 1));
  const [least, most] = extent([1, ...shares].map(Math.log10));
  const [low, high] = [Math.max(Math.floor(least) - 1, -16), Math.ceil(most + 0.01)];
  /** @param {number} t */
  const x = (t) => left + (right - left) * (end > start ? (t - start) / (end - start) : 0.5);
  /** @param {number} share */
  const y = (share) => bottom - ((bottom - top) * (Math.max(Math.log10(share), low) - low)) / (high - low);

  const plot = svg("svg", { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Error over time" });
  const every = Math.ceil((high - low) / 8);
  for (let power = low; power <= high; power++) {
    if (power !== low && power % every !== 0) continue;
    const at = y(10 ** power);
    const text = power === low ? "0" : power === 0 ? "tolerance" : `1e${power}×`;
    plot.append(
      svg("line", { x1: left, x2: right, y1: at, y2: at, class: power === 0 ? "limit" : "" }),
      svg("text", { x: left - 6, y: at + 4, "text-anchor": "end" }, [text]),
    );
  }
  for (const t of new Set([start, (start + end) / 2, end])) {
    plot.append(svg("text", { x: x(t), y: bottom + 18, "text-anchor": t === end ? "end" : "middle" }, [`${t.toFixed(2)} s`]));
  }
  const legend = quantities.map((quantity, i) => {
    const points = frames.map((frame) => /** @type {Point} */ ([x(frame.t), y(frame.errors[quantity] ?? 0)]));
    const dots = points.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.2 }));
    plot.append(svg("g", { class: `series${i}` }, [svg("path", { d: pathOf(points, false) }), ...dots]));
    return html("span", { class: `series${i}` }, [quantity]);
  });
  const discrete = frames.filter((frame) => frame.discrete);
  plot.append(...discrete.map((frame) => svg("text", { class: "failed", x: x(frame.t), y: 20, "text-anchor": "middle" }, ["✕"])));
  if (discrete.length > 0) legend.push(html("span", { class: "failed" }, ["✕ a name, count or state differs"]));

  const cursor = plot.appendChild(svg("line", { class: "cursor", y1: top - 8, y2: bottom }));
  plot.addEventListener("click", (event) => {
    const box = plot.getBoundingClientRect();
    const distances = frames.map((frame) => Math.abs(x(frame.t) - ((event.clientX - box.left) * WIDTH) / box.width));
    onPick(distances.indexOf(extent(distances)[0]));
  });
  return {
    figure: html("figure", {}, [plot, html("figcaption", {}, ["Error, in tolerances:", ...legend])]),
    /** @param {number} t */
    point: (t) => fill(cursor, { x1: x(t), x2: x(t) }, []),
  };
}

/** The two pictures of a case, and their controls. @param {Poses} poses */
function viewer(poses) {
  const { frames, first } = poses;
  const slider = html("input", { type: "range", min: 0, max: frames.length - 1, value: first, "aria-label": "Time" });
  const time = html("output");
  const factor = html("select", {}, [1, 10, 100, 1000, 10000].map((value) => html("option", { value }, [`${value}×`])));
  const zoom = html("select", {}, ["skeleton", "culprit", "everything"].map((name) => html("option", {}, [name])));
  const picture = svg("svg", { class: "pose", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Both poses" });
  const plot = errorPlot(frames, (index) => {
    slider.valueAsNumber = index;
    update();
  });
  const [skeleton, everything] = [fit(framedPoints(poses, false), 50), fit(framedPoints(poses, true), 30)];

  function update() {
    const frame = frames[slider.valueAsNumber];
    if (!frame) return;
    const actual = magnified(frame, Number(factor.value));
    const [right, wrong] = [culpritPoints(poses, frame.expected), culpritPoints(poses, actual)];
    const marked = right.length > 0 ? right : wrong;
    const whole = zoom.value === "everything" ? everything : skeleton;
    const project = zoom.value === "culprit" && marked.length > 0 ? fit([...right, ...wrong], 80) : whole;
    picture.replaceChildren(
      drawPose(poses, frame.expected, "expected", project),
      drawPose(poses, actual, "actual", project),
      drawCulprit(poses, marked.map(project).filter(isDrawable)),
    );
    const remark = slider.valueAsNumber !== first ? "" : frame.replayed ? ", first wrong (replayed)" : ", first wrong";
    time.textContent = `t = ${frame.t.toFixed(4)} s${remark}`;
    plot.point(frame.t);
  }

  const controls = html("div", { class: "controls" }, [
    slider, time, html("label", {}, ["Magnify the error ", factor]), html("label", {}, ["Show ", zoom]),
  ]);
  controls.addEventListener("input", update);
  update();
  const legend = ["expected", "actual", "culprit"].map((name) => html("span", { class: name }, [name]));
  const figures = [html("figure", {}, [picture, html("figcaption", {}, legend)]), plot.figure];
  return html("div", {}, [controls, html("div", { class: "figures" }, figures)]);
}

// The lists.

/** A case, whose pictures are drawn when it is first opened. @param {Case} result @param {boolean} open */
function caseRow({ id, status, message, rerun, poses }, open) {
  const head = [html("b", { class: status }, [label(status)]), id];
  if (!message) return html("p", {}, head);
  const summary = html("summary", {}, [...head, html("span", { class: "muted" }, [message.split("\n", 1).join()])]);
  const details = html("details", {}, [summary]);
  const build = () => {
    if (!details.open || details.childElementCount > 1) return;
    details.append(html("pre", {}, [message]));
    if (rerun) details.append(html("pre", { class: "rerun" }, [rerun]));
    if (poses) details.append(viewer(poses));
  };
  details.addEventListener("toggle", build);
  details.open = open;
  build();
  return details;
}

/** @param {string} feature @param {string[]} statuses */
const casesOf = (feature, statuses) =>
  report.cases.filter((it) => statuses.includes(it.status) && (feature === ALL || it.features.includes(feature)));

/** @param {string} feature @param {string[]} statuses */
function list(feature, statuses) {
  const cases = casesOf(feature, statuses);
  byId("selection").textContent = `${cases.length} ${label(statuses[0] ?? "")}${feature === ALL ? "" : ` with ${feature}`}`;
  byId("cases").replaceChildren(html("div", {}, cases.map((result, i) => caseRow(result, i === 0))));
}

/** @param {string[]} statuses */
function drawMatrix(statuses) {
  /** @param {string} feature @param {string} status */
  const cell = (feature, status) => {
    const count = casesOf(feature, [status]).length;
    if (count === 0) return html("td");
    const button = html("button", { "aria-label": `${feature}: ${count} ${label(status)}` }, [String(count)]);
    button.style.setProperty("--share", String(count / casesOf(feature, statuses).length));
    button.addEventListener("click", () => {
      for (const other of byId("matrix").querySelectorAll("button")) other.ariaPressed = String(other === button);
      list(feature, [status]);
    });
    return html("td", { class: status }, [button]);
  };
  const features = [ALL, ...[...new Set(report.cases.flatMap((it) => it.features))].sort()];
  const rows = features.map((feature) =>
    html("tr", {}, [html("th", { scope: "row" }, [feature]), ...statuses.map((status) => cell(feature, status))]));
  const heads = statuses.map((status) => html("th", { scope: "col" }, [label(status)]));
  byId("matrix").append(html("thead", {}, [html("tr", {}, [html("td"), ...heads])]), html("tbody", {}, rows));
}

const statuses = [...new Set(["passed", "failed", ...report.cases.map((it) => it.status).sort()])];
const counts = statuses.map((status) => `${casesOf(ALL, [status]).length} ${label(status)}`);
document.title = `${report.port}: ${counts.join(", ")}`;
byId("port").textContent = report.port;
byId("verdict").append(
  html("b", { class: report.success ? "passed" : "failed" }, [counts.join(", ")]),
  report.level === "exact" ? ", compared by bits" : ", compared at the tolerances",
);
byId("notes").append(...report.notes.map((note) => html("li", {}, [note])));
drawMatrix(statuses);
list(ALL, casesOf(ALL, FAILING).length > 0 ? FAILING : ["passed"]);

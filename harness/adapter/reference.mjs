// The TypeScript reference as a port (spec/protocol.md). `obone` hands this text to `node --eval` in the folder where
// the user installed the packages, so it is one file, and imports nothing but them and Node.js's own modules.

import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/** @import { Bounds, DrawItem, Document, Instance, InputValue, Mask, Matrix, ScriptHost } from "openbone-types" */

/**
 * The fields of all requests. Each request has those that its call needs.
 * @typedef {object} Request
 * @property {string} call
 * @property {string} base64
 * @property {boolean} detail
 * @property {boolean} scripts
 * @property {Queries} [queries]
 * @property {number | string} dt
 * @property {number} steps
 * @property {number} frames
 * @property {number} track
 * @property {string} animation
 * @property {boolean} loop
 * @property {number} mix
 * @property {number} delay
 * @property {number} [speed]
 * @property {number} [alpha]
 * @property {string} name
 * @property {string} slot
 * @property {string | null} text
 * @property {number} count
 * @property {InputValue} value
 * @property {string} type
 * @property {number} x
 * @property {number} y
 * @property {number} scaleX
 * @property {number} scaleY
 * @property {string | null} bus
 * @property {boolean | "toggle"} muted
 * @property {unknown[]} in
 */

/** @typedef {[number, number]} Point */
/** @typedef {[number, number, number, number]} TwoPoints */
/** @typedef {{ points: Point[], segments: TwoPoints[], aabbs: TwoPoints[], others: Point[] }} Queries */
/** @typedef {Awaited<ReturnType<typeof importReference>>} Reference */

const PACKAGES = ["@openbone/core", "@openbone/runtime", "@openbone/scripting"];

/** How many of the script engine's interrupt checks count as a millisecond, as in the harness's own runtime. */
const CHECKS_PER_MILLISECOND = 25;

async function importReference() {
  const { parseDocument, evalCurve, triangulate } = await import("@openbone/core");
  const { OpenBoneInstance, Rng, hashString } = await import("@openbone/runtime");
  const { createQuickJsHost } = await import("@openbone/scripting");
  // The reference reads `Date.now` at each interrupt check to see whether a script is out of time. On a clock that
  // ticks once a reading, its budget is a count of checks, and a busy machine cannot change a result.
  let readings = 0;
  Date.now = () => ++readings / CHECKS_PER_MILLISECOND;
  /**
   * The primitives that test vectors call. The handshake leaves out any that the packages do not export.
   * @type {Record<string, ((...args: never[]) => unknown) | undefined>}
   */
  const primitives = {
    sin: Math.sin,
    cos: Math.cos,
    tan: Math.tan,
    acos: Math.acos,
    exp: Math.exp,
    round: Math.round,
    atan2: Math.atan2,
    hypot: Math.hypot,
    "number-to-string": String,
    "to-fixed": (/** @type {number} */ x, /** @type {number} */ digits) => x.toFixed(digits),
    rng: Rng && ((/** @type {number} */ seed) => Array(8).fill(new Rng(seed)).map((rng) => rng.next())),
    hash: hashString,
    curve: evalCurve,
    triangulate,
  };
  const scriptHost = await createQuickJsHost({ timeoutMs: 16 });
  // The script engine's memory makes a full collection due. It is done now, since an instance that lives through one is
  // slower ever after: it clears two maps a slot in each frame, and V8 puts an old map's new table among the old objects.
  globalThis.gc?.();
  return { parseDocument, OpenBoneInstance, primitives, scriptHost };
}

/** The installed version of the reference's runtime. */
function version() {
  const entry = import.meta.resolve?.("@openbone/runtime");
  for (const up of entry ? ["./", "../", "../../"] : []) {
    const manifest = new URL(`${up}package.json`, entry);
    if (existsSync(manifest)) return String(JSON.parse(readFileSync(manifest, "utf8")).version);
  }
  return "of unknown version";
}

/** One instance of a document, and what it has reported since the last sample. */
class Session {
  /** @type {object[]} */ events = [];
  /** @type {object[]} */ audio = [];
  /** @type {object[]} */ reports = [];

  /**
   * @param {Reference} reference
   * @param {Request} load
   */
  constructor(reference, load) {
    /** @type {Document} */
    const document = reference.parseDocument(new Uint8Array(Buffer.from(load.base64, "base64")));
    /** @type {ScriptHost | null} */
    const scriptHost = load.scripts === false ? null : reference.scriptHost;
    this.detail = load.detail;
    this.queries = load.queries;
    this.newInstance = () => new reference.OpenBoneInstance(document, { scriptHost });
    /** @type {Instance} */
    this.instance = this.newInstance();
    this.instance.on("event", ({ name, time, int, float, string }) => {
      if (!this.timing) this.events.push({ name, time, int, float, string });
    });
    this.instance.on("audio", (command) => {
      if (!this.timing) this.audio.push({ ...command });
    });
    /** While a benchmark runs, nothing is kept for a sample. */
    this.timing = false;
  }

  get machine() {
    if (!this.instance.stateMachine) throw new Error("no state machine is running");
    return this.instance.stateMachine;
  }

  /** @param {string} name */
  useStateMachine(name) {
    const machine = this.instance.useStateMachine(name);
    if (!this.detail) return;
    machine.on("stateChange", (change) => this.reports.push({ type: "stateChange", ...change }));
    machine.on("inputChange", (change) => this.reports.push({ type: "inputChange", ...change }));
    machine.on("log", (args) => this.reports.push({ type: "log", args }));
    machine.on("error", () => this.reports.push({ type: "error" }));
  }

  /** Fields that are undefined here are absent from the reply. */
  sample() {
    const { skeleton, stateMachine } = this.instance;
    const items = skeleton.drawList();
    const masks = [...new Set(items.flatMap((item) => item.clip ?? []))];
    return {
      bones: skeleton.bones.map((bone) => matrix(bone.world)),
      slots: skeleton.slots.map((slot) => [slot.attachmentName, slot.color, slot.dark?.slice(0, 3) ?? null]),
      draw: items.map((item) => ({ ...drawItem(item, masks), ...(this.detail && drawDetail(item)) })),
      events: this.events.splice(0),
      audio: this.audio.splice(0),
      states: stateMachine?.activeStates,
      bounds: this.queries && this.bounds(this.queries),
      ...(this.detail && {
        masks: masks.map((mask) => ({ vertices: [...mask.polygon], indices: [...mask.indices] })),
        reports: this.reports.splice(0),
      }),
    };
  }

  /** @param {Queries} queries */
  bounds(queries) {
    const bounds = this.instance.boundingBoxes();
    const { boxes } = bounds;
    /** @param {Bounds["boxes"]} found */
    const indices = (found) => found.map((box) => boxes.indexOf(box));
    return {
      boxes: boxes.map((box) => ({ slot: box.slot.data.name, attachment: box.attachment, vertices: [...box.vertices] })),
      aabb: boxes.length > 0 ? [bounds.minX, bounds.minY, bounds.maxX, bounds.maxY] : null,
      points: queries.points.map((point) => indices(bounds.containsPointAll(...point))),
      segments: queries.segments.map((segment) => indices(bounds.intersectsSegmentAll(...segment))),
      aabbs: queries.aabbs.map((aabb) => bounds.aabbIntersects(...aabb)),
      others: queries.others.map(([x, y]) => {
        const other = this.newInstance();
        Object.assign(other.skeleton, { x, y });
        other.advance(0);
        const theirs = other.boundingBoxes();
        const pair = bounds.intersectsBounds(theirs);
        return pair && [boxes.indexOf(pair[0]), theirs.boxes.indexOf(pair[1])];
      }),
    };
  }

  /**
   * Times the reference's own work alone. The harness warms a port up before it counts.
   * @param {number} dt
   * @param {number} frames
   */
  bench(dt, frames) {
    const { instance } = this;
    this.timing = true;
    const start = process.hrtime.bigint();
    for (let frame = 0; frame < frames; frame++) {
      instance.advance(dt);
      instance.drawList();
    }
    const nanoseconds = Number(process.hrtime.bigint() - start);
    this.timing = false;
    return nanoseconds;
  }
}

/** @param {Matrix} m */
function matrix(m) {
  return [m.a, m.b, m.c, m.d, m.x, m.y];
}

/**
 * @param {DrawItem} item
 * @param {Mask[]} masks
 */
function drawItem(item, masks) {
  return {
    slot: item.slot.data.name,
    attachment: item.attachment.name,
    type: item.attachment.type,
    blend: item.blend,
    texture: item.texture?.id ?? null,
    vertices: [...item.vertices],
    uvs: [...item.uvs],
    indices: [...item.indices],
    color: item.color,
    dark: item.dark?.slice(0, 3),
    colors: item.colors && [...item.colors],
    clip: item.clip && masks.indexOf(item.clip),
    text: item.text?.content,
  };
}

/** @param {DrawItem} item */
function drawDetail({ stroke, text }) {
  return {
    stroke: stroke && { color: stroke.color, width: stroke.width },
    style: text && { ...text, content: undefined, matrix: matrix(text.matrix) },
  };
}

/**
 * The calls that the reference refuses, by throwing, when they name something that the document lacks.
 * @type {Record<string, (session: Session, request: Request) => unknown>}
 */
const CALLS = {
  play: ({ instance }, { animation, loop }) => instance.play(animation, loop),
  setAnimation: ({ instance }, { track, animation, loop, mix, speed, alpha }) => {
    const entry = instance.animationState.setAnimation(track, animation, loop, mix);
    entry.speed = speed ?? entry.speed;
    entry.alpha = alpha ?? entry.alpha;
  },
  addAnimation: ({ instance }, { track, animation, loop, delay, mix }) =>
    instance.animationState.addAnimation(track, animation, loop, delay, mix),
  clearTrack: ({ instance }, { track }) => instance.animationState.clearTrack(track),
  clearTracks: ({ instance }) => instance.animationState.clearTracks(),
  setSkin: ({ instance }, { name }) => instance.skeleton.setSkin(name),
  place: ({ instance }, { x, y, scaleX, scaleY }) => Object.assign(instance.skeleton, { x, y, scaleX, scaleY }),
  setText: ({ instance }, { slot, text }) => instance.skeleton.setText(slot, text),
  emitParticles: ({ instance }, { slot, count }) => instance.skeleton.emitParticles(slot, count),
  resetParticles: ({ instance }) => instance.skeleton.resetParticles(),
  resetPhysics: ({ instance }) => instance.skeleton.resetPhysics(),
  useStateMachine: (session, { name }) => session.useStateMachine(name),
  setInput: ({ machine }, { name, value }) => machine.setInput(name, value),
  fire: ({ machine }, { name }) => machine.fire(name),
  pointer: ({ instance }, { type, x, y }) => instance.pointer(type, x, y),
  setBusMuted: ({ instance }, { bus, muted }) => instance.setBusMuted(bus, muted),
};

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {() => unknown} action */
function doOrRefuse(action) {
  try {
    action();
    return {};
  } catch (error) {
    return { refused: messageOf(error) };
  }
}

/** @param {unknown} error */
function whyNotImported(error) {
  const missing = error instanceof Error && "code" in error && error.code === "ERR_MODULE_NOT_FOUND";
  if (!missing) return `the TypeScript reference in ${process.cwd()} does not load: ${messageOf(error)}`;
  const cause = messageOf(error).replace(/ imported from .*\[eval\d*\].*/s, "");
  const remedy = `Run this in that folder:\n\n    npm install ${PACKAGES.join(" ")}`;
  return `the TypeScript reference is not installed in ${process.cwd()} (${cause}). ${remedy}`;
}

/** @type {Reference | undefined} */
let reference;
/** @type {Session | undefined} */
let session;

/**
 * @param {Request} request
 * @returns {Promise<object>}
 */
async function answer(request) {
  try {
    reference ??= await importReference();
  } catch (error) {
    return { protocol: 1, error: whyNotImported(error) };
  }
  const { primitives } = reference;
  const vectors = Object.keys(primitives).filter((name) => primitives[name]);
  if (request.call === "hello") return { protocol: 1, name: `TypeScript reference ${version()}`, vectors };
  if (request.call === "vector") {
    if (!vectors.includes(request.name)) return { unsupported: `the vector ${request.name}` };
    // Only `hash` takes text. For the others, a string stands for a number that JSON lacks.
    const args = request.in.map((arg) => (typeof arg === "string" && request.name !== "hash" ? Number(arg) : arg));
    return { out: primitives[request.name]?.(.../** @type {never[]} */ (args)) };
  }
  if (request.call === "load") {
    const [previous, imported] = [session, reference];
    session = undefined;
    previous?.instance.dispose();
    return doOrRefuse(() => (session = new Session(imported, request)));
  }
  const loaded = session;
  if (!loaded) return { error: "no document is loaded" };
  switch (request.call) {
    case "sample":
      return { sample: loaded.sample() };
    case "bench":
      return { nanoseconds: loaded.bench(Number(request.dt), request.frames) };
    case "advance":
      for (let step = 0; step < request.steps; step++) loaded.instance.advance(Number(request.dt));
      return {};
    default: {
      const call = Object.hasOwn(CALLS, request.call) ? CALLS[request.call] : undefined;
      return call ? doOrRefuse(() => call(loaded, request)) : { unsupported: `the call ${request.call}` };
    }
  }
}

/**
 * @param {string} _key
 * @param {unknown} value
 */
function spellNonFinite(_key, value) {
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await answer(JSON.parse(line)).catch((error) => ({ error: `the reference threw: ${messageOf(error)}` }));
  process.stdout.write(`${JSON.stringify(reply, spellNonFinite)}\n`);
}

// A stand-in for all three of the reference's packages, for the adapter's tests. It animates nothing: it reports each
// method call as an event, and shows one fixed pose that has every kind of field.

import { EventEmitter } from "node:events";

export function parseDocument(bytes) {
  const document = JSON.parse(new TextDecoder().decode(bytes));
  if (document.format !== "openbone") throw new Error("not a document");
  return document;
}

export async function createQuickJsHost({ timeoutMs }) {
  return {
    /** An endless script on a busy machine: how many interrupt checks pass until its time is up? */
    spin() {
      const deadline = Date.now() + timeoutMs;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      let checks = 0;
      while (Date.now() <= deadline) checks++;
      return checks;
    },
  };
}

const slot = { data: { name: "slot" }, attachmentName: "main", color: [1, 1, 1, 1], dark: [0.5, 0, 0, 1] };
const triangle = { vertices: new Float32Array([0, 0, 1, 0, 0, 1]), indices: new Uint16Array([0, 1, 2]) };
const mask = { polygon: triangle.vertices, indices: triangle.indices };
const identity = { a: 1, b: 0, c: 0, d: 1, x: 0, y: 0 };

function item(type, fields) {
  const common = { slot, blend: "normal", texture: null, uvs: new Float32Array(6), color: slot.color };
  return { ...common, ...triangle, attachment: { name: "main", type }, ...fields };
}

export class OpenBoneInstance extends EventEmitter {
  stateMachine = null;
  frames = 0;

  constructor(document, { scriptHost }) {
    super();
    this.scriptHost = scriptHost;
    this.entry = { speed: 1, alpha: 1 };
    this.animationState = this.#reporting(["setAnimation", "addAnimation", "clearTrack", "clearTracks"]);
    this.skeleton = {
      ...this.#reporting(["setSkin", "setText", "emitParticles", "resetParticles", "resetPhysics"]),
      bones: [{ world: identity }],
      slots: [slot],
      drawList: () => [
        item("region", { texture: { id: "image" }, dark: slot.dark, clip: mask }),
        item("shape", { stroke: { color: slot.color, width: 2, outline: triangle.vertices }, clip: mask }),
        item("text", { text: { content: `${this.frames} drawn`, size: 12, matrix: identity } }),
        item("particles", { colors: new Float32Array([1, 0, 0, 1]) }),
      ],
    };
    Object.assign(this, this.#reporting(["play", "pointer"]));
  }

  #reporting(methods) {
    const method = (name) => (...args) => {
      if (args.includes("nobody")) throw new Error("nobody was not found");
      this.emit("event", { name, id: "unseen", time: 0, int: 0, float: 0, string: JSON.stringify(args) });
      return this.entry;
    };
    return Object.fromEntries(methods.map((name) => [name, method(name)]));
  }

  useStateMachine(name) {
    const methods = this.#reporting(["setInput", "fire"]);
    this.stateMachine = Object.assign(new EventEmitter(), methods, { activeStates: { layer: name } });
    return this.stateMachine.on("error", () => {}); // Unlike the reference, Node.js throws an error that nobody hears.
  }

  setBusMuted(bus, muted) {
    this.emit("audio", { type: "mix", bus, muted });
  }

  advance(dt) {
    if (dt < 0) throw new Error("time ran backwards");
    const { x, y, scaleX, scaleY } = this.skeleton;
    this.skeleton.bones = [{ world: { a: scaleX, b: this.entry.speed, c: this.entry.alpha / dt, d: scaleY, x, y } }];
    this.stateMachine?.emit("stateChange", { layer: "layer", from: null, to: "idle" });
    if (this.scriptHost) this.stateMachine?.emit("log", [this.scriptHost.spin()]);
    this.stateMachine?.emit("error", new Error("unseen"));
  }

  drawList() {
    this.frames++;
    return [];
  }

  boundingBoxes() {
    const boxes = [{ slot, attachment: "box", vertices: triangle.vertices }];
    return {
      boxes,
      ...{ minX: 0, minY: 0, maxX: 1, maxY: 1 },
      containsPointAll: (x) => (x < 1 ? boxes : []),
      intersectsSegmentAll: () => boxes,
      aabbIntersects: (minX) => minX < 1,
      intersectsBounds: (other) => (other.at < 1 ? [boxes[0], other.boxes[0]] : null),
      at: this.skeleton.x,
    };
  }

  dispose() {}
}

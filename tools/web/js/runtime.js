// The JavaScript side of src/abi.rs.

import { MAIL_CELLS } from "./mailbox.js";

/** @import { Api, Manifest, News, Request, Sandbox, Scene, Step } from "./types.js" */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} inbox
 * @property {() => void} keep_document
 * @property {() => number} open_player
 * @property {() => number} ask_player
 * @property {(dt: number) => number} advance_player
 * @property {() => number} drain_player
 * @property {() => number} draw_player
 * @property {() => number} ask_port
 * @property {(services: number) => number} ask_services
 * @property {() => number} mailbox
 * @property {(services: number) => void} post_to_services
 */

// The codes in the table of src/scene.rs.
const KINDS = /** @type {const} */ (["draw", "mask", "unmask"]);
const BLENDS = /** @type {const} */ (["normal", "additive", "multiply", "screen"]);
const ROW = 5;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Runtime {
  /** @type {Sandbox} */
  sandbox = () => ({ failure: { cause: "broken", text: "this copy of the player has none" } });
  #exports = /** @type {Exports} */ ({});
  #words = new Uint32Array();
  #doubles = new Float64Array();

  /** @param {BufferSource} wasm */
  static async start(wasm) {
    const runtime = new Runtime();
    const host = { sandbox: runtime.#askSandbox.bind(runtime), call_script: runtime.#callScript.bind(runtime) };
    const { instance } = await WebAssembly.instantiate(wasm, { host });
    runtime.#exports = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
    return runtime;
  }

  /**
   * @param {Uint8Array} file
   * @returns {Manifest}
   */
  openPlayer(file) {
    this.keepDocument(file);
    return orThrow(this.#read(this.#exports.open_player()));
  }

  /**
   * Throws what the player refuses.
   * @param {Request} request
   */
  askPlayer(request) {
    this.#write(request);
    return orThrow(this.#read(this.#exports.ask_player()));
  }

  /**
   * @param {number} dt
   * @returns {string | undefined} The limit that the step ran into.
   */
  advance(dt) {
    const reply = this.#exports.advance_player(dt);
    return reply ? this.#read(reply) : undefined;
  }

  /** @returns {News} */
  drain() {
    const reply = this.#exports.drain_player();
    return reply ? this.#read(reply) : { messages: [], logs: [], orders: [] };
  }

  /**
   * Its buffers are views of the module's memory, which last until the next request.
   * @returns {Scene}
   */
  scene() {
    const start = this.#exports.draw_player() >>> 2;
    // A view is empty once the memory has grown.
    if (this.#words.length === 0) this.#words = new Uint32Array(this.#exports.memory.buffer);
    const words = this.#words;
    const word = (/** @type {number} */ row, /** @type {number} */ column) => words[start + row * ROW + column] ?? 0;
    const span = (/** @type {number} */ row, /** @type {number} */ column) => new Uint8Array(words.buffer, word(row, column), word(row, column + 1));
    /** @type {Step[]} */
    const steps = [];
    for (let row = 1; row <= word(0, 4); row++) {
      const [kind, blend] = [KINDS[word(row, 0)], BLENDS[word(row, 1)] ?? "normal"];
      if (kind) {
        steps.push([kind, blend, word(row, 2), word(row, 3), word(row, 4) ? word(row, 4) - 1 : null]);
      } else {
        const [matrix, tint, look] = JSON.parse(decoder.decode(span(row, 2)));
        steps.push(["text", blend, matrix, tint, look]);
      }
    }
    return { vertices: span(0, 0), indices: span(0, 2), steps };
  }

  /**
   * One of the runtime's own images, premultiplied.
   * @param {"particleDot" | "placeholder"} type
   */
  pixels(type) {
    const [address, length, width] = this.askPlayer({ type });
    return new ImageData(new Uint8ClampedArray(this.#bytes(address, length)), width);
  }

  /**
   * Hands over the file that the next `load` reads.
   * @param {Uint8Array} file
   */
  keepDocument(file) {
    this.#writeBytes(file);
    this.#exports.keep_document();
  }

  /**
   * Takes and gives lines of the port protocol as they are, since `JSON.stringify` would drop the sign of a zero.
   * @param {string} line
   */
  askPort(line) {
    this.#writeBytes(encoder.encode(line));
    return this.#readText(this.#exports.ask_port());
  }

  /**
   * @param {number} request
   * @param {number} services
   */
  #askSandbox(request, services) {
    this.#write(this.sandbox(this.#read(request), this.#api(services)));
  }

  /** @type {(id: number, call: number, length: number, units: number, services: number, used: number) => boolean} */
  #callScript(id, call, length, units, services, used) {
    const text = decoder.decode(this.#bytes(call, length));
    const start = text.indexOf("[");
    const reply = this.sandbox({ type: "run", id, job: { type: "call", name: text.slice(0, start), args: text.slice(start) }, units }, this.#api(services));
    this.#numbers()[used >>> 3] = reply.units ?? 0;
    this.#numbers()[(used >>> 3) + 1] = reply.ms ?? 0;
    if (reply.failure) this.#write(reply.failure);
    return reply.failure !== undefined;
  }

  /** @type {(services: number) => Api} */
  #api(services) {
    return {
      ask: (method, args) => {
        this.#write([method, args]);
        return this.#read(this.#exports.ask_services(services));
      },
      post: (memory, at) => {
        const mailbox = this.#exports.mailbox() >>> 3;
        copyMail(memory, at, this.#numbers(), mailbox);
        this.#exports.post_to_services(services);
        copyMail(this.#numbers(), mailbox, memory, at);
      },
    };
  }

  #numbers() {
    return this.#doubles.length ? this.#doubles : (this.#doubles = new Float64Array(this.#exports.memory.buffer));
  }

  /**
   * @param {number} address
   * @param {number} [length]
   */
  #bytes(address, length) {
    // An address past 2 GiB arrives as a negative number.
    return new Uint8Array(this.#exports.memory.buffer, address >>> 0, length);
  }

  /** @param {Uint8Array} bytes */
  #writeBytes(bytes) {
    this.#bytes(this.#exports.inbox(bytes.length), bytes.length).set(bytes);
  }

  /** @param {unknown} message */
  #write(message) {
    this.#writeBytes(encoder.encode(JSON.stringify(message)));
  }

  /** @param {number} address */
  #readText(address) {
    const bytes = this.#bytes(address);
    return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /** @param {number} address */
  #read(address) {
    return JSON.parse(this.#readText(address));
  }
}

/** @type {(from: Float64Array, start: number, to: Float64Array, at: number) => void} A view to pass to `set` would take longer. */
function copyMail(from, start, to, at) {
  for (let cell = 0; cell < MAIL_CELLS; cell++) to[at + cell] = from[start + cell] ?? 0;
}

/** @param {any} reply */
function orThrow(reply) {
  if (reply.error !== undefined) throw new Error(reply.error);
  return reply;
}

// The JavaScript side of src/abi.rs.

/** @import { Manifest, News, Request, Sandbox, Scene, Step } from "./types.js" */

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
 * @property {(services: number) => number} post_to_services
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

  /** @param {BufferSource} wasm */
  static async start(wasm) {
    const runtime = new Runtime();
    const { instance } = await WebAssembly.instantiate(wasm, { host: { sandbox: runtime.#askSandbox.bind(runtime) } });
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
    const reply = this.sandbox(this.#read(request), {
      ask: (method, args) => {
        this.#write([method, args]);
        return this.#read(this.#exports.ask_services(services));
      },
      post: (mailbox) => {
        this.#writeBytes(mailbox);
        mailbox.set(this.#bytes(this.#exports.post_to_services(services), mailbox.length));
      },
    });
    this.#write(reply);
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

/** @param {any} reply */
function orThrow(reply) {
  if (reply.error !== undefined) throw new Error(reply.error);
  return reply;
}

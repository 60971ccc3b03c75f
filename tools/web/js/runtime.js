// The JavaScript side of src/abi.rs.

/** @import { Manifest, Request, Sandbox, Scene } from "./types.js" */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} inbox
 * @property {() => void} keep_document
 * @property {() => number} open_player
 * @property {() => number} ask_player
 * @property {() => number} ask_port
 * @property {(services: number) => number} ask_services
 * @property {(services: number) => number} post_to_services
 */

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Runtime {
  /** @type {Sandbox} */
  sandbox = () => ({ failure: { cause: "broken", text: "this copy of the player has none" } });
  #exports = /** @type {Exports} */ ({});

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
   * Its buffers are views of the module's memory, which last until the next request.
   * @returns {Scene}
   */
  scene() {
    const [vertices, indices, steps] = this.askPlayer({ type: "draw" });
    return { vertices: this.#bytes(vertices[0], vertices[1]), indices: this.#bytes(indices[0], indices[1]), steps };
  }

  /**
   * One of the runtime's own images, premultiplied.
   * @param {"particleDot" | "placeholder"} type
   */
  pixels(type) {
    const [[address, length], width] = this.askPlayer({ type });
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

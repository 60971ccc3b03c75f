// Loads QuickJS, and reaches the two things that its interface hides: its allocator, and its countdown to the next interrupt.
// That is the C interface of `quickjs-emscripten`, since a call through its JavaScript one takes tens of microseconds.

import variant from "@jitl/quickjs-wasmfile-release-sync";

/** @typedef {Awaited<ReturnType<typeof loadEngine>>} Engine */

/**
 * @typedef {object} Guest The script that is running, or whose heap is being made or freed.
 * @property {(bytes: number) => boolean} admit Whether its heap may grow by this much.
 * @property {(bytes: number) => void} resize It has grown or shrunk.
 * @property {() => boolean} poll Whether to interrupt it.
 * @property {((first: number, second: number) => number)[]} functions Those of the host, whose ids count from 1.
 */

/** In pages of 64 KiB: what the module starts with, and the most that it may get. The limits on heaps come first. */
const MEMORY = { initial: 256, maximum: 4096 };
/** The engine sets its countdown to this before it calls the interrupt handler. */
export const FULL_COUNTDOWN = 10000;

/** @param {Uint8Array} wasm The module of `quickjs-emscripten`. */
export async function loadEngine(wasm) {
  const memory = new WebAssembly.Memory(MEMORY);
  const compiled = await WebAssembly.compile(withMoreExports(wasm));
  /** @type {WebAssembly.Exports} */
  let exports = {};
  const instantiateWasm = async (/** @type {any} */ imports, /** @type {(instance: any) => void} */ onSuccess) => {
    const instance = await WebAssembly.instantiate(compiled, imports);
    exports = instance.exports;
    onSuccess(instance);
  };
  const build = /** @type {any} */ (variant);
  const [load, Ffi] = await Promise.all([build.importModuleLoader(), build.importFFI()]);
  const module = await load({ wasmMemory: memory, instantiateWasm });
  /** @type {Record<keyof import("@jitl/quickjs-wasmfile-release-sync/ffi").QuickJSFFI, (...args: unknown[]) => number>} */
  const ffi = new Ffi(module);
  const table = /** @type {WebAssembly.Table} */ (exports._table);
  const stackPointer = /** @type {WebAssembly.Global} */ (exports._stack);

  let view = new Int32Array(memory.buffer);
  const words = () => (view.length ? view : (view = new Int32Array(memory.buffer)));
  let doubles = new Float64Array();
  const read = (/** @type {number} */ address) => words()[address >>> 2] ?? 0;
  /** The C library keeps a block's size in the word before it, with flags in the lowest bits. */
  const sizeOf = (/** @type {number} */ block) => (block ? read(block - 4) & ~7 : 0);

  const engine = {
    /** @type {Guest | undefined} */
    guest: undefined,
    ffi,
    module,
    stackPointer,
    read,
    write: (/** @type {number} */ address, /** @type {number} */ value) => void (words()[address >>> 2] = value),
    doubles: () => (doubles.length ? doubles : (doubles = new Float64Array(memory.buffer))),

    /**
     * The address at which a new context counts down. It is the one word that goes down by one with each call.
     * @param {number} context
     * @param {() => void} call
     */
    findCountdown(context, call) {
      const afterACall = () => {
        call();
        return words().slice(context >>> 2, (context + sizeOf(context) - 8) >>> 2);
      };
      const [before, after] = [afterACall(), afterACall()];
      const found = [...before.keys()].filter((index) => {
        const count = before[index] ?? 0;
        return count > 0 && count <= FULL_COUNTDOWN && after[index] === count - 1;
      });
      if (found.length !== 1) throw new Error("its countdown to interrupts was not found");
      return context + 4 * (found[0] ?? 0);
    },
  };

  module.callbacks = {
    shouldInterrupt: () => Number(engine.guest?.poll()),
    /** @type {(asyncify: unknown, context: number, self: number, count: number, args: number, id: number) => number} */
    callFunction: (_, __, ___, ____, args, id) => engine.guest?.functions[id - 1]?.(args, ffi.QTS_ArgvGetJSValueConstPointer(args, 1)) ?? 0,
    freeHostRef() {},
  };

  // This build cannot ask the size of a block, so its own limit holds for each allocation and not for their sum. A runtime
  // begins with the table's indices of its `malloc`, `free` and `realloc`, where ours go instead.
  const sample = ffi.QTS_NewRuntime();
  const indices = [0, 4, 8].map((offset) => read(sample + offset));
  ffi.QTS_FreeRuntime(sample);
  const [, free, realloc] = indices.map((index) => table.get(index));
  /** @type {(state: number, block: number, bytes: number) => number} */
  const resize = (state, block, bytes) => {
    const old = sizeOf(block);
    if (bytes >>> 0 > old && engine.guest?.admit((bytes >>> 0) - old) === false) return 0;
    const result = realloc(state, block, bytes);
    if (result || !bytes) engine.guest?.resize(sizeOf(result) - old);
    return result;
  };
  const metered = await asWasmFunctions({
    m: (/** @type {number} */ state, /** @type {number} */ bytes) => resize(state, 0, bytes),
    f: (/** @type {number} */ state, /** @type {number} */ block) => (engine.guest?.resize(-sizeOf(block)), free(state, block)),
    r: resize,
  });
  indices.forEach((index, which) => table.set(index, metered[which]));
  return engine;
}

/** @param {number} value As LEB128. */
function unsigned(value) {
  const bytes = [];
  for (; value >= 128; value >>>= 7) bytes.push((value & 127) | 128);
  return [...bytes, value];
}

const name = (/** @type {string} */ text) => [text.length, ...new TextEncoder().encode(text)];
const section = (/** @type {number} */ id, /** @type {number[]} */ body) => [id, ...unsigned(body.length), ...body];
const [TYPES, IMPORTS, EXPORTS] = [1, 2, 7];
const [FUNCTION, TABLE, GLOBAL] = [0, 1, 3];

/**
 * The module, exporting also its table of functions and its first global, which is the stack pointer.
 * @param {Uint8Array} wasm
 */
function withMoreExports(wasm) {
  let at = 8;
  const number = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = wasm[at++] ?? 0;
      value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
  };
  while (at < wasm.length) {
    const [start, id, size] = [at, number(), number()];
    const end = at + size;
    if (id === EXPORTS) {
      const more = [...name("_table"), TABLE, 0, ...name("_stack"), GLOBAL, 0];
      const exports = section(EXPORTS, [...unsigned(number() + 2), ...wasm.subarray(at, end), ...more]);
      const result = new Uint8Array(wasm.length + exports.length - (end - start));
      result.set(wasm.subarray(0, start));
      result.set(exports, start);
      result.set(wasm.subarray(end), start + exports.length);
      return result;
    }
    at = end;
  }
  throw new Error("QuickJS's module has no exports");
}

/**
 * A table holds only WebAssembly's functions, so these pass through a module that imports and exports them.
 * @param {{ m: Function, f: Function, r: Function }} functions With the types of `malloc`, `free` and `realloc`.
 */
async function asWasmFunctions(functions) {
  const [SIGNATURE, I32] = [0x60, 0x7f];
  const types = [[2, I32, I32, 1, I32], [2, I32, I32, 0], [3, I32, I32, I32, 1, I32]];
  const names = Object.keys(functions);
  const bytes = new Uint8Array([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(TYPES, [types.length, ...types.flatMap((type) => [SIGNATURE, ...type])]),
    ...section(IMPORTS, [names.length, ...names.flatMap((key, index) => [...name("js"), ...name(key), FUNCTION, index])]),
    ...section(EXPORTS, [names.length, ...names.flatMap((key, index) => [...name(key), FUNCTION, index])]),
  ]);
  const { instance } = await WebAssembly.instantiate(bytes, { js: functions });
  return names.map((key) => instance.exports[key]);
}

// One runtime of QuickJS with its context. A value is the address of one in QuickJS's memory, which its owner frees.

/** @import { Engine } from "./sandbox-engine.js" */
/** @typedef {{ value: number, isThrown: boolean }} Result */

export const [GLOBAL, MODULE, COMPILE_ONLY] = [0, 1, 32];

export class Context {
  #ffi;
  #module;
  #engine;
  /** Room for the addresses of a call's arguments. */
  #args;

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    this.#ffi = engine.ffi;
    this.#module = engine.module;
    this.#args = this.#module._malloc(8);
    /** @type {number} */
    this.runtime = this.#ffi.QTS_NewRuntime();
    /** @type {number} */
    this.address = this.#ffi.QTS_NewContext(this.runtime, 0);
  }

  /** @param {number[]} values All that are still owned. */
  dispose(values) {
    for (const value of values) this.free(value);
    this.#ffi.QTS_FreeContext(this.address);
    this.#ffi.QTS_FreeRuntime(this.runtime);
    this.#module._free(this.#args);
  }

  /** @param {number} value */
  free(value) {
    this.#ffi.QTS_FreeValuePointer(this.address, value);
  }

  /**
   * @param {string} code
   * @returns {Result}
   */
  evaluate(code, file = "<host>", flags = GLOBAL) {
    return this.#settle(this.#withUtf8(code, (bytes, length) => this.#ffi.QTS_Eval(this.address, bytes, length, file, 0, flags)));
  }

  /**
   * @param {number} callee
   * @param {[number] | [number, number]} args
   * @returns {Result}
   */
  call(callee, ...args) {
    args.forEach((argument, index) => this.#engine.write(this.#args + 4 * index, argument));
    return this.#settle(this.#ffi.QTS_Call(this.address, callee, this.#ffi.QTS_GetUndefined(), args.length, this.#args));
  }

  /** @param {Result} result Of code that has no reason to throw. */
  unwrap({ value, isThrown }) {
    if (isThrown) throw new Error(this.text(value));
    return value;
  }

  /** @type {(value: number) => number} */
  number = (value) => this.#ffi.QTS_GetFloat64(this.address, value);
  /** @type {(number: number) => number} */
  newNumber = (number) => this.#ffi.QTS_NewFloat64(this.address, number);
  /** @type {(text: string) => number} */
  newString = (text) => this.#withUtf8(text, (bytes) => this.#ffi.QTS_NewString(this.address, bytes));

  /** @param {number} value */
  text(value) {
    const bytes = this.#ffi.QTS_GetString(this.address, value);
    const text = this.#module.UTF8ToString(bytes);
    this.#ffi.QTS_FreeCString(this.address, bytes);
    return text;
  }

  /** @type {(object: number, name: string, value: number) => void} It frees `value`. */
  set(object, name, value) {
    const key = this.newString(name);
    this.#ffi.QTS_SetProp(this.address, object, key, value);
    this.free(key);
    this.free(value);
  }

  /** @param {string} message Gives what a function of the host returns in order to throw this. */
  throwError(message) {
    const error = this.#ffi.QTS_NewError(this.address);
    this.set(error, "message", this.newString(message));
    const thrown = this.#ffi.QTS_Throw(this.address, error);
    this.free(error);
    return thrown;
  }

  /** @param {number} value */
  #settle(value) {
    const error = this.#ffi.QTS_ResolveException(this.address, value);
    if (error) this.free(value);
    return { value: error || value, isThrown: error !== 0 };
  }

  /** @type {(text: string, use: (bytes: number, length: number) => number) => number} */
  #withUtf8(text, use) {
    const length = this.#module.lengthBytesUTF8(text);
    const bytes = this.#module._malloc(length + 1);
    if (!bytes) throw new Error("its memory is full");
    this.#module.stringToUTF8(text, bytes, length + 1);
    const result = use(bytes, length);
    this.#module._free(bytes);
    return result;
  }
}

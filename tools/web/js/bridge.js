// Upstream's bridge, version 1: commands from the host, and messages to it.

/** @import { Command, Message } from "./types.js" */

/** The fields of every message, which a host may put on its commands too. */
const ENVELOPE = ["source", "v"];

/**
 * Sends a message on every channel that exists. One that fails does not stop the others.
 * @param {Message} message
 */
export function post(message) {
  const json = JSON.stringify({ source: "openbone", v: 1, ...message });
  // A page that is opened by itself has no host to tell why it stays blank.
  if (message.type === "error") console.error("[OpenBone]", message.message);
  const channels = [
    () => window.OpenBoneHost?.postMessage(json),
    () => window.webkit?.messageHandlers?.openbone?.postMessage(json),
    // Upstream's hosts expect an object on these two.
    () => window.parent !== window && window.parent.postMessage(JSON.parse(json), "*"),
    () => window.dispatchEvent(new CustomEvent("openbone-message", { detail: JSON.parse(json) })),
  ];
  for (const send of channels) {
    try {
      send();
    } catch (error) {
      console.error(error);
    }
  }
}

/** @param {unknown} error */
export function postError(error) {
  post({ type: "error", message: inWords(error) });
}

/** @param {unknown} error */
export function inWords(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Makes `window.OpenBone`, and listens to the embedding window.
 * @param {(command: Command) => void} run
 * @param {() => unknown} inputs
 */
export function listen(run, inputs) {
  /** @param {unknown} command */
  const receive = (command) => {
    try {
      run(readCommand(command));
    } catch (error) {
      postError(error);
    }
  };
  /** @type {(type: string, ...fields: string[]) => (...values: unknown[]) => void} */
  const method =
    (type, ...fields) =>
    (...values) =>
      receive({ type, ...Object.fromEntries(fields.map((field, index) => [field, values[index]])) });
  window.OpenBone = {
    receive,
    setInput: method("setInput", "name", "value"),
    fire: method("fire", "name"),
    play: method("play", "animation", "loop"),
    pause: method("pause"),
    setSkin: method("setSkin", "name"),
    useStateMachine: method("useStateMachine", "name"),
    setMuted: method("setMuted", "muted"),
    setBusMuted: method("setBusMuted", "bus", "muted"),
    getReady: method("getReady"),
    getInputs: inputs,
  };
  window.addEventListener("message", ({ source, data }) => {
    if (source === window.parent && data?.openbone !== undefined) receive(data.openbone);
  });
}

/**
 * @param {any} input An object, or its JSON.
 * @returns {Command}
 */
function readCommand(input) {
  const given = typeof input === "string" ? parse(input) : input;
  if (typeof given?.type !== "string") throw new Error("a command is an object with a string `type`");
  const command = readFields(given);
  // A field under a wrong name would leave the right one at its default, and the command would do something else.
  const stray = Object.keys(given).find((key) => given[key] !== undefined && !Object.keys(command).includes(key) && !ENVELOPE.includes(key));
  if (stray === undefined) return command;
  const known = Object.keys(command).filter((key) => key !== "type").map((key) => `\`${key}\``);
  throw new Error(`${command.type}: there is no field \`${stray}\`; it takes ${known.join(" and ") || "none"}`);
}

/**
 * @param {any} command
 * @returns {Command} With every field that its type has.
 */
function readFields(command) {
  const { type } = command;
  /**
   * @param {string} name
   * @param {unknown[]} allowed Types as `typeof` names them, or values in a list of their own.
   * @param {unknown} [absent] What null or no value means. Without it the field is required.
   */
  const field = (name, allowed, absent) => {
    const value = command[name];
    if ((value ?? null) === null && absent !== undefined) return absent;
    const kind = typeof value === "number" && !Number.isFinite(value) ? "" : typeof value;
    // Some hosts' languages write a boolean as a number.
    if (allowed.includes("boolean") && !allowed.includes("number") && (value === 0 || value === 1)) return value === 1;
    if (allowed.some((one) => (Array.isArray(one) ? one[0] === value : one === kind))) return value;
    const words = allowed.map((one) => (Array.isArray(one) ? JSON.stringify(one[0]) : `a ${one}`));
    throw new Error(`${type}: \`${name}\` must be ${words.join(" or ")}`);
  };
  switch (type) {
    case "setInput":
      return { type, name: field("name", ["string"]), value: field("value", ["boolean", "number", "string"]) };
    case "fire":
      return { type, name: field("name", ["string"]) };
    case "play":
      return { type, animation: field("animation", ["string"], ""), loop: field("loop", ["boolean"], true) };
    case "setSkin":
      return { type, name: field("name", ["string"], null) || null };
    case "useStateMachine":
      return { type, name: field("name", ["string"], "") };
    case "setMuted":
      return { type, muted: field("muted", ["boolean"]) };
    case "setBusMuted":
      return { type, bus: field("bus", ["string"], null), muted: field("muted", ["boolean", ["toggle"]], true) };
    case "pause":
    case "getInputs":
    case "getReady":
      return { type };
    default:
      throw new Error(`unknown command ${JSON.stringify(type)}`);
  }
}

/** @param {string} json */
function parse(json) {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(`a command is not JSON: ${error}`);
  }
}

// The clock, and what the host's commands do.

import { post, postError } from "./bridge.js";

/** @import { Speaker } from "./audio.js" */
/** @import { Runtime } from "./runtime.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Command, Input, Manifest, Message } from "./types.js" */

/** After a stall the animation falls behind the clock, rather than jump. */
const MAX_STEP = 0.1;

export class Player {
  #runtime;
  #manifest;
  #stage;
  #speaker;
  #isPaused = false;
  #isMuted = false;
  /** @type {number | undefined} When the last frame was, unless time has stood still since. */
  #lastFrame;
  #isFrameDue = false;
  /** A player that is paused from the start still takes its first step, of no time. */
  #isPosed = false;
  /** @type {Set<string>} The errors of the last frame, which this one does not repeat. */
  #lastErrors = new Set();

  /**
   * @param {Runtime} runtime
   * @param {Manifest} manifest
   * @param {Stage} stage
   * @param {Speaker} speaker
   */
  constructor(runtime, manifest, stage, speaker) {
    this.#runtime = runtime;
    this.#manifest = manifest;
    this.#stage = stage;
    this.#speaker = speaker;
    stage.onStale = () => this.#askForFrame();
    stage.onPointer = (request) => runtime.askPlayer(request);
    this.#claimPointer();
    document.addEventListener("visibilitychange", () => this.#resetClock());
    this.#resetClock();
  }

  /** @returns {Input[]} */
  inputs() {
    return this.#runtime.askPlayer({ type: "inputs" }).inputs;
  }

  /**
   * Throws if the command names something that the document lacks or does not suit its input, and then nothing has changed.
   * @param {Command} command
   */
  run(command) {
    switch (command.type) {
      case "getInputs":
        return post({ type: "inputs", inputs: this.inputs() });
      case "getReady":
        return post(this.#ready());
      case "setMuted":
        this.#isMuted = command.muted;
        return this.#speaker.setMuted(command.muted);
      case "pause":
        return this.#setPaused(true);
      case "play":
        if (command.animation) this.#runtime.askPlayer(command);
        this.#setPaused(false);
        break;
      case "setInput":
      case "fire":
        checkInput(command, this.#runtime.askPlayer({ type: "inputKind", name: command.name }).kind);
        this.#runtime.askPlayer(command);
        break;
      default:
        this.#runtime.askPlayer(command);
    }
    if (command.type === "play" || command.type === "useStateMachine") this.#claimPointer();
    if (command.type === "setSkin") this.#askForFrame();
    this.#drain().forEach(post);
  }

  /** @returns {Message} */
  #ready() {
    const { animations, stateMachines, skins, width, height } = this.#manifest;
    const playing = { ...this.#runtime.askPlayer({ type: "playing" }), paused: this.#isPaused, muted: this.#isMuted };
    return { type: "ready", animations, stateMachines, inputs: this.inputs(), skins, width, height, playing };
  }

  #claimPointer() {
    this.#stage.keepTouches(!this.#isPaused && this.#runtime.askPlayer({ type: "readsPointer" }));
  }

  /** @param {boolean} isPaused */
  #setPaused(isPaused) {
    if (this.#isPaused === isPaused) return;
    this.#isPaused = isPaused;
    this.#stage.holdPointer(isPaused);
    this.#claimPointer();
    this.#resetClock();
  }

  #resetClock() {
    this.#lastFrame = undefined;
    this.#speaker.setRunning(this.#isRunning());
    this.#askForFrame();
  }

  #isRunning() {
    return !this.#isPaused && !document.hidden;
  }

  #askForFrame() {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    requestAnimationFrame((now) => {
      this.#isFrameDue = false;
      try {
        this.#frame(now);
      } catch (error) {
        postError(error);
      }
    });
  }

  /** @param {number} now In milliseconds. */
  #frame(now) {
    const messages = this.#isRunning() || !this.#isPosed ? this.#step(now) : [];
    this.#stage.draw(() => this.#runtime.scene());
    if (this.#isRunning()) this.#askForFrame();
    const lastErrors = this.#lastErrors;
    this.#lastErrors = new Set(messages.flatMap((message) => (message.type === "error" ? [message.message] : [])));
    messages.filter((message) => message.type !== "error" || !lastErrors.has(message.message)).forEach(post);
  }

  /**
   * @param {number} now
   * @returns {Message[]}
   */
  #step(now) {
    const dt = Math.min(Math.max(now - (this.#lastFrame ?? now), 0) / 1000, MAX_STEP);
    this.#lastFrame = this.#isRunning() ? now : undefined;
    this.#isPosed = true;
    // The next step may not run into the limit that this one did.
    const limit = this.#runtime.advance(dt);
    return limit === undefined ? this.#drain() : [...this.#drain(), { type: "error", message: limit }];
  }

  /** Passes on logs and sound, and returns what the host is to hear. */
  #drain() {
    const { messages, logs, orders } = this.#runtime.drain();
    for (const args of logs) console.log("[OpenBone script]", ...args);
    for (const order of orders) this.#speaker.obey(order);
    return messages;
  }
}

/**
 * The runtime, like the reference, drops these without a word. What it converts, such as "0.5" for a number, passes.
 * @param {Extract<Command, { type: "setInput" | "fire" }>} command
 * @param {Input["type"] | null} kind Null for an input that does not exist, which the runtime reports.
 */
function checkInput(command, kind) {
  const what = `${command.type}: ${JSON.stringify(command.name)} is a ${kind} input`;
  if (command.type === "fire") {
    if (kind && kind !== "trigger") throw new Error(`${what}, not a trigger; use setInput`);
  } else if (typeof command.value === "string") {
    const text = command.value;
    const isWrong = kind === "number" ? !text.trim() || !Number.isFinite(Number(text)) : (kind === "bool" || kind === "trigger") && text !== "true" && text !== "false";
    if (isWrong) throw new Error(`${what}, and ${JSON.stringify(text)} is not a ${kind}`);
  }
}

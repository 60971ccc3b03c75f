// Carries out the mixer's orders (src/speaker.rs) with Web Audio.

/** @import { Order } from "./types.js" */

/** @typedef {Order & { type: "start" }} Start */
/** @typedef {{ order: Start, nodes?: { source: AudioBufferSourceNode, gain: GainNode } }} Voice */

/** The time constant, in seconds, that smooths a gain which changes once a frame. */
const SMOOTHING = 0.005;

export class Speaker {
  #clips;
  /** @type {Map<number, Voice>} */
  #voices = new Map();
  /** @type {{ context: AudioContext, master: GainNode } | undefined} Absent until the first gesture. */
  #output;
  #isMuted = false;
  #isRunning = true;

  /** @param {Map<string, AudioBuffer>} clips */
  constructor(clips) {
    this.#clips = clips;
    if (clips.size === 0) return;
    // Browsers differ in which of these allows sound, and iOS takes it away again after a phone call.
    for (const gesture of ["pointerdown", "pointerup", "touchend", "keydown"]) {
      window.addEventListener(gesture, () => this.#unlock(), { capture: true });
    }
  }

  /** @param {Order} order */
  obey(order) {
    const voice = this.#voices.get(order.voice);
    if (order.type === "start") {
      this.#voices.set(order.voice, { order, nodes: this.#start(order) });
    } else if (order.type === "stop") {
      voice?.nodes?.source.stop();
      voice?.nodes?.gain.disconnect();
      this.#voices.delete(order.voice);
    } else if (voice) {
      voice.order.gain = order.gain;
      voice.nodes?.gain.gain.setTargetAtTime(single(order.gain), voice.nodes.gain.context.currentTime, SMOOTHING);
    }
  }

  /** @param {boolean} isMuted */
  setMuted(isMuted) {
    this.#isMuted = isMuted;
    this.#apply();
  }

  /** @param {boolean} isRunning While false, every voice holds its place. */
  setRunning(isRunning) {
    this.#isRunning = isRunning;
    this.#apply();
  }

  #unlock() {
    if (!this.#output) {
      const context = new AudioContext();
      this.#output = { context, master: context.createGain() };
      this.#output.master.connect(context.destination);
      // A one-shot has missed its moment, but music has to begin.
      for (const voice of this.#voices.values()) if (voice.order.loop) voice.nodes = this.#start(voice.order);
    }
    this.#apply();
  }

  #apply() {
    if (!this.#output) return;
    const { context, master } = this.#output;
    master.gain.value = this.#isMuted ? 0 : 1;
    // If the browser refuses, the next gesture asks again.
    (this.#isRunning ? context.resume() : context.suspend()).catch(() => {});
  }

  /** @param {Start} order */
  #start(order) {
    const buffer = this.#clips.get(order.asset);
    if (!this.#output || !buffer || !(order.rate > 0)) return undefined;
    const { context, master } = this.#output;
    const source = new AudioBufferSourceNode(context, { buffer, loop: order.loop, playbackRate: single(order.rate) });
    const gain = new GainNode(context, { gain: single(order.gain) });
    source.connect(gain).connect(master);
    source.start();
    return { source, gain };
  }
}

/**
 * Web Audio throws at a number that a 32-bit float cannot hold.
 * @param {number} value
 */
function single(value) {
  return Math.min(value, 1e30);
}

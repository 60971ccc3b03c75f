// Keeps account of the memory and the work that one script uses, as runtime/src/script/quickjs/meter.rs does natively.

/** @import { Failure, Heap, ScriptLimits } from "./types.js" */

const BYTES_PER_UNIT = 16;
/** What an entry that has to end may still allocate, so that an interrupt mostly comes before a failed allocation. */
const GRACE_BYTES = 256 << 10;
/** What each interrupt may allocate beyond all limits, for its error. */
const INTERRUPT_BYTES = 32 << 10;
/** A script that keeps this much of those bytes is not entered again. */
const MAX_OVERDRAFT = 1 << 20;
/** The work after which the clock is read although no interrupt is due. */
const UNITS_PER_LOOK = 200;
/** A page's clock counts no longer gap than this between two readings. */
const MAX_GAP_MS = 50;

export class Meter {
  #limits;
  #clock;
  #shared;
  #heap = 0;
  /** @type {Entry | undefined} No limit applies outside an entry. */
  #entry;
  /** What each unit counts for in this entry, and at the start of the next. */
  multipliers = { now: 1, later: 1 };

  /**
   * @typedef {object} Entry
   * @property {number} budget
   * @property {number} units
   * @property {number} nextLook
   * @property {number} clockStart
   * @property {number} reserve What is left of GRACE_BYTES or INTERRUPT_BYTES.
   * @property {"budget" | "deadline"} [end]
   * @property {Heap} [full] The limit that last refused an allocation.
   */

  /**
   * @param {ScriptLimits} limits
   * @param {() => number} clock The deadline's, in milliseconds.
   * @param {{ heap: number }} shared By all scripts.
   */
  constructor(limits, clock, shared) {
    this.#limits = limits;
    this.#clock = clock;
    this.#shared = shared;
  }

  /** How many jumps and calls may pass between two looks at the clock. On a large heap, each can take long. */
  get interval() {
    return this.#heap > 1 << 20 ? 32 : 256;
  }

  get isSpent() {
    return this.#entry?.end !== undefined;
  }

  get full() {
    return this.#entry?.full;
  }

  /**
   * Gives the heap that is too full for the script to be entered, if there is one.
   * @param {number} budget
   */
  start(budget) {
    this.multipliers.now = this.multipliers.later;
    const full = this.#heapOver(-MAX_OVERDRAFT);
    if (!full) this.#entry = { budget, units: 0, nextLook: UNITS_PER_LOOK, clockStart: this.#clock(), reserve: GRACE_BYTES };
    return full;
  }

  /** @param {number} last Ends the entry after these units. Gives what it used, and the limit that it ran into. */
  stop(last) {
    const { units = 0, budget = 0, clockStart = 0, end, full } = this.#entry ?? {};
    this.#entry = undefined;
    /** @type {Failure | undefined} */
    const failure = end === "budget" && full ? { cause: "full", heap: full } : end && { cause: end };
    return { units: Math.min(units + last * this.multipliers.now, budget), ms: this.#clock() - clockStart, failure };
  }

  /**
   * Counts work, and tells whether the entry has to end.
   * @param {number} units
   */
  spend(units, isInterrupt = false) {
    const entry = this.#entry;
    if (!entry) return false;
    entry.units += units * this.multipliers.now;
    if (entry.units > entry.budget) entry.end ??= "budget";
    if (!entry.end && (isInterrupt || entry.units >= entry.nextLook)) {
      entry.nextLook = entry.units + UNITS_PER_LOOK;
      if (this.#clock() - entry.clockStart > this.#limits.deadlineMs) entry.end = "deadline";
    }
    if (entry.end && isInterrupt) entry.reserve = Math.max(entry.reserve, INTERRUPT_BYTES);
    return entry.end !== undefined;
  }

  /** @param {number} bytes Whether the heap may grow by this, which counts as work. */
  admit(bytes) {
    const entry = this.#entry;
    if (!entry) return true;
    if (!entry.end) {
      const full = this.#heapOver(bytes);
      entry.full = full ?? entry.full;
      if (!full || bytes > GRACE_BYTES) {
        this.spend(full ? this.#heap / 4 : bytes / BYTES_PER_UNIT);
        return !full;
      }
      entry.end = "budget";
    }
    if (bytes > entry.reserve) return false;
    entry.reserve -= bytes;
    return true;
  }

  /** @param {number} bytes */
  resize(bytes) {
    this.#heap += bytes;
    this.#shared.heap += bytes;
  }

  /**
   * @param {number} more
   * @returns {Heap | undefined}
   */
  #heapOver(more) {
    if (this.#heap + more > this.#limits.heapBytes) return "own";
    return this.#shared.heap + more > this.#limits.totalHeapBytes ? "total" : undefined;
  }
}

/**
 * A clock for a page, which cannot ask for processor time. While a script runs it is read many times a millisecond, so a
 * longer gap means that the page was not running.
 * @param {() => number} wallClock
 */
export function runningTime(wallClock) {
  let [last, sum] = [wallClock(), 0];
  return () => {
    const now = wallClock();
    sum += Math.min(now - last, MAX_GAP_MS);
    last = now;
    return sum;
  };
}

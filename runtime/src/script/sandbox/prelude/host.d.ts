// What the prelude finds in its scope. See mod.rs.

type Callable = (...args: any[]) => any;
/** Stands in for a built-in: it charges, and calls `original`. */
type Guard = (original: Callable, self: any, args: any[]) => any;
/** Makes a function with this name and length. */
type Maker<Kept extends unknown[]> = (name: string, length: number, ...kept: Kept) => Callable;

/** The script's own, still empty. */
declare const ob: Record<string, Callable>;

declare const host: {
  /** Calls a method of `ob`, or one of the sandbox's own, with JSON both ways. */
  ask(method: string, json: string): string | undefined;
  /** Counts work, and tells whether the budget is spent. */
  spend(units: number): boolean;
  /** Has each unit count so many times: `now`, and from the next entry on. */
  scale(now: number, later: number): void;

  /** Frees cycles that nothing refers to, and counts that as work. Only an engine that has to limit weak references offers it. */
  collect?: () => void;

  // An engine may offer the next for speed. A light value is one that `weigh` charges nothing for.

  /** The mailbox of mail.rs. */
  mail?: ArrayBuffer;
  /** Has the letter in the mailbox answered. */
  post?: () => void;
  /** A method of `ob` that needs no mailbox. It charges `units`, or else leaves the call to `byJson`. */
  direct?: Maker<[method: number, units: number, byJson: Callable]>;
  /** Returns a light value as it is, and calls `hook` with any other. */
  unlessLight?: Maker<[hook: Callable]>;
  /** Likewise for a number or a boolean. */
  unlessNumber?: Maker<[hook: Callable]>;
  /** Likewise for a light primitive that is neither of these. */
  unlessPlainKey?: Maker<[hook: Callable, string, string]>;
  /** Counts its argument as work. If that spends the budget, the next jump or call fails. */
  charger?: Maker<[]>;
  /**
   * Calls `plain` if all its arguments are light, and `this` is an array of up to `maxLength` elements or there is no such
   * limit. A heavy result then goes through `weigh`. Otherwise it calls `guarded`.
   */
  shortcut?: Maker<[plain: Callable, guarded: Callable, weigh: Callable, maxLength: number | undefined]>;

  /** For what the prelude wants to stay alive. */
  kept?: unknown;

  /** The script's. */
  code: string;
  heapBytes: number;
  /** This and the next are the `Features` that the script was instrumented for. */
  bigInts: boolean;
  directEval: boolean;
};

// The types of openbone-embed.js. TypeScript finds them if this file is among those of your project.

type OpenBoneValue = boolean | number | string;

interface OpenBoneInput {
  name: string;
  type: "bool" | "number" | "string" | "trigger";
  /** Null for a trigger. */
  value: OpenBoneValue | null;
}

/** What the document holds, and what played when this was sent. */
interface OpenBoneInfo {
  animations: string[];
  stateMachines: string[];
  skins: string[];
  inputs: OpenBoneInput[];
  width: number;
  height: number;
  playing: { stateMachine: string | null; animation: string | null; skin: string | null; paused: boolean; muted: boolean };
}

interface OpenBoneMessages {
  ready: OpenBoneInfo;
  event: { name: string; time: number; int: number; float: number; string: string };
  stateChange: { layer: string; from: string | null; to: string };
  inputs: { inputs: OpenBoneInput[] };
  /** With `fatal`, the player could not start. */
  error: { message: string; fatal?: true };
}

/** `<openbone-player src="NAME/index.html">`. A command waits until the player is ready. */
interface OpenBoneElement extends HTMLElement {
  /** The package's `index.html`. Setting another starts afresh. */
  src: string;
  /**
   * Calls `listener` with each message of this type, and returns a function that ends that. A listener that comes after
   * `ready`, gets one of its own with what plays now, and one that comes after a fatal error still hears of it.
   */
  on<Type extends keyof OpenBoneMessages>(type: Type, listener: (message: OpenBoneMessages[Type]) => void): () => void;
  setInput(name: string, value: OpenBoneValue): void;
  fire(name: string): void;
  /** Resumes. With an animation, it leaves the state machine and plays that, looping by default. */
  play(animation?: string, loop?: boolean): void;
  pause(): void;
  /** Null is the default skin. */
  setSkin(name: string | null): void;
  /** Starts a state machine afresh, by default the first. */
  useStateMachine(name?: string): void;
  /** The answer is a `ready` message. */
  getReady(): void;
  /** The answer is an `inputs` message. */
  getInputs(): void;
  setMuted(muted: boolean): void;
  /** A null bus is the master. */
  setBusMuted(bus: string | null, muted: boolean | "toggle"): void;
}

interface HTMLElementTagNameMap {
  "openbone-player": OpenBoneElement;
}

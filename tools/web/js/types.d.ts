// What crosses between the Rust module, the page and the host.

export type InputValue = boolean | number | string;
export type Rgba = [number, number, number, number];
/** `[a, b, c, d, x, y]`, which takes (u, v) to (a·u + b·v + x, c·u + d·v + y). */
export type Matrix = [number, number, number, number, number, number];
export type Fit = "contain" | "cover" | "auto" | "fill" | "none";

/** How the page wants the artboard shown. */
export interface Framing {
  fit: Fit;
  background: Rgba;
  /** Nothing is drawn or hit outside the artboard. */
  isClipped: boolean;
}

export type Command =
  | { type: "setInput"; name: string; value: InputValue }
  | { type: "fire"; name: string }
  | { type: "play"; animation: string; loop: boolean }
  | { type: "pause" }
  | { type: "setSkin"; name: string | null }
  | { type: "useStateMachine"; name: string }
  | { type: "getInputs" }
  | { type: "setMuted"; muted: boolean }
  | { type: "setBusMuted"; bus: string | null; muted: boolean | "toggle" };

export interface Input {
  name: string;
  type: "bool" | "number" | "string" | "trigger";
  value: InputValue | null;
}

export type Message =
  | ({ type: "ready"; inputs: Input[] } & Pick<Manifest, "animations" | "stateMachines" | "skins" | "width" | "height">)
  | { type: "event"; name: string; time: number; int: number; float: number; string: string }
  | { type: "stateChange"; layer: string; from: string | null; to: string }
  | { type: "inputs"; inputs: Input[] }
  | { type: "error"; message: string };

export type Request =
  | Exclude<Command, { type: "pause" | "getInputs" | "setMuted" }>
  | { type: "pointer"; kind: "down" | "up" | "move"; x: number; y: number }
  | { type: "setDuration"; asset: string; seconds: number }
  | { type: "advance"; dt: number }
  | { type: "inputs" | "drain" | "draw" };

export interface Manifest {
  width: number;
  height: number;
  /** The artboard's centre in skeleton space. */
  centre: [number, number];
  background: Rgba | null;
  animations: string[];
  stateMachines: string[];
  skins: string[];
  hasScripts: boolean;
  textures: Texture[];
  fonts: { family: string; src: string; weight: number; italic: boolean }[];
  sounds: { id: string; name: string; src: string }[];
}

export interface Texture {
  name: string;
  src: string;
  /** The pixels of a white square, in place of a file. */
  alphas: number[] | null;
  premultiplied: boolean;
  minFilter: "NEAREST" | "LINEAR" | `${"NEAREST" | "LINEAR"}_MIPMAP_${"NEAREST" | "LINEAR"}`;
  magFilter: "NEAREST" | "LINEAR";
  wrapX: "CLAMP_TO_EDGE" | "REPEAT" | "MIRRORED_REPEAT";
  wrapY: Texture["wrapX"];
}

export interface Picture {
  texture: Texture;
  /** Absent for an image that exists only inside an atlas page. */
  pixels?: HTMLImageElement | ImageData;
}

/** All that decides the pixels of a text's fill, or of its outline if that has a width. */
export interface Look {
  content: string;
  font: string;
  size: number;
  weight: number;
  align: "left" | "center" | "right";
  width: number;
  color: [number, number, number];
  outlineWidth: number;
}

export interface Style {
  role: "paint" | "wind" | "fill" | "mask" | "unmask";
  blend: "normal" | "additive" | "multiply" | "screen";
  texture: number | null;
  text: { matrix: Matrix; look: Look } | null;
}

export interface Scene {
  vertices: Uint8Array;
  indices: Uint8Array;
  passes: { style: Style; end: number }[];
}

export type Order =
  | { type: "start"; voice: number; gain: number; asset: string; rate: number; loop: boolean }
  | { type: "gain"; voice: number; gain: number }
  | { type: "stop"; voice: number };

export type ScriptRequest =
  | { type: "start"; prelude: string; code: string; limits: ScriptLimits; features: { bigInts: boolean; directEval: boolean } }
  | { type: "run"; id: number; job: Job; units: number }
  | { type: "drop"; id: number };
export interface ScriptLimits {
  heapBytes: number;
  totalHeapBytes: number;
  stackBytes: number;
  deadlineMs: number;
}
export type Job =
  | { type: "compile" | "load"; code: string; isModule: boolean }
  | { type: "find"; name: string }
  | { type: "call"; name: string; args: string };
export type Heap = "own" | "total";
export type Failure =
  | { cause: "threw"; text?: string; stack: string; full?: Heap }
  | { cause: "full"; heap: Heap }
  | { cause: "broken"; text: string }
  | { cause: "promise" | "budget" | "deadline" };
export interface ScriptReply {
  id?: number;
  isMissing?: boolean;
  failure?: Failure;
  units?: number;
  ms?: number;
}
/** Calls `ob.<method>` with the JSON of its arguments. */
export type Api = (method: string, args: string) => { json?: string | null; error?: string };
export type Sandbox = (request: ScriptRequest, api: Api) => ScriptReply;

declare global {
  /** A WebAssembly module, deflated and in base64, which the build writes in. */
  const INLINED_WASM: string;

  interface Window {
    OpenBone?: object;
    /** Set by the part of the player that a package without scripts leaves out. */
    OpenBoneSandbox?: () => Promise<Sandbox>;
    OpenBoneHost?: { postMessage(json: string): void };
    webkit?: { messageHandlers?: { openbone?: { postMessage(json: string): void } } };
  }
}

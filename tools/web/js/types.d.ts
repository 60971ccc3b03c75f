// What crosses between the Rust module, the page and the host.

export type InputValue = boolean | number | string;
export type Rgba = [number, number, number, number];
/** `[a, b, c, d, x, y]`, which takes (u, v) to (a·u + b·v + x, c·u + d·v + y). */
export type Matrix = [number, number, number, number, number, number];
export type Blend = "normal" | "additive" | "multiply" | "screen";

/** How the page wants the artboard shown. */
export interface Framing {
  /** The pixels for a unit along each axis, on a canvas of this size. */
  scale(width: number, height: number): [number, number];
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
  | { type: "getReady" }
  | { type: "setMuted"; muted: boolean }
  | { type: "setBusMuted"; bus: string | null; muted: boolean | "toggle" };

export type Input = OpenBoneInput;

/** As openbone-embed.d.ts promises them to hosts. */
export type Message = { [Type in keyof OpenBoneMessages]: { type: Type } & OpenBoneMessages[Type] }[keyof OpenBoneMessages];

export type Request =
  | Exclude<Command, { type: "pause" | "getInputs" | "getReady" | "setMuted" }>
  | { type: "pointer"; kind: "down" | "up" | "move"; x: number; y: number }
  | { type: "setDuration"; asset: string; seconds: number }
  | { type: "start"; animation: string | undefined; machine: string | undefined }
  | { type: "scale"; fit: string; width: number; height: number }
  | { type: "inputKind"; name: string }
  | { type: "inputs" | "playing" | "readsPointer" | "particleDot" | "placeholder" };

export interface Manifest {
  width: number;
  height: number;
  /** The artboard's centre in skeleton space. */
  centre: [number, number];
  background: Rgba | null;
  /** What `data-fit` may be. */
  fits: string[];
  animations: string[];
  stateMachines: string[];
  skins: string[];
  hasScripts: boolean;
  /** Only those that can be shown. */
  textures: Texture[];
  fonts: { family: string; src: string; weight: number; italic: boolean }[];
  sounds: { id: string; name: string; src: string }[];
}

export interface Texture extends Sampling {
  index: number;
  name: string;
  src: string;
  isParticleDot: boolean;
}

export interface Sampling {
  premultiplied: boolean;
  minFilter: "NEAREST" | "LINEAR" | `${"NEAREST" | "LINEAR"}_MIPMAP_${"NEAREST" | "LINEAR"}`;
  magFilter: "NEAREST" | "LINEAR";
  wrapX: "CLAMP_TO_EDGE" | "REPEAT" | "MIRRORED_REPEAT";
  wrapY: Sampling["wrapX"];
}

/** By a texture's index. */
export type Pictures = Map<number, { pixels: HTMLImageElement | ImageData; sampling: Sampling }>;

/** All that decides the pixels of a text's fill, or of its outline if that has a width. */
export interface Look {
  /** Each with the point of the box where it is aligned, with y up. */
  lines: [string, [number, number]][];
  font: string;
  size: number;
  weight: number;
  align: "left" | "center" | "right";
  color: [number, number, number];
  outlineWidth: number;
}

export type Step =
  | [kind: "draw" | "mask" | "unmask", blend: Blend, start: number, count: number, texture: number | null]
  | [kind: "text", blend: Blend, matrix: Matrix, tint: Rgba, look: Look];

export interface Scene {
  vertices: Uint8Array;
  indices: Uint8Array;
  steps: Step[];
}

/** What has happened since the last time: for the host, the console and the speaker. */
export interface News {
  messages: Message[];
  logs: unknown[][];
  orders: Order[];
}

export type Order =
  | { type: "start"; voice: number; gain: number; asset: string; rate: number; loop: boolean }
  | { type: "gain"; voice: number; gain: number }
  | { type: "stop"; voice: number };

export type ScriptRequest =
  | { type: "start"; code: string; limits: ScriptLimits; features: { bigInts: boolean; directEval: boolean } }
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
/** The `Services` of runtime/src/script/sandbox. */
export interface Api {
  ask(method: string, args: string): { json?: string | null; error?: string };
  /** Replaces the letter in the mailbox at this index by its answer. */
  post(memory: Float64Array, at: number): void;
}
export type Sandbox = (request: ScriptRequest, api: Api) => ScriptReply;

declare global {
  /** A WebAssembly module, packed with LZMA and in base64, which the build writes in. */
  const INLINED_WASM: string;
  /** Likewise, what every script's engine runs first. */
  const PRELUDE: string;

  interface Window {
    OpenBone?: object;
    /** Set by the part of the player that a package without scripts leaves out. */
    OpenBoneSandbox?: () => Promise<Sandbox>;
    OpenBoneHost?: { postMessage(json: string): void };
    webkit?: { messageHandlers?: { openbone?: { postMessage(json: string): void } } };
  }
}

// What the adapter needs of the reference's packages, so that it can be type-checked where they are not installed.

declare module "openbone-types" {
  type Color = [number, number, number, number];
  export type InputValue = boolean | number | string;
  export type Document = { readonly format: "openbone" };
  export type ScriptHost = { readonly load: unknown };
  export type Matrix = Record<"a" | "b" | "c" | "d" | "x" | "y", number>;
  export type Mask = { polygon: Float32Array; indices: Uint16Array };
  type Slot = { data: { name: string }; attachmentName: string | null; color: Color; dark: Color | null };
  type Box = { slot: Slot; attachment: string; vertices: Float32Array };

  export interface DrawItem {
    slot: Slot;
    attachment: { name: string; type: string };
    blend: string;
    texture: { id: string } | null;
    vertices: Float32Array;
    uvs: Float32Array;
    indices: Uint16Array;
    color: Color;
    dark?: Color;
    colors?: Float32Array;
    clip?: Mask;
    stroke?: { color: Color; width: number };
    text?: { content: string; matrix: Matrix };
  }

  export interface Bounds extends Record<"minX" | "minY" | "maxX" | "maxY", number> {
    boxes: Box[];
    containsPointAll(x: number, y: number): Box[];
    intersectsSegmentAll(x1: number, y1: number, x2: number, y2: number): Box[];
    aabbIntersects(minX: number, minY: number, maxX: number, maxY: number): boolean;
    intersectsBounds(other: Bounds): [Box, Box] | null;
  }

  interface Skeleton extends Record<"x" | "y" | "scaleX" | "scaleY", number> {
    bones: { world: Matrix }[];
    slots: Slot[];
    drawList(): DrawItem[];
    setSkin(name: string | null): void;
    setText(slot: string, text: string | null): void;
    emitParticles(slot: string, count: number): void;
    resetParticles(): void;
    resetPhysics(): void;
  }

  interface Tracks {
    setAnimation(track: number, name: string, loop: boolean, mix: number): { speed: number; alpha: number };
    addAnimation(track: number, name: string, loop: boolean, delay: number, mix: number): unknown;
    clearTrack(track: number): void;
    clearTracks(): void;
  }

  interface Machine {
    activeStates: Record<string, string | null>;
    setInput(name: string, value: InputValue): void;
    fire(name: string): void;
    on(type: "stateChange" | "inputChange" | "log" | "error", listener: (report: object) => void): unknown;
  }

  type FiredEvent = { name: string; time: number; int: number; float: number; string: string };

  export interface Instance {
    skeleton: Skeleton;
    animationState: Tracks;
    stateMachine: Machine | null;
    on(type: "event", listener: (event: FiredEvent) => void): unknown;
    on(type: "audio", listener: (command: object) => void): unknown;
    play(animation: string, loop: boolean): unknown;
    useStateMachine(name: string): Machine;
    pointer(type: string, x: number, y: number): void;
    setBusMuted(bus: string | null, muted: boolean | "toggle"): unknown;
    advance(dt: number): void;
    drawList(): DrawItem[];
    boundingBoxes(): Bounds;
    dispose(): void;
  }
}

declare module "@openbone/core" {
  import type { Document } from "openbone-types";
  export function parseDocument(bytes: Uint8Array): Document;
  export const evalCurve: ((curve: number[], t: number) => number) | undefined;
  export const triangulate: ((polygon: number[]) => number[]) | undefined;
}

declare module "@openbone/runtime" {
  import type { Document, Instance, ScriptHost } from "openbone-types";
  export const OpenBoneInstance: new (document: Document, options: { scriptHost: ScriptHost | null }) => Instance;
  export const Rng: (new (seed: number) => { next(): number }) | undefined;
  export const hashString: ((text: string) => number) | undefined;
}

declare module "@openbone/scripting" {
  import type { ScriptHost } from "openbone-types";
  export function createQuickJsHost(options: { timeoutMs: number }): Promise<ScriptHost>;
}

/// <reference types="phaser" />

declare const PIXI: typeof import("pixi.js");

// The documents that the tests play.

import { readFileSync } from "node:fs";

import { demo } from "./browser.js";

const read = (name) => JSON.parse(readFileSync(new URL(`../../../conformance/pictures/${name}`, import.meta.url), "utf8"));

export const pictureNames = () => read("pictures.json").map(({ name }) => name);
export const picture = (name) => read(`${name}.obone`);

/** The demo, with its script replaced. */
export function scripted(code) {
  return { ...demo, scripts: [{ ...demo.scripts[0], code }] };
}

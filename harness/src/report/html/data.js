// What the page is made from, as data.rs, spec.rs and explain/poses.rs write it, and the links into it.

import { html } from "./dom.js";

/**
 * @typedef {number | "NaN" | "Infinity" | "-Infinity"} Real
 * @typedef {(Real | null)[] | {offsets: number[]}} Numbers Null is no number. Offsets are from the expected ones.
 * @typedef {{label: string, base: number | null, vertices: Numbers, indices: number[]}} Shape
 *   `base` is the place of its like among the expected shapes.
 * @typedef {{bones: Numbers[], shapes: Shape[]}} Pose
 * @typedef {{t: Real, replayed: boolean, errors: Record<string, number>, marks: string[], expected?: Pose,
 *   actual?: Pose}} Frame Errors are multiples of their tolerances, or by bits just as they are.
 * @typedef {{name: string | null, length: number | null, parent: number | null}} Bone
 * @typedef {{bones: Bone[], culprit: {bone?: number, shape?: string}, first: number, samples: number,
 *   frames: Frame[]}} Poses `samples` counts those that were dropped too.
 * @typedef {{isExact: boolean, count: number, differences: [string, string, number | null][], poses: string | null,
 *   isLeftOut: boolean}} Divergence `poses` is the JSON of Poses, which is read only when the case is opened.
 * @typedef {{id: string, status: string, failsRun: boolean, tier: string | null, features: string[], rules: string[],
 *   blamed: string | null, message: string, rerun: string | null, document?: string | null,
 *   divergence?: Divergence}} Case
 * @typedef {{key: string, name: string, sentence: string, extent: string, tier: string | null, evidence: string[],
 *   alternatives: string[], neverRan: boolean, cases: number[]}} Cause
 * @typedef {{name: string, success: boolean, verdict: string, headline: string, isHunt: boolean, totals: string[],
 *   notes: string[], causes: Cause[], next: string | null, rules: Record<string, string>,
 *   worst: {quantity: string, error: Real, tolerance: number, id: string}[], cases: Case[]}} Report
 * @typedef {{id: string, summary: string, sentence: string, rest: string}} Rule The last two are HTML.
 * @typedef {{file: string, title: string, opening: string, rules: Rule[]}} SpecPage
 * @typedef {{success: boolean, verdict: string, table: [string, string[]][], reports: Report[], spec: SpecPage[]}} Run
 */

/** @type {Run} */
export const run = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const RULES = new Map(run.spec.flatMap((page) => page.rules.map((rule) => [rule.id, { ...rule, page }])));

/** The words for the status of a case or a rule. @type {Record<string, string>} */
export const STATUSES = {
  failed: "failed",
  unexpectedPass: "unexpected pass",
  knownFailure: "known failure",
  heldBack: "held back",
  illConditioned: "ill-conditioned",
  unsupported: "unsupported",
  passed: "passed",
};

/** @type {Record<string, string>} */
export const TIERS = { ordinary: "Ordinary: a game can meet it", degenerate: "Degenerate: it takes odd input" };

/** The fragment that names a place in a report. @param {Report} report @param {Record<string, string>} place */
export function fragment(report, place) {
  return `#${new URLSearchParams(run.reports.length > 1 ? { port: report.name, ...place } : place)}`.replaceAll("%3A", ":");
}

/** @param {Report} report @param {Record<string, string>} place @param {string} text @param {string} kind */
export const link = (report, place, text, kind = "") => html("a", { href: fragment(report, place), class: kind }, [text]);

/** A rule's id, as a link unless the specification lacks it. @param {Report} report @param {string} id */
export const ruleLink = (report, id) =>
  RULES.has(id) ? link(report, { rule: id }, id, "id") : html("span", { class: "id" }, [id]);

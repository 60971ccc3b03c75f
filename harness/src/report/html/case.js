// One case: a line, which opens to all that is known of it.

import { STATUSES, TIERS, link, ruleLink } from "./data.js";
import { command, counted, disclosure, html, longList, table, withCommas } from "./dom.js";
import { viewer } from "./viewer.js";
/** @import { Case, Divergence, Report } from "./data.js" */

/** Its status, which is red only if it fails the run. @param {Case} result */
function badge({ status, failsRun }) {
  const isSpared = !failsRun && ["failed", "unexpectedPass"].includes(status);
  const kind = failsRun ? "failed" : isSpared ? "spared" : status;
  return html("b", { class: `badge ${kind}` }, [`${STATUSES[status]}${isSpared ? ", outside the gate" : ""}`]);
}

/** Each line keeps its indent when it wraps. @param {string} message */
export function messageBlock(message) {
  const line = (/** @type {string} */ text) => html("div", { style: `--indent: ${text.search(/\S|$/)}ch` }, [text.trimStart()]);
  return html("div", { class: "message" }, message.split("\n").map(line));
}

/** @param {Divergence} divergence */
function differenceList({ count, differences }) {
  const hasTolerances = differences.some(([, , tolerance]) => tolerance !== null);
  const heads = ["Place", "Difference", ...(hasTolerances ? ["Tolerance"] : [])];
  const rows = differences.map(([place, what, tolerance]) =>
    [place, what, tolerance?.toExponential(1)].slice(0, heads.length));
  const title = count > rows.length ? `The first ${rows.length} of ${count} differences` : counted(count, "difference");
  return disclosure({ class: "aside" }, [title], () => [table(heads, rows, "differences")]).element;
}

/** @param {Divergence} divergence */
function pictures({ poses, isExact, isLeftOut }) {
  if (poses) return viewer(JSON.parse(poses), isExact);
  const remark = "The picture of this case was left out, to keep the page small. Rerun it with --html to get one.";
  return isLeftOut && html("p", { class: "remark left-out" }, [remark]);
}

/** @param {Report} report @param {Case} result */
function caseContent(report, { id, tier, rules, blamed, message, rerun, document, divergence }) {
  return [
    message && messageBlock(message),
    rerun && command(rerun),
    divergence && pictures(divergence),
    divergence && differenceList(divergence),
    html("p", { class: "facts" }, [
      link(report, { case: id }, "Link to this case"),
      rules.length > 0 && html("span", {}, ["Written for ", ...withCommas(rules.map((it) => ruleLink(report, it)))]),
      blamed && !rules.includes(blamed) && html("span", {}, ["Fails for ", ruleLink(report, blamed)]),
      tier && html("span", {}, [TIERS[tier]]),
      document && html("span", {}, ["Document: ", html("code", {}, [document])]),
    ]),
  ];
}

/** @param {Report} report @param {Case} result */
export function caseRow(report, result) {
  const [brief] = result.message.split("\n", 1);
  const id = result.id.split(/(?<=::)/).map((part) => html("span", {}, [part]));
  const summary = [badge(result), " ", html("span", { class: "id" }, id), " ", html("span", { class: "brief" }, [brief])];
  return disclosure({ class: "row case" }, summary, () => caseContent(report, result));
}

/** @param {Report} report @param {Case[]} cases @param {number} first How many are shown at first. */
export const caseList = (report, cases, first) =>
  longList(cases.length, first, (at) => caseRow(report, /** @type {Case} */ (cases[at])));

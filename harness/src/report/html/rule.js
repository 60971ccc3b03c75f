// The text of a rule.

import { RULES, STATUSES, link } from "./data.js";
import { disclosure, html } from "./dom.js";
/** @import { Report } from "./data.js" */

/** For the specification's own HTML, and nothing else. @param {"div" | "span"} tag @param {string} markup */
function fromSpec(tag, markup) {
  const element = html(tag, { class: "spec" });
  element.innerHTML = markup;
  return element;
}

/** The rule in one sentence. @param {string} id */
export function ruleSentence(id) {
  const rule = RULES.get(id);
  return rule && fromSpec("span", rule.sentence);
}

/** The whole rule, and the opening of its page, which defines its words. @param {string} id */
export function ruleText(id) {
  const rule = RULES.get(id);
  if (!rule) return null;
  const { file, opening } = rule.page;
  const lead = `<strong>${rule.sentence}</strong> `;
  return html("div", { class: "rule-text" }, [
    fromSpec("div", rule.rest.startsWith("<p>") ? `<p>${lead}${rule.rest.slice(3)}` : `<p>${lead}</p>${rule.rest}`),
    opening && disclosure({ class: "aside" }, [`The terms of spec/${file}`], () => [fromSpec("div", opening)]).element,
  ]);
}

/** How the port stands on a rule, if the run says. @param {Report} report @param {string} id */
export function ruleBadge(report, id) {
  const status = report.rules[id];
  return html("b", { class: `badge ${status ?? "unsupported"}` }, [status ? STATUSES[status] : "not checked"]);
}

/** A line that opens to the rule's text. @param {Report} report @param {string} id */
export function ruleRow(report, id) {
  const brief = html("span", { class: "brief" }, [ruleSentence(id)]);
  return disclosure({ class: "row rule" }, [ruleBadge(report, id), " ", html("span", { class: "id" }, [id]), " ", brief], () => [
    ruleText(id),
    html("p", { class: "facts" }, [link(report, { rule: id }, "The cases of this rule")]),
  ]);
}

// The rules and cases that a search, a rule or a feature picks.

import { caseList } from "./case.js";
import { RULES, STATUSES, link } from "./data.js";
import { counted, html, longList } from "./dom.js";
import { ruleBadge, ruleRow, ruleText } from "./rule.js";
/** @import { Case, Report } from "./data.js" */

/** The keys of a fragment that pick cases. */
export const FILTERS = ["q", "rule", "feature", "status"];

/** What fails the run comes first. @param {Case} result */
const rank = ({ failsRun, status }) => (failsRun ? -1 : Object.keys(STATUSES).indexOf(status));

/** @param {Report} report @param {URLSearchParams} place */
export function searchResults(report, place) {
  const [query, rule, feature, status] = FILTERS.map((key) => place.get(key));
  const words = (query ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {(string | null)[]} texts */
  const matches = (texts) => {
    const text = texts.join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const cases = report.cases.filter((it) =>
    (!rule || it.rules.includes(rule) || it.blamed === rule)
    && (!feature || it.features.includes(feature))
    && (!status || it.status === status)
    && matches([it.id, ...it.rules, it.blamed, it.message]));
  cases.sort((a, b) => rank(a) - rank(b));
  const rules = [...RULES.values()].filter((it) => words.length > 0 && matches([it.id, it.summary]));

  const title = [
    counted(cases.length, "case"),
    query && `for “${query}”`,
    rule && "of this rule",
    feature && `with ${feature}`,
    status && `(${STATUSES[status] ?? status})`,
  ].filter(Boolean).join(" ");
  const list = caseList(report, cases, 30);
  if (cases.length === 1) list.reach(0)?.open();
  const element = html("div", { class: "results" }, [
    html("p", {}, [link(report, {}, "← Back to the report")]),
    rule && html("h2", {}, [html("span", { class: "id" }, [rule]), " ", ruleBadge(report, rule)]),
    rule && ruleText(rule),
    html("h2", {}, [title]),
    list.element,
    rules.length > 0 && html("h2", {}, [`${counted(rules.length, "rule")} for “${query}”`]),
    longList(rules.length, 10, (at) => ruleRow(report, rules[at]?.id ?? "")).element,
  ]);
  return { element, title };
}

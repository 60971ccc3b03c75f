// Several ports side by side: their verdicts, and the table of rules by ports.

import { link, run } from "./data.js";
import { counted, disclosure, html, oneStop, table } from "./dom.js";
import { verdictCard } from "./report.js";
import { ruleSentence } from "./rule.js";

/** The style of each word in the table. @type {Record<string, string>} */
const CELLS = { "pass": "passed", "FAIL": "failed", "held back": "heldBack", "unsupported": "unsupported" };

/** @param {[string, string[]][]} rows */
function rulesByPorts(rows) {
  const cells = (/** @type {[string, string[]]} */ [id, words]) => [
    html("span", { class: "id" }, [id]),
    ...run.reports.map((report, i) => {
      const word = words[i] ?? "";
      const place = { [report.causes.some((it) => it.key === id) ? "cause" : "rule"]: id };
      return word in CELLS ? link(report, place, word, CELLS[word]) : word;
    }),
    html("span", { class: "brief" }, [ruleSentence(id)]),
  ];
  return oneStop(table(["Rule", ...run.reports.map((it) => it.name), ""], rows.map(cells), "ports"));
}

export function portsView() {
  const failing = run.table.filter(([, words]) => words.includes("FAIL"));
  const agreed = run.table.filter(([, words]) => words.every((word) => word === "pass"));
  const others = run.table.filter((row) => !failing.includes(row) && !agreed.includes(row));
  /** @param {[string, string[]][]} rows @param {string} what */
  const folded = (rows, what) => rows.length > 0
    && disclosure({ class: "fold" }, [`${counted(rows.length, "rule")} ${what}`], () => [rulesByPorts(rows)]).element;
  const tabs = run.reports.map((report) => {
    const tab = link(report, {}, "", report.success ? "is-good" : "");
    tab.append(html("b", {}, [`${report.name} ${report.success ? "passes" : "fails"}`]), " ", html("span", {}, [report.totals[0]]));
    return tab;
  });
  return {
    element: html("div", {}, [
      verdictCard("h1", run, [html("p", {}, [`Checked ${run.reports.length} ports on the same cases.`])]),
      run.table.length > 0 && html("h2", {}, ["Rules by ports"]),
      failing.length > 0 && rulesByPorts(failing),
      folded(others, "that some port lacks, or fails for another rule's sake"),
      folded(agreed, "that every port passes"),
    ]),
    tabs: html("div", {}, [html("h2", {}, ["Each port's report"]), oneStop(html("nav", { class: "tabs", "aria-label": "Ports" }, tabs))]),
    /** @param {number} chosen */
    mark: (chosen) => tabs.forEach((tab, i) => (tab.ariaCurrent = String(i === chosen))),
  };
}

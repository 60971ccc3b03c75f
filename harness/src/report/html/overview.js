// A report from top to bottom: the causes, the failures that fit none, and then all else. Each case has one place in it.

import { caseList, caseRow, messageBlock } from "./case.js";
import { RULES, STATUSES, TIERS, link, ruleLink } from "./data.js";
import { command, counted, disclosure, html, longList, oneStop, table, withCommas } from "./dom.js";
import { ruleRow, ruleSentence, ruleText } from "./rule.js";
/** @import { Case, Cause, Report } from "./data.js" */

/** For the id of each case, what opens it and gives its element. @typedef {Map<string, () => HTMLElement | undefined>} Homes */

/** @param {Report} report @param {Case[]} cases @param {Homes} homes @param {number} first */
function homeList(report, cases, homes, first) {
  const list = caseList(report, cases, first);
  cases.forEach(({ id }, at) => homes.set(id, () => list.reach(at)?.open()));
  return list;
}

/** @param {Cause} cause */
const sentenceOf = ({ key, sentence }) =>
  RULES.has(key) ? [ruleSentence(key)] : sentence.split("`").map((part, i) => (i % 2 ? html("code", {}, [part]) : part));

/** @param {Report} report @param {Cause} cause @param {number} number @param {Homes} homes */
function causeSection(report, cause, number, homes) {
  const cases = cause.cases.flatMap((index) => report.cases[index] ?? []);
  const [smallest, ...others] = /** @type {[Case, ...Case[]]} */ (cases);
  const rule = RULES.get(cause.key);
  const isSpared = !cases.some((it) => it.failsRun);
  const section = html("section", { class: isSpared ? "cause is-spared" : "cause" }, [
    html("header", {}, [
      html("h3", {}, [html("span", { class: "number" }, [`${number}`]), " ", link(report, { cause: cause.key }, cause.name, rule ? "id" : "")]),
      html("span", { class: "chip" }, [cause.extent]),
      cause.tier === "ordinary" && html("span", { class: "chip" }, [TIERS[cause.tier]]),
      isSpared && html("span", { class: "chip spared" }, ["Outside the gate: it does not fail the run"]),
    ]),
    html("p", { class: "sentence" }, sentenceOf(cause)),
    cause.evidence.length > 0 && html("p", { class: "muted" }, [cause.evidence.join(" ")]),
    cause.alternatives.length > 0 && oneStop(html("p", { class: "muted" }, [
      "The evidence fits these nearly as well: ", ...withCommas(cause.alternatives.map((id) => ruleLink(report, id))), ".",
    ])),
  ]);
  if (cause.neverRan) {
    // Without a port, no case has anything of its own to tell.
    section.append(messageBlock(smallest.message), smallest.rerun ? command(smallest.rerun) : "");
    for (const { id } of cases) homes.set(id, () => section);
    return section;
  }
  const row = caseRow(report, smallest);
  homes.set(smallest.id, row.open);
  const title = report.isHunt ? "The finding" : others.length > 0 ? "The smallest failing case" : "The failing case";
  section.append(html("div", { class: rule ? "columns" : "" }, [
    html("div", {}, [html("h4", {}, [title]), row.open()]),
    rule && html("div", {}, [html("h4", {}, [`The rule, from spec/${rule.page.file}`]), ruleText(rule.id)]),
  ]));
  if (others.length > 0) {
    const heading = counted(others.length, report.isHunt ? "other finding" : "other case");
    section.append(html("h4", {}, [heading]), homeList(report, others, homes, 8).element);
  }
  return section;
}

/** @param {Report} report */
function causeIndex(report) {
  const entry = (/** @type {Cause} */ cause) => html("li", {}, [
    link(report, { cause: cause.key }, cause.name, RULES.has(cause.key) ? "id" : ""), " ",
    html("span", {}, [cause.extent]), " ",
    html("span", { class: "brief" }, sentenceOf(cause)),
  ]);
  return oneStop(html("nav", { "aria-label": "Causes" }, [html("ol", { class: "index" }, report.causes.map(entry))]));
}

/** How many cases of each feature have each status. @param {Report} report */
function featureTable(report) {
  const statuses = Object.keys(STATUSES).filter((status) => report.cases.some((it) => it.status === status));
  const row = (/** @type {string} */ feature) => {
    const cases = report.cases.filter((it) => it.features.includes(feature));
    return [link(report, { feature }, feature), ...statuses.map((status) => {
      const count = cases.filter((it) => it.status === status).length;
      const cell = link(report, { feature, status }, String(count), status);
      cell.ariaLabel = `${feature}: ${count} ${STATUSES[status]}`;
      return count > 0 && cell;
    })];
  };
  const features = [...new Set(report.cases.flatMap((it) => it.features))].sort();
  return [
    html("p", { class: "muted" }, ["A case counts under every feature that it uses. Choose a number to list its cases."]),
    oneStop(table(["Feature", ...statuses.map((it) => STATUSES[it])], features.map(row), "numbers")),
  ];
}

/** @param {Report} report */
function worstTable(report) {
  const rows = report.worst.map(({ quantity, error, tolerance, id }) => {
    const used = (100 * Number(error)) / tolerance;
    const share = used < 1 ? "<1%" : `${used.toFixed(0)}%`;
    return [link(report, { case: id }, quantity), Number(error).toExponential(1), tolerance.toExponential(1), share];
  });
  return oneStop(table(["Quantity", "Worst error", "Tolerance", "Used"], rows, "numbers"));
}

/** What is there to look up, each part folded. @param {Report} report @param {Case[]} cases @param {Homes} homes */
function remainder(report, cases, homes) {
  const fold = (/** @type {string} */ title, /** @type {() => Node[]} */ content) => disclosure({ class: "fold" }, [title], content);
  const titles = { knownFailure: "Known failures", illConditioned: "Ill-conditioned", unsupported: "Unsupported", passed: "Passed" };
  const folds = Object.entries(titles).flatMap(([status, title]) => {
    const own = cases.filter((it) => it.status === status);
    const list = caseList(report, own, 30);
    const group = fold(`${title}: ${counted(own.length, "case")}`, () => [list.element]);
    own.forEach(({ id }, at) => homes.set(id, () => group.open() && list.reach(at)?.open()));
    return own.length > 0 ? [group] : [];
  });
  const order = Object.keys(STATUSES);
  const rules = Object.entries(report.rules).sort(([, a], [, b]) => order.indexOf(a) - order.indexOf(b));
  const passed = rules.filter(([, status]) => status === "passed").length;
  if (rules.length > 0) {
    const list = () => longList(rules.length, 30, (at) => ruleRow(report, rules[at]?.[0] ?? "")).element;
    folds.push(fold(`By rule: ${passed} of ${rules.length} pass`, () => [list()]));
  }
  folds.push(fold("By feature", () => featureTable(report)));
  if (report.worst.length > 0) folds.push(fold("How much of the tolerances is used", () => [worstTable(report)]));
  return [html("h2", {}, ["All results"]), ...folds.map((it) => it.element)];
}

/** Whether any case has something of its own to tell. @param {Report} report */
export const hasCases = (report) => report.cases.length > (report.causes.find((it) => it.neverRan)?.cases.length ?? 0);

/** @param {Report} report */
export function overview(report) {
  /** @type {Homes} */
  const homes = new Map();
  const causes = new Map(report.causes.map((cause, i) => [cause.key, causeSection(report, cause, i + 1, homes)]));
  const rest = () => report.cases.filter(({ id }) => !homes.has(id));
  /** @param {string} title @param {(result: Case) => boolean} belongs */
  const group = (title, belongs) => {
    const cases = rest().filter(belongs);
    const list = homeList(report, cases, homes, 20);
    if (causes.size === 0) list.reach(0)?.open();
    return cases.length > 0 && html("section", {}, [html("h2", {}, [`${title}: ${cases.length}`]), list.element]);
  };
  const element = html("div", {}, [
    causes.size > 0 && html("h2", {}, [causes.size > 1 ? `${causes.size} causes, in the order to fix them` : "1 cause"]),
    causes.size > 1 && causeIndex(report),
    ...causes.values(),
    group("Failures that fit no cause", (it) => it.status === "failed"),
    group("Known failures that now pass", (it) => it.status === "unexpectedPass"),
    group("Unsupported under --deny-unsupported", (it) => it.failsRun),
    report.next && html("section", { class: "next" }, [
      html("h2", {}, ["The rule to work on next: ", ruleLink(report, report.next)]),
      ruleText(report.next),
    ]),
    ...(hasCases(report) && !report.isHunt ? remainder(report, rest(), homes) : []),
  ]);
  const failing = new Set(report.cases.filter((it) => it.failsRun).map((it) => it.id));
  return { element, causes, homes, firstFailure: [...homes.keys()].find((id) => failing.has(id)) };
}

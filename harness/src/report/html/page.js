// Puts the page together, and shows the place that the address names.

import { run } from "./data.js";
import { html, visit } from "./dom.js";
import { portsView } from "./ports.js";
import { reportView } from "./report.js";

const ports = run.reports.length > 1 ? portsView() : null;
const stage = html("div");
/** @type {ReturnType<typeof reportView>[]} */
const views = [];
let current = Math.max(run.reports.findIndex((it) => !it.success), 0);

/** @param {boolean} isAsked Whether the reader followed a link, and expects the page to move. */
function route(isAsked) {
  const place = new URLSearchParams(location.hash.slice(1));
  const named = run.reports.findIndex((it) => it.name === place.get("port"));
  // The links in a rule's text name no port.
  if (named >= 0) current = named;
  const report = run.reports[current];
  if (!report) return;
  const view = (views[current] ??= reportView(report, ports ? "h2" : "h1"));
  if (stage.firstChild !== view.element) stage.replaceChildren(view.element);
  ports?.mark(current);
  if (!view.go(place) && (isAsked || named >= 0)) visit(ports?.tabs ?? stage);
}

document.title = ports ? run.verdict : `${run.reports[0]?.name}: ${run.reports[0]?.totals[0]}`;
document.querySelector("main")?.append(...(ports ? [ports.element, ports.tabs] : []), stage);
if (location.hash) history.scrollRestoration = "manual";
route(false);
window.addEventListener("hashchange", () => route(true));
document.addEventListener("click", ({ target }) => {
  // A link to the place that the address already names changes no hash.
  if (target instanceof Element && target.closest("a")?.hash === location.hash) route(true);
});
document.addEventListener("keydown", (event) => {
  const search = stage.querySelector("input[type=search]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === search) return;
  if (!(search instanceof HTMLInputElement)) return;
  event.preventDefault();
  search.focus();
  search.select();
});

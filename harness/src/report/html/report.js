// One port's report: its verdict, the search, and below them the overview or what was searched for.

import { fragment, link } from "./data.js";
import { disclosure, html, visit } from "./dom.js";
import { hasCases, overview } from "./overview.js";
import { FILTERS, searchResults } from "./search.js";
/** @import { Report } from "./data.js" */

/** How many notes are shown without a click. */
const NOTES = 3;

/** @param {"h1" | "h2"} tag @param {{success: boolean, verdict: string}} outcome @param {import("./dom.js").Children} more */
export const verdictCard = (tag, { success, verdict }, more) =>
  html("header", { class: success ? "verdict is-good" : "verdict" }, [html(tag, {}, [verdict]), ...more]);

/** @param {string[]} notes */
function noteList(notes) {
  const list = (/** @type {string[]} */ some) => html("ul", { class: "notes" }, some.map((it) => html("li", {}, [`Note: ${it}`])));
  const rest = notes.slice(NOTES);
  return [
    notes.length > 0 && list(notes.slice(0, NOTES)),
    rest.length > 0 && disclosure({ class: "aside" }, [`${rest.length} more`], () => [list(rest)]).element,
  ];
}

/** @param {Report} report @param {"h1" | "h2"} tag */
export function reportView(report, tag) {
  const whole = overview(report);
  const body = html("div", { class: "body" }, [whole.element]);
  const input = html("input", { type: "search", placeholder: "Search cases, rules and messages", "aria-label": "Search", "aria-keyshortcuts": "/" });
  const announcement = html("span", { class: "unseen", role: "status" });
  const form = html("form", { role: "search" }, [input, html("kbd", { "aria-hidden": "true" }, ["/"]), announcement]);
  const tools = hasCases(report) && html("div", { class: "tools" }, [
    whole.firstFailure && link(report, { case: whole.firstFailure }, "Go to the first failure", "button"),
    form,
  ]);
  const totals = html("ul", { class: "totals" }, report.totals.map((it) => html("li", {}, [it])));
  const card = verdictCard(tag, report, [html("p", {}, [`${report.headline}.`]), totals, ...noteList(report.notes)]);

  /** Returns whether the place is a list of results. @param {URLSearchParams} place */
  function show(place) {
    const results = FILTERS.some((key) => place.get(key)) ? searchResults(report, place) : null;
    const shown = (results ?? whole).element;
    if (body.firstChild !== shown) body.replaceChildren(shown);
    announcement.textContent = results?.title ?? "";
    return results !== null;
  }

  input.addEventListener("input", () => {
    const target = fragment(report, input.value.trim() ? { q: input.value } : {});
    show(new URLSearchParams(target.slice(1)));
    // Browsers limit how often the address may change, and a search is no worse without it.
    try {
      history.replaceState(null, "", target);
    } catch { /* See above. */ }
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    body.querySelector("summary")?.focus();
  });

  return {
    element: html("div", {}, [card, tools, body]),
    /** Shows a place. @param {URLSearchParams} place @returns {boolean} Whether it named one. */
    go(place) {
      input.value = place.get("q") ?? "";
      const [id, key] = [place.get("case"), place.get("cause")];
      const isList = show(place);
      const target = isList ? body : whole.homes.get(id ?? "")?.() ?? whole.causes.get(key ?? "");
      if (target) visit(target);
      // A link from an earlier run can name what this one lacks.
      else if (id || key) return this.go(new URLSearchParams({ q: id || key || "" }));
      return Boolean(target);
    },
  };
}

// Makes elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {(Node | string | null | undefined | false)[]} Children What is empty is left out. */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Children} children */
export function fill(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Children} children */
export const html = (tag, attributes = {}, children = []) => fill(document.createElement(tag), attributes, children);

/** @template {keyof SVGElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Children} children */
export const svg = (tag, attributes = {}, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Node[]} items */
export const withCommas = (items) => items.flatMap((item, i) => (i > 0 ? [", ", item] : [item]));

/**
 * A disclosure whose content is made when it is first opened. `open` does that at once.
 * @param {Attributes} attributes @param {Children} summary @param {() => Children} content
 */
export function disclosure(attributes, summary, content) {
  const element = html("details", attributes, [html("summary", {}, summary)]);
  const build = () => {
    if (element.open && element.childElementCount === 1) element.append(html("div", { class: "content" }, content()));
  };
  element.addEventListener("toggle", build);
  return {
    element,
    open() {
      element.open = true;
      build();
      return element;
    },
  };
}

/**
 * A list that shows its first few rows, and more on request, so that its length costs nothing.
 * @template {{element: HTMLElement}} Row @param {number} length @param {number} first @param {(at: number) => Row} row
 */
export function longList(length, first, row) {
  const STEP = 200;
  /** @type {Row[]} */
  const rows = [];
  const list = html("div");
  const more = html("button", { class: "more" });
  /** The row at this place, shown with all before it. @param {number} at */
  function reach(at) {
    while (rows.length <= Math.min(at, length - 1)) {
      const next = row(rows.length);
      rows.push(next);
      list.append(next.element);
    }
    const rest = length - rows.length;
    more.hidden = rest === 0;
    more.textContent = rest > STEP ? `Show ${STEP} more of ${rest}` : `Show ${rest} more`;
    return rows[at];
  }
  more.addEventListener("click", () => {
    const next = rows.length;
    reach(next + STEP - 1);
    rows[next]?.element.querySelector("summary")?.focus();
  });
  reach(first - 1);
  return { element: html("div", {}, [list, more]), reach };
}

/** @param {Children} heads @param {Children[]} rows The first cell of each is its heading. @param {string} kind */
export function table(heads, rows, kind) {
  /** @param {Children} cells */
  const row = ([head, ...cells]) =>
    html("tr", {}, [html("th", { scope: "row" }, [head]), ...cells.map((cell) => html("td", {}, [cell]))]);
  const head = html("thead", {}, [html("tr", {}, heads.map((it) => html("th", { scope: "col" }, [it])))]);
  return html("div", { class: "wide" }, [html("table", { class: kind }, [head, html("tbody", {}, rows.map(row))])]);
}

/** Makes the links in an element one stop for Tab, among which the arrow keys move. @param {HTMLElement} element */
export function oneStop(element) {
  const links = [...element.querySelectorAll("a")];
  /** @param {unknown} chosen */
  const choose = (chosen) => links.forEach((link) => (link.tabIndex = link === chosen ? 0 : -1));
  choose(links[0]);
  element.addEventListener("keydown", (event) => {
    const at = links.findIndex((link) => link === event.target);
    /** @type {Record<string, number>} */
    const moves = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: links.length - 1 };
    const next = links[moves[event.key] ?? -1];
    if (!next || at < 0 || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(next);
    next.focus();
  });
  return element;
}

/** Brings an element to the top of the window, and the keyboard with it. @param {HTMLElement} element */
export function visit(element) {
  const focus = element.matches("details") ? element.querySelector("summary") : fill(element, { tabindex: -1 });
  focus?.focus({ preventScroll: true });
  element.scrollIntoView();
}

/** A command line with a button that copies it. @param {string} text */
export function command(text) {
  // Each word is a box, so that no line ends between the dashes of an option.
  const code = html("code", {}, text.split(/( )/).map((part) => (part.trim() ? html("span", {}, [part]) : part)));
  const button = html("button", { "aria-live": "polite" }, ["Copy"]);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page that CI serves over plain HTTP, or in a frame, has no clipboard.
      document.getSelection()?.selectAllChildren(code);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  return html("div", { class: "command" }, [code, button]);
}

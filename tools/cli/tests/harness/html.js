// Runs after the report's own script: uses the page as a reader would, and leaves what it saw for the test.
const text = (selector) => document.querySelector(selector).textContent;
const arm = (side) => document.querySelector(`.pose .${side} .bone.marked`).getAttribute("d");
const view = () => ({ time: text("output"), apart: arm("expected") !== arm("actual") });
const set = (selector, value) => {
  const control = document.querySelector(selector);
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
};

const seen = {
  matrix: [...document.querySelectorAll("#matrix button")].map((button) => button.ariaLabel),
  summary: text("summary .muted"),
  culprit: text(".pose .culprit text"),
  plotted: text(".figures figure:last-child figcaption span"),
  injected: document.querySelectorAll("img").length,
  opened: view(),
};
set("select", 10000);
seen.magnified = view();
set("input[type=range]", 0);
seen.rewound = view();
document.querySelector("#matrix .passed button").click();
seen.chosen = [text("#selection"), document.querySelectorAll("#cases p").length];
document.body.textContent = `SEEN${JSON.stringify(seen).replace(/[<>&]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`)}SEEN`;

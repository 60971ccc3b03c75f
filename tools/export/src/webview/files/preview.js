// Drives the page in the frame through the bridge, as a host would.

/** @typedef {{ name: string, type: string, value: boolean | number | string | null }} Input */

const LOG_LINES = 100;
const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
/** @type {Map<string, HTMLElement>} The control of each input, by its type and name. */
let controls = new Map();

/** @param {string} id */
function panel(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} arrow
 * @param {Record<string, unknown>} message
 */
function log(arrow, message) {
  const textContent = `${arrow} ${JSON.stringify({ ...message, source: undefined, v: undefined })}`;
  panel("log").prepend(Object.assign(document.createElement("p"), { textContent, className: message.type }));
  panel("log").children[LOG_LINES]?.remove();
}

/** @param {Record<string, unknown>} command */
function send(command) {
  log("→", command);
  frame.contentWindow?.postMessage({ openbone: command }, "*");
}

/**
 * @param {string} textContent
 * @param {Record<string, unknown>} command
 */
function button(textContent, command) {
  return Object.assign(document.createElement("button"), { textContent, onclick: () => send(command) });
}

/** @param {Input} input */
function control({ name, type }) {
  if (type === "trigger") return button(name, { type: "fire", name });
  const field = document.createElement("input");
  field.type = type === "bool" ? "checkbox" : type === "number" ? "number" : "text";
  field.step = "any";
  field.oninput = () => {
    const value = type === "bool" ? field.checked : type === "number" ? field.valueAsNumber : field.value;
    if (!Number.isNaN(value)) send({ type: "setInput", name, value });
  };
  const label = document.createElement("label");
  label.append(name, field);
  return label;
}

/** @param {Input[]} inputs */
function showInputs(inputs) {
  const key = (/** @type {Input} */ input) => `${input.type} ${input.name}`;
  if (JSON.stringify(inputs.map(key)) !== JSON.stringify([...controls.keys()])) {
    controls = new Map(inputs.map((input) => [key(input), control(input)]));
    panel("inputs").replaceChildren(...controls.values());
  }
  for (const input of inputs) {
    const field = controls.get(key(input))?.querySelector("input");
    if (field?.type === "checkbox") field.checked = input.value === true;
    else if (field && !field.matches(":focus")) field.value = String(input.value);
  }
}

/** @param {{ stateMachines: string[], animations: string[], skins: string[] }} ready */
function showNames({ stateMachines, animations, skins }) {
  panel("playback").replaceChildren(
    button("Play", { type: "play" }),
    button("Pause", { type: "pause" }),
    button("Mute", { type: "setMuted", muted: true }),
    button("Unmute", { type: "setMuted", muted: false }),
  );
  panel("machines").replaceChildren(...stateMachines.map((name) => button(name, { type: "useStateMachine", name })));
  panel("animations").replaceChildren(...animations.map((name) => button(name, { type: "play", animation: name })));
  panel("skins").replaceChildren(...skins.map((name) => button(name, { type: "setSkin", name })));
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow || data?.source !== "openbone") return;
  log("←", data);
  if (data.type === "ready") showNames(data);
  if (data.inputs) showInputs(data.inputs);
});
// Only now, so that `ready` cannot come before anyone listens.
frame.src = frame.dataset.page ?? "";

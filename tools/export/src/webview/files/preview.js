// Drives the page in the frame through the bridge, as a host would.

/** @typedef {{ type: string } & Record<string, unknown>} Command */
/** @typedef {{ element: HTMLElement, show(value: OpenBoneInput["value"]): void }} Control */

const LOG_LINES = 200;
const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
/** @type {Map<string, Control>} By the input's type and name. */
let controls = new Map();
/** @type {Map<string, OpenBoneInput["value"]>} The inputs' last values. */
let values = new Map();
/** @type {Map<string, string>} The state of each layer. */
const states = new Map();
/** @type {Map<HTMLElement, (playing: OpenBoneInfo["playing"]) => boolean>} Whether each button stands for what plays. */
const lamps = new Map();
/** @type {{ topic: string, count: number, line: HTMLElement }[]} The log's newest lines, which a repeat rewrites. */
let recent = [];
/** How many `getReady` have no answer yet. Those answers are the preview's own business, and are not logged. */
let asked = 0;

/** @param {string} id */
function panel(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * What keeps coming, such as an input that a script sets in every frame, takes one line with a count.
 * @param {string} className
 * @param {string} text
 * @param {string} topic
 */
function log(className, text, topic = text) {
  if (className === "command") recent = [];
  let entry = recent.find((one) => one.topic === topic);
  if (!entry) {
    entry = { topic, count: 0, line: Object.assign(element("p"), { className }) };
    // A change of state stands between what came before it and what comes after.
    recent = className === "stateChange" ? [] : [entry, ...recent.slice(0, 7)];
    panel("log").prepend(entry.line);
    panel("log").children[LOG_LINES]?.remove();
  }
  entry.count++;
  entry.line.textContent = `${className === "command" ? "→" : "←"} ${text}${entry.count > 1 ? ` (×${entry.count})` : ""}`;
}

/** @param {Command} command */
function send(command) {
  log("command", JSON.stringify(command));
  frame.contentWindow?.postMessage({ openbone: command }, "*");
  askWhatPlays();
}

function askWhatPlays() {
  asked++;
  frame.contentWindow?.postMessage({ openbone: { type: "getReady" } }, "*");
}

/**
 * @param {string} text
 * @param {Command} command
 * @param {(playing: OpenBoneInfo["playing"]) => boolean} [isOn]
 */
function button(text, command, isOn) {
  const made = element("button", text);
  made.onclick = () => {
    if (command.type === "useStateMachine" || "animation" in command) states.clear();
    send(command);
  };
  if (isOn) lamps.set(made, isOn);
  return made;
}

/**
 * @param {OpenBoneInput} input
 * @returns {Control}
 */
function control({ name, type }) {
  if (type === "trigger") return { element: button(name, { type: "fire", name }), show() {} };
  const field = element("input");
  field.type = type === "bool" ? "checkbox" : type === "number" ? "number" : "text";
  field.step = "any";
  const read = () => (type === "bool" ? field.checked : type === "number" ? field.valueAsNumber : field.value);
  /** @type {OpenBoneInput["value"] | undefined} */
  let known;
  const write = () => (type === "bool" ? (field.checked = known === true) : (field.value = String(known)));
  field.oninput = () => Number.isNaN(read()) || send({ type: "setInput", name, value: read() });
  field.onblur = write;
  /** @type {Control["show"]} */
  const show = (value) => {
    // While a command is under way, a value may be older than what has been typed since.
    if (asked > 0 && field.matches(":focus")) return;
    const isNews = value !== known;
    known = value;
    // Half a number, such as "-", stays until the input changes.
    if (value !== read() && (isNews || !Number.isNaN(read()))) write();
  };
  return { element: element("label", name, field), show };
}

/** @param {OpenBoneInput[]} inputs */
function showInputs(inputs) {
  const key = (/** @type {OpenBoneInput} */ input) => `${input.type} ${input.name}`;
  if (JSON.stringify(inputs.map(key)) !== JSON.stringify([...controls.keys()])) {
    controls = new Map(inputs.map((input) => [key(input), control(input)]));
    panel("inputs").replaceChildren(...[...controls.values()].map((one) => one.element));
  }
  for (const input of inputs) {
    controls.get(key(input))?.show(input.value);
    const hasChanged = values.has(input.name) && values.get(input.name) !== input.value;
    if (hasChanged) log("inputs", `inputs: ${input.name} = ${JSON.stringify(input.value)}`, `input ${input.name}`);
  }
  values = new Map(inputs.map(({ name, value }) => [name, value]));
}

/** @param {OpenBoneInfo} info */
function showNames({ stateMachines, animations, skins, width, height }) {
  log("ready", `ready: ${width} × ${height}`);
  lamps.clear();
  panel("playback").replaceChildren(
    button("Play", { type: "play" }, (now) => !now.paused),
    button("Pause", { type: "pause" }, (now) => now.paused),
    button("Sound", { type: "setMuted", muted: false }, (now) => !now.muted),
    button("Mute", { type: "setMuted", muted: true }, (now) => now.muted),
  );
  panel("machines").replaceChildren(
    ...stateMachines.map((name) => button(name, { type: "useStateMachine", name }, (now) => now.stateMachine === name)),
  );
  panel("animations").replaceChildren(
    ...animations.map((name) => button(name, { type: "play", animation: name }, (now) => now.animation === name)),
  );
  panel("skins").replaceChildren(
    ...skins.map((name) => button(name, { type: "setSkin", name }, (now) => (now.skin ?? "default") === name)),
  );
}

/** @param {OpenBoneMessages["event"]} event */
function describe({ name, int, float, string }) {
  const given = Object.entries({ int, float, string }).filter(([, value]) => value);
  return [`event: ${name}`, ...given.map(([key, value]) => `${key} ${JSON.stringify(value)}`)].join(", ");
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow || data?.source !== "openbone") return;
  if (data.type === "ready") {
    if (asked > 0) asked--;
    else showNames(data);
    for (const [lamp, isOn] of lamps) lamp.setAttribute("aria-pressed", String(isOn(data.playing)));
  }
  if (data.type === "event") log("event", describe(data), `event ${data.name}`);
  if (data.type === "error") log("error", `error: ${data.message}`);
  if (data.type === "stateChange") {
    log("stateChange", `stateChange: ${data.layer}, ${data.from === null ? "" : `from ${data.from} `}to ${data.to}`);
    states.set(data.layer, data.to);
    // A state's actions may have changed the skin.
    askWhatPlays();
  }
  if (data.inputs) showInputs(data.inputs);
  panel("states").replaceChildren(...[...states].map(([layer, state]) => element("p", layer, element("b", state))));
});
// Only now, so that `ready` cannot come before anyone listens.
frame.src = frame.dataset.page ?? "";

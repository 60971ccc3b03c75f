// Defines <openbone-player src="NAME/index.html">, which shows an OpenBone package. openbone-embed.d.ts describes it.
// A page may load this file more than once, as when each of its packages brings a copy.

if (!customElements.get("openbone-player")) {
  /** @typedef {{ type: string, message?: string, fatal?: true }} Message */
  /** @typedef {{ type: string, listener: (message: any) => void }} Subscription */

  /** How long a page that has loaded may stay silent, before it is taken for none of ours. */
  const PATIENCE_MS = 15000;
  const TYPES = ["ready", "event", "stateChange", "inputs", "error"];

  /** @implements {OpenBoneElement} */
  class PlayerElement extends HTMLElement {
    static observedAttributes = ["src", "title"];
    #root = this.attachShadow({ mode: "open" });
    /** @type {HTMLIFrameElement | undefined} */
    #frame;
    /** @type {Message | undefined} How the frame's start ended: `ready`, or a fatal error. */
    #outcome;
    /** @type {object[]} */
    #waiting = [];
    /** @type {Set<Subscription>} */
    #subscriptions = new Set();
    /** @type {(Subscription | undefined)[]} Whom each `getReady` under way is for, if not for all. */
    #askers = [];
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    #silence;

    constructor() {
      super();
      // A frame's own size, which the page's styles override.
      const textContent = ":host { display: inline-block; width: 300px; height: 150px } :host([hidden]) { display: none }";
      this.#root.append(Object.assign(document.createElement("style"), { textContent }));
    }

    get src() {
      return this.getAttribute("src") ?? "";
    }

    set src(value) {
      this.setAttribute("src", value);
    }

    connectedCallback() {
      window.addEventListener("message", this.#receive);
      this.#show();
    }

    disconnectedCallback() {
      window.removeEventListener("message", this.#receive);
      this.#close();
    }

    attributeChangedCallback() {
      this.#show();
    }

    /**
     * @param {string} type
     * @param {(message: any) => void} listener
     */
    on(type, listener) {
      if (!TYPES.includes(type)) throw new TypeError(`there is no message ${JSON.stringify(type)}; there are ${TYPES.join(", ")}`);
      const subscription = { type, listener };
      this.#subscriptions.add(subscription);
      // What plays may have changed since the first `ready`.
      if (type === "ready") this.#askReady(subscription);
      if (this.#outcome?.fatal) this.#tell(subscription, this.#outcome);
      return () => void this.#subscriptions.delete(subscription);
    }

    /** @type {OpenBoneElement["setInput"]} */
    setInput = (name, value) => this.#send({ type: "setInput", name, value });
    /** @type {OpenBoneElement["fire"]} */
    fire = (name) => this.#send({ type: "fire", name });
    /** @type {OpenBoneElement["play"]} */
    play = (animation, loop) => this.#send({ type: "play", animation, loop });
    pause = () => this.#send({ type: "pause" });
    /** @type {OpenBoneElement["setSkin"]} */
    setSkin = (name) => this.#send({ type: "setSkin", name });
    /** @type {OpenBoneElement["useStateMachine"]} */
    useStateMachine = (name) => this.#send({ type: "useStateMachine", name });
    getReady = () => this.#askReady(undefined);
    getInputs = () => this.#send({ type: "getInputs" });
    /** @type {OpenBoneElement["setMuted"]} */
    setMuted = (muted) => this.#send({ type: "setMuted", muted });
    /** @type {OpenBoneElement["setBusMuted"]} */
    setBusMuted = (bus, muted) => this.#send({ type: "setBusMuted", bus, muted });

    /** Each page gets a frame of its own, so that no message of the one before can be taken for its. */
    #show() {
      const src = this.isConnected ? this.getAttribute("src") : null;
      if (this.#frame?.getAttribute("src") !== src) this.#close();
      if (src && !this.#frame) {
        this.#frame = Object.assign(document.createElement("iframe"), { src, allow: "autoplay" });
        // A browser paints a frame opaque unless it has the colour scheme of its page.
        this.#frame.style.cssText = "display: block; width: 100%; height: 100%; border: 0; color-scheme: light dark";
        this.#frame.onload = () => {
          const message = `${src} has not answered: is it the index.html of an OpenBone package?`;
          if (!this.#outcome) this.#silence = setTimeout(() => this.#hear({ type: "error", message, fatal: true }), PATIENCE_MS);
        };
        this.#root.append(this.#frame);
      }
      if (this.#frame) this.#frame.title = this.title || "Animation";
    }

    #close() {
      this.#frame?.remove();
      this.#frame = this.#outcome = undefined;
      this.#askers = [];
      clearTimeout(this.#silence);
    }

    /** @param {object} command It is copied, so what cannot be sent is an error of this call. */
    #send(command) {
      const openbone = structuredClone(command);
      if (this.#outcome) this.#frame?.contentWindow?.postMessage({ openbone }, "*");
      else this.#waiting.push(openbone);
    }

    /** @param {Subscription | undefined} asker Before the first `ready`, that one is the answer. */
    #askReady(asker) {
      if (this.#outcome?.type !== "ready") return;
      this.#askers.push(asker);
      this.#send({ type: "getReady" });
    }

    /** @param {MessageEvent} event */
    #receive = ({ source, data }) => {
      if (source && source === this.#frame?.contentWindow && data?.source === "openbone") this.#hear(data);
    };

    /** @param {Message} message */
    #hear(message) {
      const asker = message.type === "ready" ? this.#askers.shift() : undefined;
      if (message.type === "ready" || message.fatal) {
        this.#outcome = message;
        clearTimeout(this.#silence);
      }
      if (message.type === "ready") for (const command of this.#waiting.splice(0)) this.#send(command);
      for (const subscription of asker ? [asker] : this.#subscriptions) this.#tell(subscription, message);
    }

    /**
     * In a microtask of its own, so that `on` has returned, and a listener that throws stops no other.
     * @param {Subscription} subscription
     * @param {Message} message
     */
    #tell(subscription, message) {
      if (subscription.type !== message.type) return;
      queueMicrotask(() => this.#subscriptions.has(subscription) && subscription.listener(message));
    }
  }

  customElements.define("openbone-player", PlayerElement);
}

// Defines <openbone-player src="NAME/index.html">, which shows an OpenBone package. openbone-embed.d.ts describes it.
// A page may load this file more than once, as when each of its packages brings a copy.

if (!customElements.get("openbone-player")) {
  /** @typedef {{ type: string, fatal?: true }} Message */
  /** @typedef {{ type: string, listener: (message: any) => void }} Subscription */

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

    constructor() {
      super();
      // A frame's own size, which the page's styles override.
      const textContent = ":host { display: inline-block; width: 300px; height: 150px } :host([hidden]) { display: none }";
      this.#root.append(Object.assign(document.createElement("style"), { textContent }));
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
      const [subscription, outcome] = [{ type, listener }, this.#outcome];
      this.#subscriptions.add(subscription);
      if (outcome) this.#tell(subscription, outcome);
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
        this.#root.append(this.#frame);
      }
      if (this.#frame) this.#frame.title = this.title || "Animation";
    }

    #close() {
      this.#frame?.remove();
      this.#frame = this.#outcome = undefined;
    }

    /** @param {object} command */
    #send(command) {
      if (this.#outcome) this.#frame?.contentWindow?.postMessage({ openbone: command }, "*");
      else this.#waiting.push(command);
    }

    /** @param {MessageEvent} event */
    #receive = ({ source, data }) => {
      if (!source || source !== this.#frame?.contentWindow || data?.source !== "openbone") return;
      if (data.type === "ready" || data.fatal) {
        this.#outcome = data;
        for (const command of this.#waiting.splice(0)) if (!data.fatal) this.#send(command);
      }
      for (const subscription of this.#subscriptions) this.#tell(subscription, data);
    };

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

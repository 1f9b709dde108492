// Results that follow the field as one types. The server renders them, for the page and the dialog alike.

import { SearchCounter } from "./counter.js";

const PAUSE_MS = 70;
const SLOW_MS = 250;
const PATIENCE_MS = 15000;

/** Parse the server's HTML. Its links are relative to the server, which may not be the page's host. */
export function parse(html, base) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const name of ["href", "src"]) {
    for (const element of template.content.querySelectorAll(`[${name}^='/'], [${name}^='./']`)) {
      element[name] = new URL(element.getAttribute(name), base);
    }
  }
  return template.content;
}

/** Ctrl-K or ⌘K. On a keyboard without Latin letters, it is the key in the place of K. */
export function isShortcut(event) {
  const isK = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === "k" : event.code === "KeyK" && event.key > "\x7f";
  return (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && isK;
}

export class LiveSearch {
  #request = new AbortController();
  #timer;
  #slowness;

  /** `root` holds the form and the results. `onShown` is called with the parameters and the new answer. */
  constructor(root, base, onShown) {
    this.form = root.querySelector("form[data-results]");
    this.field = this.form.elements.q;
    this.results = root.querySelector(".results");
    this.status = root.querySelector("[role=status]");
    this.failure = root.querySelector(".failure");
    this.address = new URL(this.form.dataset.results, base);
    this.onShown = onShown;
    this.field.addEventListener("input", () => {
      this.#await();
      this.#timer = setTimeout(() => this.show(), PAUSE_MS);
    });
    root.addEventListener("keydown", (event) => this.#onKey(event));
    this.results.addEventListener("click", (event) => this.#onClick(event));
    this.counter = new SearchCounter(root, this.results, this.address);
  }

  /** Fetch and show results. Resolves to false if that failed, or if a later search overtook it. */
  async show(parameters = new URLSearchParams(new FormData(this.form))) {
    const { signal } = this.#await();
    try {
      const html = await this.#ask(parameters, signal);
      signal.throwIfAborted();
      this.#replace(parse(html, this.address));
    } catch {
      if (!signal.aborted) this.#report(this.failure.textContent, true);
      return false;
    }
    const answer = this.results.querySelector(".answer");
    this.#report(answer.dataset.status, false);
    this.onShown(parameters, answer);
    this.counter.answered();
    return true;
  }

  /** Show the search that an address stands for, and keep its filters for further typing. */
  restore(parameters) {
    this.form.querySelectorAll("[type=hidden]").forEach((field) => field.remove());
    this.field.value = parameters.get("q") ?? "";
    for (const [name, value] of parameters) {
      if (["q", "page", "correct"].includes(name)) continue;
      this.form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
    return this.show(parameters);
  }

  /** Open the best hit for what the field holds, once that is known. */
  async openBest() {
    const isShown = !this.#isBusy && this.failure.hidden;
    const isKnown = isShown || (await this.show());
    if (isKnown && !this.form.closest("dialog:not([open])")) { // the visitor may have given up meanwhile
      this.counter.count();
      (this.results.querySelector("[data-hit=best]") ?? this.results.querySelector("[data-hit]"))?.click();
    }
  }

  /** In a static build, a script answers in the server's place. */
  get isStatic() {
    return this.address.pathname.endsWith(".js");
  }

  async #ask(parameters, signal) {
    if (this.isStatic) return (await import(this.address)).answer(parameters);
    const response = await fetch(`${this.address}?${parameters}`, { signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]) });
    if (!response.ok) throw new Error(response.statusText);
    return response.text();
  }

  get #isBusy() {
    return this.results.hasAttribute("aria-busy");
  }

  /** What is on show is out of date from now on. Gives the controller of the request that will replace it. */
  #await() {
    clearTimeout(this.#timer);
    this.counter.outdated();
    this.#request.abort();
    if (!this.#isBusy) this.#slowness = setTimeout(() => this.#showSlowness(true), SLOW_MS);
    this.results.setAttribute("aria-busy", "true");
    return (this.#request = new AbortController());
  }

  #showSlowness(isSlow) {
    for (const element of [this.form, this.results]) element.classList.toggle("waiting", isSlow);
  }

  #replace(answer) {
    const hadFocus = this.results.matches(":focus-within"); // ↓ was pressed before the answer came
    this.results.replaceChildren(answer);
    if (hadFocus) (this.results.querySelector("[data-hit]") ?? this.field).focus();
  }

  #report(status, failed) {
    clearTimeout(this.#slowness);
    this.#showSlowness(false);
    this.results.removeAttribute("aria-busy");
    this.status.textContent = status;
    this.failure.hidden = !failed;
    this.results.hidden = failed;
  }

  #onClick(event) {
    const suggestion = event.target.closest("[data-suggestion]");
    if (!suggestion) return;
    this.field.value = suggestion.textContent.trim();
    this.field.focus();
    this.show();
  }

  #onKey(event) {
    const { key, target } = event;
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target !== this.field && target.matches("input, select, textarea")) return;
    if (key === "ArrowDown" || key === "ArrowUp") {
      const stop = this.#nextStop(target, key === "ArrowDown");
      if (stop) event.preventDefault();
      stop?.focus();
    } else if (key === "Enter" && this.#isBusy && target.matches("[data-hit]")) {
      event.preventDefault();
      this.openBest();
    } else if (key === "Backspace" || (key.length === 1 && (key !== " " || target.matches("a")))) {
      this.field.focus(); // typing goes on where it left off; a space on a button presses that
    }
  }

  /** The hit after an element, or the hit or the field before it. */
  #nextStop(element, isForward) {
    const stops = [this.field, ...this.results.querySelectorAll("[data-hit]")];
    const side = isForward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    return stops.filter((stop) => element.compareDocumentPosition(stop) & side).at(isForward ? 0 : -1);
  }
}

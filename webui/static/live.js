// Results that follow the field as one types. The server renders them, for the page and the dialog alike.

const PAUSE_MS = 70;
const SETTLED_MS = 2000;
const LINK_KINDS = { result: "[data-hit], .heading", ancestor: ".trail a, .step a", child: ".children li a", top: ".links.top a" };

/** Parse the server's HTML. Its links are relative to the server, which may not be the page's host. */
export function parse(html, base) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const element of template.content.querySelectorAll("[href^='/']")) {
    element.href = new URL(element.getAttribute("href"), base);
  }
  return template.content;
}

export class LiveSearch {
  #request = new AbortController();
  #timer;
  #settling;
  #counted;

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
      clearTimeout(this.#timer);
      clearTimeout(this.#settling);
      this.#timer = setTimeout(() => this.show(), PAUSE_MS);
    });
    root.addEventListener("keydown", (event) => this.#moveFocus(event));
    this.results.addEventListener("click", (event) => this.#count(event.target));
    this.#count();
  }

  /** Fetch and show results. Resolves to false if that failed, or if a later search overtook it. */
  async show(parameters = new URLSearchParams(new FormData(this.form))) {
    clearTimeout(this.#timer);
    this.#request.abort();
    const { signal } = (this.#request = new AbortController());
    try {
      const response = await fetch(`${this.address}?${parameters}`, { signal });
      if (!response.ok) throw new Error(response.statusText);
      this.#replace(parse(await response.text(), this.address));
    } catch {
      if (!signal.aborted) this.#report(this.failure.textContent, true);
      return false;
    }
    const answer = this.results.firstElementChild;
    this.#report(answer.dataset.status, false);
    this.onShown(parameters, answer);
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.#count(), SETTLED_MS);
    return true;
  }

  #replace(answer) {
    const hadFocus = this.results.matches(":focus-within"); // ↓ was pressed before the answer came
    this.results.replaceChildren(answer);
    if (hadFocus) (this.results.querySelector("[data-hit]") ?? this.field).focus();
  }

  #report(status, failed) {
    this.status.textContent = status;
    this.failure.hidden = !failed;
    this.results.hidden = failed;
  }

  /** If the owner keeps counts: report the search on show, once, and the kind of link that was clicked. */
  #count(clicked) {
    const path = this.results.firstElementChild.dataset.count;
    if (!path) return;
    if (path !== this.#counted) navigator.sendBeacon(new URL(path, this.address));
    this.#counted = path;
    const kind = Object.keys(LINK_KINDS).find((name) => clicked?.closest(LINK_KINDS[name]));
    if (kind) navigator.sendBeacon(new URL(`count?clicked=${kind}`, this.address));
  }

  #moveFocus(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [this.field, ...this.results.querySelectorAll("[data-hit]")];
    const position = stops.indexOf(event.target);
    if (step && position >= 0 && stops[position + step]) {
      event.preventDefault();
      stops[position + step].focus();
    } else if (position > 0 && /^(\S|Backspace)$/.test(event.key)) {
      this.field.focus(); // typing goes on where it left off
    }
  }
}

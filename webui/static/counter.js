// If the owner keeps counts: reports each search, each link shown and each click, once.
// What has been reported is noted in the tab's own storage, so a reload, Back or a filter counts nothing again.

const SETTLED_MS = 2000;
const VISIT_MS = 30 * 60 * 1000; // after so long, the same words are another search
const RETRY_MS = 3 * 60 * 1000; // a search so soon after one without a click is another try at it
const MOST_SEARCHES = 20;
const COUNTED = "#counted"; // on a link that takes a search to where the tab's storage does not follow
const LINK_KINDS = { result: "[data-hit], .heading", ancestor: ".trail a, .step a", child: ".children li a", top: ".links.top a" };
const LINKS = Object.values(LINK_KINDS).join(", ");

export class SearchCounter {
  #notes = { searches: [] };
  #settling;

  /** `results` lies in `root`, and holds the server's answer. `address` is one of the server's. */
  constructor(root, results, address) {
    this.results = results;
    this.address = address;
    root.addEventListener("click", (event) => this.#onClick(event));
    root.addEventListener("auxclick", (event) => event.button === 1 && this.#onClick(event));
    results.addEventListener("toggle", () => this.count(), true); // more child links
    document.addEventListener("visibilitychange", () => this.#settling && this.count());
    addEventListener("pagehide", () => this.#settling && this.count());
    this.answered();
    this.count(null, location.hash === COUNTED);
  }

  /** A new answer is on show. It counts unless typing goes on. */
  answered() {
    const { lot } = this.#answer.dataset;
    if (lot) this.#withNotes((notes) => (notes.trial = { links: lot }));
    this.#settling = setTimeout(() => this.count(), SETTLED_MS);
  }

  outdated() {
    clearTimeout(this.#settling);
    this.#settling = null;
  }

  /** Report what is new of the search on show, and of the link that was `clicked`. */
  count(clicked, isCounted = false) {
    this.outdated();
    const { count: path, links } = this.#answer.dataset;
    if (!path) return;
    this.#withNotes((notes) => {
      const search = noteSearch(notes, path, new URL(path, this.address).searchParams.get("q"));
      const onShow = [...this.results.querySelectorAll(LINKS)].filter((link) => !link.closest("details:not([open])"));
      const report = {
        is_new: isFirst(search, "isCounted"),
        shown: onShow.filter((link) => isAdded(search.shown, link)).map(describe),
      };
      if (clicked && isAdded(search.clicked, clicked)) {
        report.clicked = describe(clicked);
        if (search.clicked.length === 1) Object.assign(report, { chosen: clicked.href, given_up: search.givenUp });
      }
      if (links && notes.trial?.links === links) report.trial = noteTrial(notes.trial, report.clicked);
      const isNews = report.is_new || report.shown.length || report.clicked || report.trial?.is_new;
      if (isNews && !isCounted) navigator.sendBeacon(new URL(search.path, this.address), JSON.stringify(report));
    });
  }

  get #answer() {
    return this.results.querySelector(".answer");
  }

  #onClick(event) {
    const link = event.target.closest("a");
    if (!link) return;
    this.count(link.matches(LINKS) && link);
    const opensTab = event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey;
    if (this.#answer.dataset.count && link.matches(opensTab ? ".full-page, [data-refine]" : ".full-page")) link.hash = COUNTED;
  }

  /** Where storage is refused, the notes last as long as the page. */
  #withNotes(change) {
    const name = `cala counted ${this.address}`;
    try {
      this.#notes = JSON.parse(sessionStorage.getItem(name)) ?? this.#notes;
    } catch {}
    change(this.#notes);
    try {
      sessionStorage.setItem(name, JSON.stringify(this.#notes));
    } catch {}
  }
}

/** The notes on this search, which are begun if it is new. */
function noteSearch(notes, path, query) {
  const words = query.trim().replace(/\s+/g, " ").toLowerCase();
  const now = Date.now();
  notes.searches = notes.searches.filter((search) => now - search.time < VISIT_MS).slice(-MOST_SEARCHES);
  let search = notes.searches.find((earlier) => earlier.words === words);
  if (!search) {
    const last = notes.searches.at(-1);
    const givenUp = last && !last.clicked.length && now - last.time < RETRY_MS ? last.query : "";
    notes.searches.push((search = { words, query, path, givenUp, shown: [], clicked: [] }));
  }
  search.time = now;
  return search;
}

/** A visit enters the comparison of links with its first search, and succeeds with its first click on one. */
function noteTrial(trial, clicked) {
  const isFirstClick = ["child", "top"].includes(clicked?.kind) && isFirst(trial, "hasClicked");
  return { links: trial.links, is_new: isFirst(trial, "hasEntered"), is_first_click: isFirstClick };
}

function isFirst(notes, flag) {
  return !notes[flag] && (notes[flag] = true);
}

function isAdded(keys, link) {
  const { kind } = describe(link);
  const key = [kind, ...[hitOf(link), link].map((each) => each?.href.split("#")[0])].join(" ");
  return !keys.includes(key) && keys.push(key) > 0;
}

function describe(link) {
  return { kind: Object.keys(LINK_KINDS).find((kind) => link.matches(LINK_KINDS[kind])), site: hitOf(link)?.dataset.site };
}

/** The result that a link is shown with. */
function hitOf(link) {
  return link.closest("li:has([data-hit])")?.querySelector("[data-hit]");
}

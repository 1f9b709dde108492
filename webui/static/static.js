// What stands in for the server in a static build. Pagefind finds and ranks; this writes its results as the server would.

const PAGE_SIZE = 10;
const root = new URL(".", import.meta.url);
const files = new Map();
let pagefind;

/** The HTML of the dialog. */
export async function dialog(parameters) {
  return interfaceFor(await load("cala-static.json"), parameters).dialog;
}

/** The HTML below the field. */
export async function answer(parameters) {
  const manifest = await load("cala-static.json");
  const view = new View(manifest, parameters);
  if (!view.query && !view.section) return view.start();
  // Pagefind takes its language from the page. On the search page, that is the one that the visitor came from.
  if (!pagefind && parameters.get("locale") && location.href.startsWith(root)) document.documentElement.lang = parameters.get("locale");
  pagefind ??= await import(new URL("pagefind/pagefind.js", root));
  try {
    await pagefind.filters(); // a search counts only the filters that are loaded
    const found = await pagefind.search(view.query || null, { filters: view.section ? { section: `${view.section.number}` } : {} });
    const shown = found.results.slice((view.page - 1) * PAGE_SIZE, view.page * PAGE_SIZE);
    const hits = await Promise.all(shown.map(async (result) => view.hit(await result.data())));
    return view.results(hits, found.results.length, found.filters.section ?? {});
  } catch (error) {
    await pagefind.destroy(); // or it would remember the failure
    throw error;
  }
}

/** Each visit asks whether a file has changed, since the numbers of pages hold for one build only. */
function load(name) {
  const read = async () => {
    const response = await fetch(new URL(name, root), { cache: "no-cache" });
    if (!response.ok) throw Object.assign(new Error(`${response.url} answered ${response.status}`), { status: response.status });
    return response.json();
  };
  if (!files.has(name)) files.set(name, read().catch((error) => (files.delete(name), Promise.reject(error))));
  return files.get(name);
}

function interfaceFor({ languages }, parameters) {
  const language = (parameters.get("locale") || document.documentElement.lang).split("-")[0].toLowerCase();
  return Object.hasOwn(languages, language) ? languages[language] : Object.values(languages)[0];
}

const escape = (text) => `${text}`.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const repaired = (excerpt) => excerpt.replace(/&(?!lt;|gt;)/g, "&amp;"); // Pagefind escapes only `<` and `>`

function element(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
}

class View {
  constructor(manifest, parameters) {
    Object.assign(this, { manifest, parameters, interface: interfaceFor(manifest, parameters) });
    this.query = (parameters.get("q") ?? "").trim();
    this.page = Math.max(1, parseInt(parameters.get("page")) || 1);
    this.sections = manifest.sections.map((section, number) => ({ ...section, number }));
    const wanted = parameters.get("section")?.replace(/\/$/, "");
    const isWanted = ({ key }) => [key, new URL(key, root).pathname].some((name) => name.replace(/\/$/, "") === wanted);
    this.section = wanted && (this.sections.find(({ key }) => key === parameters.get("section")) ?? this.sections.find(isWanted));
  }

  say(phrase, value) {
    return this.interface.words[phrase].replace(/\{\w+\}/, () => escape(value));
  }

  number(count) {
    return count.toLocaleString(this.interface.language);
  }

  link(changes, content, attributes = "") {
    const all = { ...Object.fromEntries(this.parameters), page: null, ...changes };
    const parameters = new URLSearchParams(Object.entries(all).filter(([, value]) => value));
    return `<a data-refine href="./?${escape(parameters)}" ${attributes}>${content}</a>`;
  }

  start() {
    return element(this.interface.dialog).querySelector(".results").innerHTML;
  }

  /** Pagefind's excerpts are HTML, with `mark` around the words that matched. */
  async hit({ raw_url: file, excerpt, sub_results: parts }) {
    const number = Number(file.match(/(\d+)\.html/)[1]);
    const { hitsAFile } = this.manifest;
    const hit = element((await load(`hits/${Math.floor(number / hitsAFile)}.json`))[number % hitsAFile]);
    const snippet = hit.querySelector(".snippet");
    const marks = (part) => new Set(part.excerpt.toLowerCase().match(/<mark>\p{L}*/gu)).size;
    const best = parts.toSorted((one, other) => marks(other) - marks(one))[0];
    const quoted = best?.anchor ? this.underHeading(best, hit.querySelector("[data-hit]").getAttribute("href")) : repaired(best?.excerpt ?? excerpt);
    if (snippet) snippet.innerHTML = quoted.replace(/(?<=[\p{L}\p{N}](?:<\/mark>)?),?$/u, "…");
    return `<li>${hit.outerHTML}</li>`;
  }

  underHeading({ anchor, title, excerpt, plain_excerpt: plain }, url) {
    const words = repaired(excerpt).split(" ");
    const heading = element(`<p>${repaired(plain)}`).textContent.startsWith(title) ? words.splice(0, title.split(" ").length).join(" ").replace(/\.(<\/mark>)?$/, "$1") : escape(title);
    return `<a class="heading" href="${escape(`${url}#${encodeURI(anchor.id)}`)}">${heading}</a> ${words.join(" ")}`;
  }

  results(hits, total, counts) {
    const { counts: forms, language } = this.interface;
    const status = total ? (forms[new Intl.PluralRules(language).select(total)] ?? forms.other).replace("{count}", this.number(total)) : this.say("No results");
    const facets = total ? this.facets(total, counts) : "";
    const found = `<div class="found">
      ${facets && `<a class="skip" href="#filters">${this.say("Skip to the filters")}</a>`}
      <div class="toolbar"><p>${status}</p></div><ol class="hits">${hits.join("")}</ol>${this.pager(total)}
    </div>${facets}`;
    const title = [this.query, element(this.start()).dataset.title].filter(Boolean).join(" · ");
    return `${this.applied()}<div class="answer" data-status="${status}" data-title="${escape(title)}">${total ? found : this.nothing()}</div>`;
  }

  nothing() {
    return `<div class="empty"><h2>${this.query ? this.say("Nothing found for “{query}”", this.query.slice(0, 80)) : this.say("No results")}</h2>
      <p>${this.say("Check the spelling, or try fewer or more general words.")}</p>
      ${this.section ? `<p>${this.link({ section: null }, this.say("Search everywhere"), 'class="button"')}</p>` : ""}</div>`;
  }

  applied() {
    if (!this.section) return "";
    const name = `<span dir="auto">${escape(this.section.title)}</span><span class="unseen"> – ${this.say("Remove this filter")}</span>`;
    return `<div class="applied">${this.link({ section: null }, name, 'class="chosen"')}</div>`;
  }

  /** The way down to the present section, and the sections one level below it. */
  facets(total, counts) {
    const choice = (section, count) => {
      const name = `<span dir="auto">${section ? escape(section.title) : this.say("Everywhere")}</span>`;
      const content = count ? `${name} <span class="count">${this.number(count)}</span>` : name;
      return `<li>${this.link({ section: section?.key }, content, (section?.key ?? null) === (this.section?.key ?? null) ? 'aria-current="true"' : "")}</li>`;
    };
    const path = [];
    for (let step = this.section; step; step = this.sections[step.above]) path.unshift(step);
    const below = this.sections.filter(({ above, number }) => above === (this.section?.number ?? null) && counts[number]);
    if (!path.length && !below.length) return "";
    return `<nav class="facets" id="filters" tabindex="-1" aria-label="${this.say("Narrow the results")}"><div class="facet sections">
      <h2 class="overline">${this.say("Sections")}</h2>
      <ul>${[null, ...path].map((step, level) => choice(step, level === path.length && total)).join("")}</ul>
      ${below.length ? `<ul class="below">${below.map((section) => choice(section, counts[section.number])).join("")}</ul>` : ""}
    </div></nav>`;
  }

  pager(total) {
    const last = Math.ceil(total / PAGE_SIZE);
    const step = (page, phrase, rel) => (page >= 1 && page <= last ? `<li>${this.link({ page }, this.say(phrase), `rel="${rel}"`)}</li>` : "");
    const steps = step(Math.min(this.page - 1, last), "Previous", "prev") + step(this.page + 1, "Next", "next");
    return steps && `<nav class="pager" aria-label="${this.say("Pages")}"><ul>${steps}</ul></nav>`;
  }
}

// Adds trails and child links to the results of another search, also to those that appear later:
// <script src="https://search.example.org/assets/trails.js" data-links=".result h3 a" defer></script>

(async () => {
  const URLS_A_REQUEST = 20;
  const LONGEST_QUERY = 6000; // characters; proxies refuse 8 KB

  const script = document.currentScript;
  const server = new URL("..", script.src);
  const { links: selector, result: resultSelector, urlAttribute = "href", locale = document.documentElement.lang } = script.dataset;
  if (!selector) return console.error("cala: trails.js needs data-links, a selector for the links of the results.");
  const { parse } = await import(new URL("live.js", script.src));

  const places = new Map(); // by URL, what the server said; null until it has
  const decorated = new Map(); // by link, its URL and the elements that were added for it
  let styles;
  let isScheduled = false;

  function urlOf(link) {
    try {
      const url = new URL(link.getAttribute(urlAttribute) ?? link.href, document.baseURI);
      return url.href.split("#")[0];
    } catch {
      return null;
    }
  }

  function batches(urls) {
    const found = [];
    for (const url of urls) {
      const last = found.at(-1);
      if (last?.length < URLS_A_REQUEST && encodeURIComponent([...last, url]).length < LONGEST_QUERY) last.push(url);
      else found.push([url]);
    }
    return found;
  }

  async function lookUp(urls) {
    for (const url of urls) places.set(url, null);
    const query = new URLSearchParams([["locale", locale], ...urls.map((url) => ["url", url])]);
    try {
      const response = await fetch(new URL(`trails?${query}`, server), { credentials: "omit" });
      if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
      const answer = parse(await response.text(), server);
      styles ??= [...answer.querySelectorAll("link")];
      const found = answer.querySelectorAll(".place");
      urls.forEach((url, at) => places.set(url, found[at]));
      schedule();
    } catch (error) {
      console.error(`cala: no trails on ${location.origin}. Is it an indexed site, or in [ui] origins?`, error);
    }
  }

  /** The element that is one result: what the page calls so, or else the most that holds no other result. */
  function resultOf(title, isOwn, isAlone) {
    const item = title.parentElement.closest(resultSelector ?? "li, article, td");
    if (item && isOwn(item)) return item;
    if (isAlone) return title.parentElement;
    let result = title;
    while (isOwn(result.parentElement)) result = result.parentElement;
    return result;
  }

  /** Child links end a result. Where it has a picture beside it, they stay in the title's column. */
  function putAtEnd(children, title, result, isOwn) {
    if (title === result) {
      // <h3><a>Title</a></h3> <p>Snippet</p> <h3><a>Next title</a></h3>
      let last = title;
      while (last.nextElementSibling?.matches("p, cite, small, span, br, dd") && isOwn(last.nextElementSibling)) last = last.nextElementSibling;
      return last.after(children);
    }
    let column = title.parentElement;
    while (column !== result && !isRow(column.parentElement)) column = column.parentElement;
    column.append(children);
  }

  /** The space above a heading goes above its trail instead. */
  function putAbove(trail, title) {
    const { display, marginTop } = getComputedStyle(title);
    if (display !== "inline") trail.style.marginBlock = `${marginTop} calc(-1 * ${marginTop})`;
    title.before(trail);
  }

  function isRow(element) {
    const { display, flexDirection, gridTemplateColumns } = getComputedStyle(element);
    return display === "table-row" || (display.endsWith("flex") && flexDirection.startsWith("row")) || (display.endsWith("grid") && gridTemplateColumns.includes(" "));
  }

  function enclosed(part, link) {
    const host = document.createElement("cala-trail");
    const sheets = styles.map((sheet) => sheet.cloneNode());
    const loaded = sheets.map((sheet) => new Promise((done) => (sheet.onload = sheet.onerror = done)));
    const content = part.cloneNode(true);
    content.style.setProperty("--cala-accent", getComputedStyle(link).color);
    const root = host.attachShadow({ mode: "open" });
    root.append(...sheets);
    Promise.all(loaded).then(() => root.append(content));
    return host;
  }

  function decorate(link, url, links) {
    const title = link.closest("h1, h2, h3, h4, h5, h6, dt") ?? link;
    const others = links.filter((other) => urlOf(other) !== url);
    const isOwn = (element) => !others.some((other) => element.contains(other));
    const result = resultOf(title, isOwn, !others.length);
    if ([...decorated].some(([other, known]) => known.url === url && result.contains(other))) return; // a "Read more"
    const [trail, children] = [".trail", ".links"].map((name) => places.get(url).querySelector(name)).map((part) => part && enclosed(part, link));
    if (children) putAtEnd(children, title, result, isOwn);
    if (trail) putAbove(trail, title);
    decorated.set(link, { url, added: [trail, children].filter(Boolean) });
  }

  function update() {
    isScheduled = false;
    const links = [...document.querySelectorAll(selector)].filter(urlOf);
    // A framework may keep a result's elements and give them another page.
    for (const [link, { url, added }] of decorated) {
      if (link.isConnected && urlOf(link) === url) continue;
      added.forEach((element) => element.remove());
      decorated.delete(link);
    }
    const unknown = [...new Set(links.map(urlOf))].filter((url) => !places.has(url));
    batches(unknown).forEach(lookUp);
    for (const link of links) {
      if (link.textContent.trim() && !decorated.has(link) && places.get(urlOf(link))) decorate(link, urlOf(link), links);
    }
  }

  function schedule() {
    if (!isScheduled) requestAnimationFrame(update);
    isScheduled = true;
  }

  new MutationObserver(schedule).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: [urlAttribute] });
  schedule();
})();

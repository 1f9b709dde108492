// Adds a search dialog to any page: <script src="https://search.example.org/assets/dialog.js" defer></script>
// Ctrl-K opens it, and so does a click on an element with `data-cala-search`. Nothing more is loaded until then.

(() => {
  const PATIENCE_MS = 10000;
  // The one phrase that cannot come from the server.
  const UNAVAILABLE = {
    en: "Search is not available",
    de: "Die Suche ist nicht verfügbar",
    es: "La búsqueda no está disponible",
    fr: "La recherche est indisponible",
    it: "La ricerca non è disponibile",
    ja: "検索を利用できません",
    nl: "Zoeken is niet beschikbaar",
    pl: "Wyszukiwarka jest niedostępna",
    pt: "A pesquisa não está disponível",
    ru: "Поиск недоступен",
    sv: "Sökningen är inte tillgänglig",
    uk: "Пошук недоступний",
    zh: "搜索暂不可用",
  };

  const script = document.currentScript;
  const server = new URL("..", script.src);
  const isStatic = "static" in script.dataset; // it is part of what `cala static` wrote, and there is no server
  let loading;
  let attempts = 0;
  let isOpening = false;
  let leaving; // settles once the history has left the entry of a dialog that was closed

  function firstParameters() {
    const { site, section, subsite, language, kind, sort, locale = document.documentElement.lang } = script.dataset;
    return new URLSearchParams(Object.entries({ site, section, subsite, language, kind, sort, locale }).filter(([, value]) => value));
  }

  async function markup() {
    if (isStatic) return (await import(new URL("static.js", server))).dialog(firstParameters());
    const response = await fetch(new URL(`dialog?${firstParameters()}`, server), { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok) throw Object.assign(new Error(`${response.url} answered ${response.status}`), { status: response.status });
    return response.text();
  }

  async function load() {
    const html = await markup();
    // A browser remembers that a module failed to load, so each attempt has an address of its own.
    const { LiveSearch, parse } = await import(new URL(attempts++ ? `live.js?${attempts}` : "live.js", script.src));
    const content = parse(html, server);
    const styled = [...content.querySelectorAll("link")].map(
      (link) => new Promise((done) => (link.onload = link.onerror = done)),
    );
    const root = document.body.appendChild(document.createElement("cala-search")).attachShadow({ mode: "open" });
    root.append(content);
    await Promise.all(styled);

    const dialog = root.querySelector("dialog");
    const search = new LiveSearch(dialog, server, (parameters) => {
      search.results.scrollTop = 0;
      dialog.querySelector(".full-page").search = parameters;
    });
    search.form.addEventListener("submit", (event) => {
      event.preventDefault();
      search.openBest();
    });
    dialog.addEventListener("click", (event) => onClick(event, dialog, search));
    dialog.addEventListener("mousedown", (event) => event.target === dialog && dismiss(dialog)); // on the backdrop
    dialog.addEventListener("cancel", () => dismiss(dialog));
    dialog.addEventListener("keydown", (event) => {
      // A search field would use Escape to empty itself.
      if (dialog.open && !event.isComposing && (event.key === "Escape" || isShortcut(event))) {
        event.preventDefault();
        dismiss(dialog);
      }
    });
    // To the page's own shortcuts, typing in a shadow root doesn't look like typing in a field.
    // The field keeps the focus for a moment after closing; a key pressed then is the page's.
    const keepInside = (event) => (dialog.open || event.defaultPrevented) && event.stopPropagation();
    for (const type of ["keydown", "keypress", "keyup"]) dialog.addEventListener(type, keepInside);
    addEventListener("popstate", () => leaving || dialog.close());
    if (isStatic) await search.restore(firstParameters());
    return { host: root.host, dialog, search };
  }

  function onClick(event, dialog, search) {
    if (event.target.closest(".close")) return dismiss(dialog);
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.matches(".skip")) {
      dialog.querySelector(link.hash).focus();
    } else if (link.matches("[data-refine]")) {
      search.field.focus();
      search.restore(new URL(link.href).searchParams);
    } else {
      dialog.close(); // the link may lead to a heading of this very page
      location[history.state?.calaSearch ? "replace" : "assign"](link.href);
    }
  }

  /** The open dialog has an entry in the history, so that Back closes it, as on a phone one expects. */
  async function enterHistory(dialog) {
    await leaving;
    if (dialog.open && !history.state?.calaSearch) history.pushState({ ...history.state, calaSearch: true }, "");
  }

  function dismiss(dialog) {
    dialog.close();
    if (leaving || !history.state?.calaSearch) return;
    leaving = new Promise((done) => addEventListener("popstate", done, { once: true })).then(() => (leaving = null));
    history.back();
  }

  /** The first opening waits for the network, and people don't. Gives a function that stops and tells what they typed. */
  function keepKeys() {
    const typed = { text: "", isEntered: false, isCancelled: false };
    const keep = (event) => {
      if (event.ctrlKey || event.metaKey) return;
      if (event.key?.length === 1) typed.text += event.key;
      else if (event.key === "Backspace") typed.text = typed.text.slice(0, -1);
      else if (event.key === "Enter") typed.isEntered = !event.repeat;
      else if (event.key === "Escape") typed.isCancelled = true;
      else return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener("keydown", keep, true);
    return () => (removeEventListener("keydown", keep, true), typed);
  }

  async function open() {
    if (isOpening) return;
    isOpening = true;
    const stopKeeping = keepKeys();
    const loaded = await (loading ??= load()).catch(fail);
    const typed = stopKeeping();
    isOpening = false;
    if (!loaded || typed.isCancelled) return;
    const { host, dialog, search } = loaded;
    if (!host.isConnected) document.body.append(host); // some sites navigate by replacing the body
    if (!dialog.open) dialog.showModal();
    search.field.focus();
    search.field.select();
    enterHistory(dialog);
    if (typed.text) {
      search.field.value = typed.text;
      search.field.dispatchEvent(new Event("input"));
      if (typed.isEntered) search.openBest();
    }
  }

  async function fail(error) {
    loading = null;
    if (error.status >= 500 || error.name === "TimeoutError" || !(await isServerUp())) return sayUnavailable();
    // The search page can do what the dialog can't: ask for the token, or say what is wrong.
    console.error(`cala: no dialog on ${location.origin}. Is it an indexed site, or in [ui] origins?`, error);
    location.assign(new URL(`?${firstParameters()}`, server));
  }

  /** To a script, a refused origin looks like a server that is down. But any origin may read an asset. */
  function isServerUp() {
    const options = { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) };
    return fetch(new URL("icon.svg", script.src), options).then((response) => response.ok, () => false);
  }

  function sayUnavailable() {
    const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
    const language = (firstParameters().get("locale") ?? "").split("-")[0].toLowerCase();
    const message = script.dataset.unavailable ?? UNAVAILABLE[language] ?? UNAVAILABLE.en;
    const dialog = make("dialog", { ariaLabel: message, onclose: () => host.remove() });
    dialog.onclick = dialog.oncancel = () => dismiss(dialog);
    addEventListener("popstate", () => dialog.close(), { once: true });
    dialog.append(make("p", { role: "alert", textContent: message }), make("button", { textContent: "OK" }));
    dialog.style.cssText = "padding: 8px 32px 24px; border: 0; border-radius: 16px; font: 16px system-ui; text-align: center";
    const host = document.body.appendChild(document.createElement("cala-search"));
    host.attachShadow({ mode: "open" }).append(dialog);
    dialog.showModal();
    enterHistory(dialog);
  }

  /** As in live.js, which is not loaded yet. */
  function isShortcut(event) {
    const isK = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === "k" : event.code === "KeyK" && event.key > "\x7f";
    return (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && isK;
  }

  function openOn(type, isWanted) {
    document.addEventListener(type, (event) => {
      if (event.defaultPrevented || !isWanted(event)) return;
      event.preventDefault();
      open();
    });
  }

  openOn("keydown", isShortcut);
  openOn("click", (event) => event.target.closest?.("[data-cala-search]"));
})();

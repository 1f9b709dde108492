// Adds a search dialog to any page: <script src="https://search.example.org/assets/dialog.js" defer></script>
// Ctrl-K opens it, and so does a click on an element with `data-cala-search`. Nothing more is loaded until then.

(() => {
  const script = document.currentScript;
  const server = new URL("..", script.src);
  let loading;

  function firstParameters() {
    const { site, section, subsite, language, kind, sort, locale = document.documentElement.lang } = script.dataset;
    return new URLSearchParams(Object.entries({ site, section, subsite, language, kind, sort, locale }).filter(([, value]) => value));
  }

  async function load() {
    const [{ LiveSearch, parse }, response] = await Promise.all([
      import(new URL("live.js", script.src)),
      fetch(new URL(`dialog?${firstParameters()}`, server)),
    ]);
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    const content = parse(await response.text(), server);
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
    search.form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (await search.show()) search.results.querySelector("[data-hit]")?.click();
    });
    dialog.addEventListener("click", (event) => {
      const link = event.target.closest("a");
      if (link && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
      if (link?.matches("[data-refine]")) {
        event.preventDefault();
        refine(search, new URL(link.href).searchParams);
      } else if (link || event.target.closest(".close")) {
        dialog.close(); // a link may lead to a heading of this very page
      }
    });
    dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close()); // on the backdrop
    dialog.addEventListener("keydown", (event) => {
      // A search field would use Escape to empty itself.
      if (!event.isComposing && (event.key === "Escape" || isShortcut(event))) {
        event.preventDefault();
        dialog.close();
      }
    });
    // To the page's own shortcuts, typing in a shadow root doesn't look like typing in a field.
    for (const type of ["keydown", "keypress", "keyup"]) dialog.addEventListener(type, (event) => event.stopPropagation());
    return { host: root.host, dialog, search };
  }

  /** Follow a link to a section, a view or a page of results, and keep its filters for further typing. */
  function refine(search, parameters) {
    search.form.querySelectorAll("[type=hidden]").forEach((field) => field.remove());
    for (const [name, value] of parameters) {
      if (name === "q") search.field.value = value;
      else if (name !== "page") search.form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
    search.field.focus();
    search.show(parameters);
  }

  async function open() {
    // The first opening waits for the network, and people don't.
    let typed = "";
    const keep = (event) => {
      if (event.key?.length !== 1 || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      typed += event.key;
    };
    addEventListener("keydown", keep, true);
    try {
      const { host, dialog, search } = await (loading ??= load());
      if (!host.isConnected) document.body.append(host); // some sites navigate by replacing the body
      if (!dialog.open) dialog.showModal();
      search.field.focus();
      search.field.select();
      if (typed) {
        search.field.value = typed;
        search.show();
      }
    } catch (error) {
      // The search page can do what the dialog can't: ask for the token, or say what is wrong.
      console.error(`cala: no dialog on ${location.origin}. Is it an indexed site, or in [ui] origins?`, error);
      loading = null;
      location.assign(new URL(`?${firstParameters()}`, server));
    } finally {
      removeEventListener("keydown", keep, true);
    }
  }

  function isShortcut(event) {
    return (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && event.key.toLowerCase() === "k";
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

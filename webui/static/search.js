// The search page: live results, kept in the address bar so that Back and reload return to them.

import { LiveSearch, isShortcut } from "./live.js";

const inAddress = () => new URLSearchParams(location.search);

// The kind of links that was drawn for this visit stays with it through filters, reloads and Back.
const { lot } = document.querySelector(".answer").dataset;
if (lot && inAddress().has("q")) {
  const withLot = (href) => Object.assign(new URL(href), { search: `${new URL(href).search}&links=${lot}` });
  for (const link of document.querySelectorAll("a[data-refine]")) link.href = withLot(link.href);
  history.replaceState(null, "", withLot(location.href));
}

// A search that was submitted keeps its place in the history. One that is still being typed gives way to the next.
let isSubmitted = inAddress().has("q");
let remembered = `${inAddress()}`;

function remember(parameters) {
  if (`${parameters}` === remembered) return;
  const isAnother = isSubmitted && parameters.get("q") !== inAddress().get("q");
  history[isAnother ? "pushState" : "replaceState"](null, "", `?${parameters}`);
  remembered = `${parameters}`;
  isSubmitted &&= !isAnother;
}

const search = new LiveSearch(document.querySelector("main"), location.href, (parameters, answer) => {
  remember(parameters);
  document.title = answer.dataset.title;
});

if (search.isStatic) search.restore(inAddress());

search.form.addEventListener("submit", (event) => {
  if (!search.failure.hidden) return; // a whole page can say what is wrong
  event.preventDefault();
  const parameters = new URLSearchParams(new FormData(search.form));
  const isAsTyped = inAddress().has("correct") && inAddress().get("q") === parameters.get("q");
  if (isAsTyped) parameters.set("correct", inAddress().get("correct")); // a correction that was refused stays away
  remember(parameters);
  isSubmitted = true;
  search.show(parameters).then((isShown) => isShown && search.counter.count());
  if (matchMedia("(hover: none)").matches) search.field.blur(); // the on-screen keyboard hides the results
});

addEventListener("popstate", () => {
  if (`${inAddress()}` === remembered) return; // a skip link was followed
  remembered = `${inAddress()}`;
  isSubmitted = true;
  search.restore(inAddress());
});

document.addEventListener("keydown", (event) => {
  if (isShortcut(event)) {
    event.preventDefault();
    search.field.focus();
    search.field.select();
  }
});

// The search page: live results, kept in the address bar so that Back and reload return to them.

import { LiveSearch } from "./live.js";

const search = new LiveSearch(document.querySelector("main"), location.href, (parameters, answer) => {
  history.replaceState(null, "", `?${parameters}`);
  document.title = answer.dataset.title;
});

search.form.addEventListener("submit", (event) => {
  if (!search.failure.hidden) return; // a whole page can say what is wrong
  event.preventDefault();
  search.show();
  if (matchMedia("(hover: none)").matches) search.field.blur(); // the on-screen keyboard hides the results
});

document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "k") {
    event.preventDefault();
    search.field.focus();
    search.field.select();
  }
});

// Opens branches and shows pages without leaving the explorer, by taking parts out of the page that a link leads to.

const tree = document.querySelector(".tree");
let selected;

/** The page behind `link`. If it cannot be had, the browser goes there and shows why. */
async function pageBehind(link) {
  const response = await fetch(link.href).catch(() => null);
  if (response?.ok) return new DOMParser().parseFromString(await response.text(), "text/html");
  location.assign(link.href);
  return null;
}

/** Replace an "earlier" or "later" item with the pages that it stands for, and return the first of them. */
async function unfold(item) {
  if (item.ariaBusy) return null;
  item.ariaBusy = "true";
  const list = (await pageBehind(item.firstElementChild))?.querySelector(".tree [aria-current] + details > ul");
  const otherEnd = item.matches(".later") ? ".earlier" : ".later";
  const items = [...(list?.children ?? [])].filter((child) => !child.matches(otherEnd));
  item.replaceWith(...items);
  return items[0];
}

async function select(link) {
  selected = link;
  const page = await pageBehind(link);
  if (!page || selected !== link) return;
  document.querySelector(".detail").replaceWith(page.querySelector(".detail"));
  document.title = page.title;
  history.replaceState(null, "", link.href);
  tree.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  link.nextElementSibling?.setAttribute("open", "");
  // On a narrow screen the details stand above the tree, out of sight.
  const detail = document.querySelector(".detail");
  if (getComputedStyle(detail).position === "static" && !link.nextElementSibling) detail.querySelector("h2").focus();
}

tree.addEventListener("click", async (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".node")) select(link);
  else (await unfold(link.parentElement))?.firstElementChild.focus();
});

// "toggle" doesn't bubble, so it is caught on its way down.
tree.addEventListener(
  "toggle",
  ({ target }) => {
    const placeholder = target.open && target.querySelector(":scope > ul > .later:only-child");
    if (placeholder) unfold(placeholder);
  },
  true,
);

const current = tree.querySelector("[aria-current]");
if (getComputedStyle(document.querySelector(".detail")).position === "sticky") current.scrollIntoView({ block: "nearest" });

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

/** Show the page that `link` leads to beside the tree. Returns its heading, unless another has been chosen since. */
async function select(link) {
  selected = link;
  const page = await pageBehind(link);
  if (!page || selected !== link) return null;
  document.querySelector(".detail").replaceWith(page.querySelector(".detail"));
  document.title = page.title;
  if (location.href !== link.href) history.pushState(null, "", link.href);
  tree.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  link.nextElementSibling?.setAttribute("open", "");
  if (matchMedia("(width < 800px)").matches) link.scrollIntoView({ block: "nearest" }); // or the details may cover it
  return document.querySelector(".detail h2");
}

function visibleLinks() {
  return [...tree.querySelectorAll("li > a")].filter((link) => !link.closest("details:not([open])"));
}

/** Where an arrow key leads from `link`. Those to the sides first open or close its branch. */
function step(link, key) {
  const links = visibleLinks();
  const branch = link.nextElementSibling;
  if (key === "ArrowUp" || key === "ArrowDown") return links[links.indexOf(link) + (key === "ArrowUp" ? -1 : 1)];
  const isInward = (key === "ArrowRight") !== (document.dir === "rtl");
  if (!branch || branch.open === isInward) return isInward ? branch?.querySelector("a") : link.closest("details")?.previousElementSibling;
  branch.open = isInward;
  return link;
}

tree.addEventListener("click", async (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!link.matches(".node")) return (await unfold(link.parentElement))?.firstElementChild.focus();
  const heading = await select(link);
  if (!event.detail) heading?.focus({ preventScroll: true }); // by keyboard, the rest of the tree would lie between
});

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape" && event.target.closest(".detail")) tree.querySelector("[aria-current]")?.focus();
  if (!event.key.startsWith("Arrow") || !event.target.matches(".tree li > a")) return;
  event.preventDefault();
  step(event.target, event.key)?.focus();
});

addEventListener("popstate", () => {
  const link = visibleLinks().find((link) => link.matches(".node") && link.href === location.href);
  if (link) select(link);
  else location.reload();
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

if (!document.querySelector(".match")) tree.querySelector("[aria-current]").scrollIntoView({ block: "nearest" });

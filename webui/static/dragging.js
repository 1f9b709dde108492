// For the owner: dropping one page of the explorer on another moves it there. "Move…" does the same without a pointer.

const tree = document.querySelector(".tree");
const form = document.querySelector("form.drop");
const keyOf = (link) => new URL(link.href).searchParams.get("at");
let dragged;

/** The node under the pointer, if the dragged one can go below it. */
function targetOf(event) {
  const link = event.target.closest?.(".node");
  tree.querySelector(".target")?.classList.remove("target");
  return dragged && link && !dragged.parentElement.contains(link) ? link : null;
}

tree.addEventListener("dragstart", (event) => (dragged = event.target.closest?.(".node")));

tree.addEventListener("dragend", (event) => {
  dragged = null;
  targetOf(event);
});

tree.addEventListener("dragover", (event) => {
  const link = targetOf(event);
  if (!link) return;
  event.preventDefault();
  link.classList.add("target");
});

tree.addEventListener("drop", (event) => {
  const link = targetOf(event);
  if (!link) return;
  event.preventDefault();
  form.elements.page.value = keyOf(dragged);
  form.elements.parent.value = keyOf(link);
  form.elements.next.value = dragged.pathname + dragged.search;
  form.submit();
});

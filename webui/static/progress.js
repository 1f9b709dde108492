// While edits are being applied: shows the page again once they are, unless the owner is typing in it.

const notice = document.querySelector(".progress");
let isEditing = false;
addEventListener("input", () => (isEditing = true));

async function check() {
  const response = await fetch(notice.dataset.state).catch(() => null);
  if (!response?.ok || (await response.json()).state !== "done") setTimeout(check, 1000);
  else if (isEditing) notice.firstElementChild.textContent = notice.dataset.done;
  else location.reload();
}

check();

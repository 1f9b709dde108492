// The log study's page: uploads logs in chunks, with progress, and applies the learnt links.

const CHUNK_BYTES = 2 << 20; // small enough that a slow line is not taken for a dead browser

async function call(method, url, options = {}) {
  const response = await fetch(url, { method, headers: { "X-Cala-Owner": "1" }, ...options });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `The server answered ${response.status}.`);
  return answer;
}

function tell(card, message, failed = false) {
  const status = card.querySelector("[role=status]");
  status.textContent = message;
  status.classList.toggle("failed", failed);
}

const upload = document.querySelector("#upload");
const chooser = upload.querySelector("input");
const bar = upload.querySelector("progress");
let unfinished = null;

function abandon() {
  if (unfinished) call("DELETE", unfinished, { keepalive: true }).catch(() => {});
  unfinished = null;
}

async function study(files) {
  const { uploads, site, limitMb } = upload.dataset;
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > limitMb * 1e6) throw new Error(`The logs come to more than ${limitMb} MB.`);
  Object.assign(bar, { hidden: false, max: total || 1, value: 0 });
  unfinished = (await call("POST", uploads)).url;
  for (const [number, file] of files.entries()) {
    tell(upload, `Uploading ${file.name}…`);
    let offset = 0;
    do {
      const body = file.slice(offset, offset + CHUNK_BYTES);
      await call("PUT", `${unfinished}/${number}?offset=${offset}`, { body });
      offset += CHUNK_BYTES;
      bar.value += body.size;
    } while (offset < file.size);
  }
  tell(upload, "Following the visits…");
  bar.removeAttribute("value");
  await call("POST", unfinished, { body: JSON.stringify({ site, names: files.map((file) => file.name) }) });
  unfinished = null;
  location.reload();
}

async function begin(files) {
  if (!files.length || chooser.disabled) return;
  chooser.disabled = true;
  try {
    await study(files);
  } catch (error) {
    abandon();
    tell(upload, error.message, true);
    bar.hidden = true;
  }
  Object.assign(chooser, { disabled: false, value: "" });
}

chooser.addEventListener("change", () => begin([...chooser.files]));
addEventListener("pagehide", abandon);
for (const type of ["dragover", "dragleave", "drop"]) {
  upload.addEventListener(type, (event) => {
    event.preventDefault();
    upload.classList.toggle("target", type === "dragover");
    if (type === "drop") begin([...event.dataTransfer.files]);
  });
}

const apply = document.querySelector("#apply");
for (const button of apply?.querySelectorAll("button") ?? []) {
  button.addEventListener("click", () =>
    call(button.value, apply.dataset.links).then(
      (answer) => tell(apply, answer.message),
      (error) => tell(apply, error.message, true),
    ),
  );
}

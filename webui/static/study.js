// The log study's page: uploads logs in chunks, with progress; applies the learnt links; deletes a study.

const CHUNK_BYTES = 2 << 20; // small enough that a slow line is not taken for a dead browser

const CUT_OFF = "The connection to the server was lost. Check that it is up, and try again.";
const FAILURES = {
  401: "Your sign-in has ended. Reload this page, sign in, and try again.",
  404: "That is no longer there. Reload this page.",
  413: "A proxy in front of cala refused the upload as too large. It has to let requests of 2 MB through.",
  502: CUT_OFF,
  504: "A proxy in front of cala gave up waiting. Upload fewer logs at a time, and add the rest to the same study.",
};

async function call(method, url, options = {}) {
  const response = await fetch(url, { method, headers: { "X-Cala-Owner": "1" }, ...options }).catch(() => {
    throw options.signal?.reason ?? new Error(CUT_OFF);
  });
  const answer = await response.json().catch(() => ({}));
  const otherwise = `The server failed (${response.status}). Its log says why.`;
  if (!response.ok) throw new Error(answer.error ?? FAILURES[response.status] ?? otherwise);
  return answer;
}

function tell(card, message, failed = false) {
  const status = card.querySelector("[role=status]");
  status.textContent = message;
  status.classList.toggle("failed", failed);
}

const upload = document.querySelector("#upload");
const chooser = upload.querySelector("[type=file]");
const name = upload.querySelector("[name=study]");
const cancel = upload.querySelector("button");
const bar = upload.querySelector("progress");
let unfinished = null;

function abandon() {
  if (unfinished) call("DELETE", unfinished, { keepalive: true }).catch(() => {});
  unfinished = null;
}

async function study(files, signal) {
  const { uploads, site, limitMb } = upload.dataset;
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > limitMb * 1e6) throw new Error(`The logs come to more than ${limitMb} MB.`);
  Object.assign(bar, { hidden: false, max: total || 1, value: 0 });
  unfinished = (await call("POST", uploads, { signal })).url;
  for (const [number, file] of files.entries()) {
    tell(upload, `Uploading ${file.name}…`);
    let offset = 0;
    do {
      const body = file.slice(offset, offset + CHUNK_BYTES);
      await call("PUT", `${unfinished}/${number}?offset=${offset}`, { body, signal });
      offset += CHUNK_BYTES;
      bar.value += body.size;
    } while (offset < file.size);
  }
  tell(upload, "Following the visits…");
  bar.removeAttribute("value");
  const body = JSON.stringify({ site, names: files.map((file) => file.name), study: name.value });
  const { url } = await call("POST", unfinished, { body, signal });
  unfinished = null;
  location.assign(url);
}

async function begin(files) {
  if (!files.length || chooser.disabled) return;
  const stopper = new AbortController();
  cancel.onclick = () => stopper.abort(new Error("Cancelled. The files were deleted."));
  chooser.disabled = true;
  cancel.hidden = false;
  try {
    await study(files, stopper.signal);
  } catch (error) {
    abandon();
    tell(upload, error.message, true);
    bar.hidden = true;
  }
  cancel.hidden = true;
  Object.assign(chooser, { disabled: false, value: "" });
}

chooser.addEventListener("change", () => begin([...chooser.files]));
addEventListener("beforeunload", (event) => unfinished && event.preventDefault());
addEventListener("pagehide", abandon);
for (const type of ["dragover", "dragleave", "drop"]) {
  upload.addEventListener(type, (event) => {
    event.preventDefault();
    upload.classList.toggle("target", type === "dragover");
    if (type === "drop") begin([...event.dataTransfer.files]);
  });
}

const apply = document.querySelector("#apply");
for (const button of apply.querySelectorAll("button")) {
  button.addEventListener("click", async () => {
    try {
      tell(apply, (await call(button.value, apply.dataset.links)).message);
      apply.querySelector("[value=DELETE]").hidden = button.value === "DELETE";
    } catch (error) {
      tell(apply, error.message, true);
    }
  });
}

const remove = document.querySelector("#delete");
remove?.querySelector("button").addEventListener("click", () => {
  if (!confirm(remove.dataset.question)) return;
  call("DELETE", remove.dataset.study).then(
    () => location.assign(remove.dataset.next),
    (error) => tell(remove, error.message, true),
  );
});

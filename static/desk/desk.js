// The desk's pages are rendered by the server. This keeps them current, and sends their forms to the API.

const POLL_MS = 2000;
const desk = document.getElementById("desk");

function localise(root) {
  const now = new Date();
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const day = at.toDateString() === now.toDateString() ? {} : { day: "numeric", month: "short" };
    const year = at.getFullYear() === now.getFullYear() ? {} : { year: "numeric" };
    time.textContent = at.toLocaleString([], { hour: "numeric", minute: "2-digit", ...day, ...year });
    time.title = at.toLocaleString();
  }
}

// A child whose data-key is unchanged stays as it is, with its focus, its typed text and its open trace.
function update(region, fresh) {
  const follows = "follow" in region.dataset && region.scrollHeight - region.scrollTop - region.clientHeight < 40;
  const wanted = [...fresh.children];
  const keys = new Set(wanted.map((child) => child.dataset.key));
  for (const child of [...region.children]) if (!keys.has(child.dataset.key)) child.remove();
  const kept = new Map([...region.children].map((child) => [child.dataset.key, child]));
  wanted.forEach((child, index) => {
    const shown = kept.get(child.dataset.key) ?? child;
    if (region.children[index] !== shown) region.insertBefore(shown, region.children[index] ?? null);
  });
  region.toggleAttribute("data-settled", "settled" in fresh.dataset);
  return follows;
}

let latest = 0;

async function refresh() {
  const number = ++latest;
  const response = await fetch(location.href, { redirect: "manual" }).catch(() => null);
  const html = await response?.text().catch(() => null);
  if (number !== latest) return;
  // The session was erased, or the sign-in has lapsed.
  if (response?.type === "opaqueredirect") return location.reload();
  const offline = document.getElementById("desk-offline");
  offline.hidden = Boolean(response?.ok && html);
  if (!offline.hidden) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  localise(page);
  const regions = [...desk.querySelectorAll("[data-live]")];
  const following = regions.filter((region) => update(region, page.getElementById(region.id)));
  for (const region of following) region.scrollTop = region.scrollHeight;
}

async function poll() {
  while (desk.querySelector("[data-live]:not([data-settled])")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden && !desk.querySelector("[aria-busy]")) await refresh();
  }
}

// Returns why it was refused, if it was.
async function send(form, button) {
  try {
    const response = await fetch(button.getAttribute("formaction") ?? form.action, {
      method: form.dataset.api || "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": desk.dataset.csrf },
      body: JSON.stringify(Object.fromEntries(new FormData(form, button))),
    });
    return (await response.json()).error?.message;
  } catch {
    return "The server did not answer. Check whether it went through before you try again.";
  }
}

desk.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!("api" in form.dataset)) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const box = form.querySelector("textarea");
  const typed = box?.value;
  form.ariaBusy = "true";
  latest++;
  const refusal = await send(form, event.submitter);
  if (!refusal && form.dataset.then) return location.assign(form.dataset.then);
  form.querySelector(".desk-refusal").textContent = refusal ?? "";
  // What was typed while the message was on its way stays.
  if (!refusal && box?.value.startsWith(typed)) box.value = box.value.slice(typed.length);
  form.ariaBusy = null;
  await refresh();
  // Somebody else was first, and the form has gone with its message.
  if (refusal && !form.isConnected) alert(refusal);
});

desk.addEventListener("keydown", (event) => {
  // Safari ends a composition before its Enter arrives, and marks that key with 229.
  const isComposing = event.isComposing || event.keyCode === 229;
  if (event.key !== "Enter" || event.shiftKey || isComposing || !("enterSends" in event.target.dataset)) return;
  event.preventDefault();
  event.target.form.querySelector("button").click();
});

desk.addEventListener("change", (event) => {
  if (event.target.matches("[data-filters] select")) event.target.form.submit();
});

async function loadTrace({ target: details }) {
  if (!details.open || !details.dataset.source || details.querySelector("ol")) return;
  const response = await fetch(details.dataset.source, { redirect: "error" }).catch(() => null);
  if (response?.ok) details.lastElementChild.innerHTML = await response.text();
  else details.lastElementChild.textContent = "The trace could not be loaded.";
  details.scrollIntoView({ block: "nearest" });
}

desk.addEventListener("toggle", loadTrace, { capture: true });

localise(desk);
for (const region of desk.querySelectorAll("[data-follow]")) region.scrollTop = region.scrollHeight;
poll();

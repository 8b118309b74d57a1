const upload = document.getElementById("upload");
function send() {
  if (!upload.elements.files.files.length) return;
  upload.querySelector("strong").textContent = "Uploading…";
  upload.submit();
}
upload?.addEventListener("change", send);
// Files may have been chosen before this script arrived.
if (upload) send();

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

const address = new URL(location);
address.searchParams.set("progress", "");
while (document.querySelector("#documents[data-indexing]")) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  // A redirect is the sign-in page.
  const response = await fetch(address, { redirect: "manual" }).catch(() => null);
  if (!response?.ok) continue;
  const list = await response.text();
  const focused = document.activeElement.id;
  document.getElementById("documents").outerHTML = list;
  document.getElementById(focused)?.focus();
}

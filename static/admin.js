// The button of a .lb-snippet copies its code. Plain HTTP has no clipboard, so there it selects the code.
document.addEventListener("click", async (event) => {
  const button = event.target.closest(".lb-snippet button");
  if (!button) return;
  const code = button.parentElement.querySelector("code");
  if (!navigator.clipboard) return getSelection().selectAllChildren(code);
  await navigator.clipboard.writeText(code.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

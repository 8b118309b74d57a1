/** Light or dark, shared with the admin through the key that django-unfold keeps it under. */

import { tryParse } from "./json";

const KEY = "adminTheme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function isDark(): boolean {
  const chosen = tryParse(localStorage.getItem(KEY) ?? "");
  return chosen === "dark" || (chosen !== "light" && systemIsDark.matches);
}

function apply(): void {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
}

export function followTheme(): void {
  apply();
  systemIsDark.addEventListener("change", apply);
  addEventListener("storage", apply);
}

export function toggleTheme(): void {
  localStorage.setItem(KEY, JSON.stringify(isDark() ? "light" : "dark"));
  apply();
}

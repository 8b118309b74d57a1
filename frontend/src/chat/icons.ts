import { h } from "./dom";

const PATHS = {
  chat: "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4z",
  close: "M6 6l12 12M18 6L6 18",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M8 8h8v8H8z",
  check: "M5 13l4.5 4.5L19 7",
  restart: "M4 4v5h5M4.5 9A8 8 0 1 1 4.5 15",
  clear: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

export function iconButton(
  name: IconName,
  label: string,
  properties: Partial<HTMLButtonElement> = {},
): HTMLButtonElement {
  const defaults = { type: "button", className: "icon", ariaLabel: label, title: label } as const;
  return h("button", { ...defaults, ...properties }, icon(name));
}

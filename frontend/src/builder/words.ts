const UNITS: [ms: number, name: string][] = [
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
];
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const EVENTS: Record<string, string> = {
  message: "The chat opens",
  timer: "The wait ends",
  settle: "An operator decides",
  operator: "An operator replies",
  release: "An operator hands it back",
  retry: "An operator retries",
  close: "The conversation is closed",
};

/** `first_run` and `firstRun` as "first run". */
export function spaced(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_.]/g, " ")
    .toLowerCase();
}

export function titled(name: string): string {
  return spaced(name).replace(/^./, (letter) => letter.toUpperCase());
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(ms = 0): string {
  const [size, unit] = UNITS.find(([least]) => ms >= least) ?? [];
  if (size) return `${Number((ms / size).toFixed(1))} ${unit}`;
  return ms < 1 ? "<1 ms" : `${Math.round(ms)} ms`;
}

export const moment = (iso: string): string => MOMENT.format(new Date(iso));

/** What began a stored turn in which the user wrote nothing. */
export const eventInWords = (kind: string): string => EVENTS[kind] ?? titled(kind);

export const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** JSON in which integers beyond 2^53 keep every digit, as BigInt. */

export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

const rawJson = (JSON as unknown as { rawJSON(text: string): unknown }).rawJSON;

export function parse<T = Json>(text: string): T {
  // A reviver makes parsing ten times slower, and most texts hold no number long enough to need it.
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value, context?: { source?: string }) => {
    const source = context?.source ?? "";
    return /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value;
  });
}

export function stringify(value: unknown, indent?: number): string {
  return JSON.stringify(
    value,
    (_key, inner) => (typeof inner === "bigint" ? rawJson(`${inner}`) : inner),
    indent,
  );
}

/** The value, or undefined if the text is not JSON. */
export function tryParse(text: string): Json | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isBlank(value: unknown): boolean {
  if (value === undefined || value === null || value === "") return true;
  return typeof value === "object" && Object.keys(value).length === 0;
}

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asList = (value: unknown): Json[] => (Array.isArray(value) ? value : []);

export function asText(value: unknown, indent?: number): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : stringify(value, indent);
}

/** Deep equality, whatever the order of keys. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((x, n) => same(x, b[n]));
  return isObject(a) && isObject(b) && changedKeys(a, b).length === 0;
}

export function changedKeys(a: JsonObject, b: JsonObject): string[] {
  return Object.keys({ ...a, ...b }).filter((key) => !same(a[key], b[key]));
}

export const pick = (object: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(keys.map((key) => [key, object[key]]));

/** A copy with `changes` applied; a change to undefined removes its key. */
export function patched<T extends object>(object: T, changes: JsonObject): T {
  const entries = Object.entries({ ...object, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as T;
}

/** Bringing together two people's edits of a bot's settings. */

import { asList, asObject, asText, isObject, type Json, type JsonObject, patched, same } from "../json";

type Value = Json | undefined;

/** Where both changed the same thing, `mine` stands. An object is merged key by key. */
function merged(base: Value, mine: Value, theirs: Value): Value {
  if (same(mine, base)) return theirs;
  if (!isObject(mine) || !isObject(theirs)) return mine;
  const keys = Object.keys({ ...mine, ...theirs });
  const values = keys.map((key) => [key, merged(asObject(base)[key], mine[key], theirs[key])]);
  return patched({}, Object.fromEntries(values));
}

/** Tests have no ids, and two may share a name. */
export function testsByName({ tests }: JsonObject): JsonObject {
  const named = Map.groupBy(asList(tests), (test) => asText(asObject(test).name));
  const keyOf = (test: Json) => {
    const name = asText(asObject(test).name);
    const earlier = named.get(name)?.indexOf(test);
    return `Test “${name}”${earlier ? ` (${earlier + 1})` : ""}`;
  };
  return Object.fromEntries(asList(tests).map((test) => [keyOf(test), test]));
}

export function mergedSettings(base: JsonObject, mine: JsonObject, theirs: JsonObject): JsonObject {
  const tests = merged(testsByName(base), testsByName(mine), testsByName(theirs));
  return { ...asObject(merged(base, mine, theirs)), tests: Object.values(asObject(tests)) as Json[] };
}

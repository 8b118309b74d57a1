import { asText, changedKeys, isObject, type JsonObject } from "../json";
import { testsByName } from "../store/merging";
import { titled } from "../words";
import { FieldChange } from "./Comparison";

/** By title, with a row of its own for each entry of an object such as `wording`. */
function rowsOf({ tests, ...settings }: JsonObject): JsonObject {
  const rows = Object.entries(settings).flatMap((row) => (isObject(row[1]) ? Object.entries(row[1]) : [row]));
  return Object.fromEntries(
    rows.map(([name, value]) => [titled(name), Array.isArray(value) ? value.join(", ") : asText(value)]),
  );
}

/** Lists how two sets of a bot's settings differ, its tests included. */
export function SettingChanges({ older, newer }: { older: JsonObject; newer: JsonObject }) {
  const [before, after] = [rowsOf(older), rowsOf(newer)];
  const [oldTests, newTests] = [testsByName(older), testsByName(newer)];
  const [titles, tests] = [changedKeys(before, after), changedKeys(oldTests, newTests)];
  if (titles.length + tests.length === 0) return null;
  return (
    <div className="changes">
      {titles.length > 0 && (
        <div className="change" data-tone="changed">
          <strong>
            Bot settings <small>changed</small>
          </strong>
          {titles.map((title) => (
            <FieldChange key={title} title={title} before={before[title]} after={after[title]} />
          ))}
        </div>
      )}
      {tests.map((title) => {
        const tone = !oldTests[title] ? "added" : newTests[title] ? "changed" : "removed";
        return (
          <div key={title} className="change" data-tone={tone}>
            <strong>
              {title} <small>{tone}</small>
            </strong>
          </div>
        );
      })}
    </div>
  );
}

/** Controls made of rows: names with values, and a question's options. */

import { useState } from "react";
import { asList, asObject, asText, isObject, type Json, patched, stringify, tryParse } from "../../json";
import type { Schema } from "../../types";
import { Segments } from "../../ui/Segments";
import { TextEditor } from "../TextEditor";
import { type ControlProps, useWorkingCopy, type Value } from "./control";
import { usePickedTool } from "./pickers";
import { Rows } from "./Rows";

/** `42`, `true` and `[1]` are typed as such; a text that would be taken for one of them is put in quotes. */
function typedValue(text: string): Json {
  const parsed = tryParse(text);
  return parsed === undefined ? text : parsed;
}

function typedText(value: Value): string {
  if (value === undefined) return "";
  return typeof value === "string" && tryParse(value) === undefined ? value : stringify(value);
}

function kindOf(value: Value): string {
  if (value === undefined || typeof value === "string") return "";
  if (Array.isArray(value)) return "list";
  if (value === null) return "null";
  return { bigint: "number", boolean: "yes/no" }[typeof value as string] ?? typeof value;
}

type ValueProps = Pick<ControlProps, "label" | "value" | "onChange"> & {
  onlyText?: boolean;
  placeholder?: string;
};

export function ValueInput({ label, onlyText, placeholder = "Value or {{variable}}", ...bound }: ValueProps) {
  const [text, setText] = useWorkingCopy<string>(
    bound,
    onlyText ? asText : typedText,
    onlyText ? String : typedValue,
  );
  return (
    <div className="value-input" data-kind={kindOf(bound.value) || undefined}>
      <TextEditor kind="line" label={label} value={text} placeholder={placeholder} onChange={setText} />
    </div>
  );
}

type Pair = { key: string; value: Value };

function Pairs({
  noun,
  onlyText,
  ...bound
}: Pick<ControlProps, "value" | "onChange"> & { noun: string; onlyText?: boolean }) {
  const [rows, setRows] = useWorkingCopy<Pair[]>(
    bound,
    (value) => Object.entries(asObject(value)).map(([key, inner]) => ({ key, value: inner })),
    (pairs) => {
      const named = pairs.filter(({ key }) => key.trim());
      return named.length
        ? Object.fromEntries(named.map(({ key, value }) => [key.trim(), value]))
        : undefined;
    },
  );
  const keys = rows.map(({ key }) => key.trim());
  const twice = keys.find((key, n) => key && keys.indexOf(key) < n);
  return (
    <>
      <Rows<Pair> noun={noun} rows={rows} blank={{ key: "", value: "" }} onChange={setRows} className="pairs">
        {(row, change, name) => (
          <>
            <input
              className="code"
              aria-label={`Name of ${name}`}
              placeholder="Name"
              value={row.key}
              onChange={(event) => change({ key: event.target.value })}
            />
            <ValueInput
              label={`Value of ${name}`}
              onlyText={onlyText}
              value={row.value}
              onChange={(value) => change({ value })}
            />
          </>
        )}
      </Rows>
      {twice && <p className="hint warning">“{twice}” is here twice. Only the last one counts.</p>}
    </>
  );
}

const nounFor = (name: string) =>
  ({ headers: "header", values: "variable", parameters: "parameter" })[name] ?? "entry";

export const KeyValues = ({ name, value, onChange }: ControlProps) => (
  <Pairs noun={nounFor(name)} value={value} onChange={onChange} onlyText />
);

/** The picked tool's own parameters, each with its description, and then any others. */
export function Parameters({ name, field, value, onChange, node }: ControlProps) {
  const schema: Schema = usePickedTool(node, field["x-parametersOf"])?.parameters ?? {};
  const declared = schema.properties ?? {};
  const given = asObject(value);
  const { own = [], other = [] } = Object.groupBy(Object.entries(given), ([key]) =>
    Object.hasOwn(declared, key) ? "own" : "other",
  );
  return (
    <>
      {Object.entries(declared).map(([key, parameter]) => (
        <div key={key} className="parameter">
          <div>
            <code>{key}</code>
            <small>
              {[asText(parameter.type), schema.required?.includes(key) && "required"]
                .filter(Boolean)
                .join(", ")}
            </small>
          </div>
          <ValueInput
            label={key}
            onlyText={parameter.type === "string" && typeof (given[key] ?? "") === "string"}
            placeholder={parameter.enum?.map((choice) => asText(choice)).join(", ")}
            value={given[key] === undefined ? "" : given[key]}
            onChange={(inner) => onChange(patched(given, { [key]: inner === "" ? undefined : inner }))}
          />
          {parameter.description && <p className="hint">{parameter.description}</p>}
        </div>
      ))}
      <Pairs
        noun={nounFor(name)}
        value={other.length ? Object.fromEntries(other) : undefined}
        onChange={(others) => onChange({ ...Object.fromEntries(own), ...asObject(others) })}
      />
    </>
  );
}

type OptionRow = { label: string; value: Value; stored?: Json };

function OptionList(props: ControlProps) {
  const [rows, setRows] = useWorkingCopy<OptionRow[]>(
    props,
    (options) =>
      asList(options).map((stored) =>
        isObject(stored)
          ? { label: asText(stored.label), value: stored.value ?? "", stored }
          : { label: asText(stored), value: "", stored },
      ),
    (edited) => {
      const options = edited
        .filter(({ label }) => label.trim())
        .map(({ label, value, stored }) => {
          if (value !== "") return { ...asObject(stored), label, value };
          return stored !== undefined && asText(stored) === label ? stored : label;
        });
      return options.length ? options : undefined;
    },
  );
  return (
    <Rows<OptionRow>
      noun="option"
      rows={rows}
      blank={{ label: "", value: "" }}
      onChange={setRows}
      className="options"
      ordered
    >
      {(row, change, name) => (
        <>
          <input
            aria-label={`Label of ${name}`}
            placeholder="Label"
            value={row.label}
            onChange={(event) => change({ label: event.target.value })}
          />
          <ValueInput
            label={`Value of ${name}`}
            placeholder="Same value"
            value={row.value}
            onChange={(value) => change({ value })}
          />
        </>
      )}
    </Rows>
  );
}

export function Options(props: ControlProps) {
  const { label, value, onChange } = props;
  const [picked, pick] = useState<"list" | "variable">(typeof value === "string" ? "variable" : "list");
  const source = typeof value === "string" ? "variable" : asList(value).length ? "list" : picked;
  return (
    <>
      <Segments
        label={`Source of ${label.toLowerCase()}`}
        choices={{ list: "A fixed list", variable: "From a variable" }}
        value={source}
        onChange={(chosen) => {
          pick(chosen);
          onChange(undefined);
        }}
      />
      {source === "list" ? (
        <OptionList {...props} />
      ) : (
        <TextEditor
          kind="line"
          label={label}
          placeholder="{{departments}}"
          value={asText(value)}
          onChange={(text) => onChange(text || undefined)}
        />
      )}
    </>
  );
}

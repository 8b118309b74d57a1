/** A JSON Schema: as a table of fields where it is that simple, and always as JSON. */

import { useState } from "react";
import { asList, asObject, asText, isObject } from "../../json";
import { Segments } from "../../ui/Segments";
import { JsonInput } from "./basic";
import { type ControlProps, useWorkingCopy, type Value } from "./control";
import { Rows } from "./Rows";

const TYPES = { string: "Text", number: "Number", integer: "Whole number", boolean: "Yes or no" };
type Row = { name: string; type: string; description: string; required: boolean };

function fitsTable(schema: Value): boolean {
  const hasOnly = (part: unknown, keys: string[]) =>
    isObject(part) && Object.keys(part).every((key) => keys.includes(key));
  const plain = (part: unknown) =>
    hasOnly(part, ["type", "description"]) && asText(asObject(part).type) in TYPES;
  if (schema === undefined || schema === null) return true;
  const { type = "object", properties } = asObject(schema);
  return (
    hasOnly(schema, ["type", "properties", "required"]) &&
    type === "object" &&
    Object.values(asObject(properties)).every(plain)
  );
}

function rowsOf(schema: Value): Row[] {
  const { properties, required } = asObject(schema);
  return Object.entries(asObject(properties)).map(([name, part]) => ({
    name,
    type: asText(asObject(part).type),
    description: asText(asObject(part).description),
    required: asList(required).includes(name),
  }));
}

function schemaOf(rows: Row[]): Value {
  const named = rows.filter(({ name }) => name);
  if (!named.length) return undefined;
  const properties = named.map(({ name, type, description }) => [
    name,
    description ? { type, description } : { type },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: named.filter((row) => row.required).map((row) => row.name),
  };
}

function FieldTable(props: ControlProps) {
  const [rows, setRows] = useWorkingCopy(props, rowsOf, schemaOf);
  return (
    <Rows<Row>
      noun="field"
      rows={rows}
      blank={{ name: "", type: "string", description: "", required: true }}
      onChange={setRows}
      className="schema"
    >
      {(row, change, name) => (
        <>
          <input
            className="code"
            aria-label={`Name of ${name}`}
            placeholder="Name"
            value={row.name}
            onChange={(event) => change({ name: event.target.value })}
          />
          <select
            aria-label={`Type of ${name}`}
            value={row.type}
            onChange={(event) => change({ type: event.target.value })}
          >
            {Object.entries(TYPES).map(([type, label]) => (
              <option key={type} value={type}>
                {label}
              </option>
            ))}
          </select>
          <input
            aria-label={`Description of ${name}`}
            placeholder="What it holds"
            value={row.description}
            onChange={(event) => change({ description: event.target.value })}
          />
          <label className="check">
            <input
              type="checkbox"
              checked={row.required}
              onChange={() => change({ required: !row.required })}
            />
            Required
          </label>
        </>
      )}
    </Rows>
  );
}

export function SchemaInput(props: ControlProps) {
  const fits = fitsTable(props.value);
  const [picked, pick] = useState<"fields" | "json">(fits ? "fields" : "json");
  return (
    <>
      <Segments
        label={`Form of ${props.label.toLowerCase()}`}
        choices={{ fields: "Fields", json: "JSON Schema" }}
        value={picked}
        onChange={pick}
      />
      {picked === "json" && <JsonInput {...props} />}
      {picked === "fields" &&
        (fits ? (
          <FieldTable {...props} />
        ) : (
          <p className="hint">This schema says more than a table can show. Edit it as JSON Schema.</p>
        ))}
    </>
  );
}

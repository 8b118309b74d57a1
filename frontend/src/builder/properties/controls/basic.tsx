/** Controls for one text, number or choice. */

import { X } from "lucide-react";
import { useId, useRef, useState } from "react";
import { isEnter } from "../../../chat/keys";
import { asList, asText, isObject, type Json, same, tryParse } from "../../json";
import { followRename } from "../../store/editing";
import { IconButton } from "../../ui/IconButton";
import { titled } from "../../words";
import type { TextKind } from "../editor";
import { TextEditor } from "../TextEditor";
import { type ControlProps, useWorkingCopy } from "./control";

const placeholderOf = ({ field }: ControlProps): string => asText(field.default ?? field.examples?.[0]);

export const editorOf = (kind: TextKind) =>
  function Editor(props: ControlProps) {
    const { label, value, onChange } = props;
    return (
      <TextEditor
        kind={kind}
        label={label}
        value={asText(value)}
        placeholder={placeholderOf(props)}
        onChange={(text) => onChange(text || undefined)}
      />
    );
  };

export function Text(props: ControlProps & { suggestions?: string[] }) {
  const { label, field, value, onChange, suggestions = [] } = props;
  const listId = useId();
  return (
    <>
      <input
        className={field["x-control"] === "pattern" ? "code" : undefined}
        aria-label={label}
        list={suggestions.length ? listId : undefined}
        placeholder={placeholderOf(props)}
        value={asText(value)}
        onChange={(event) => onChange(event.target.value || undefined)}
      />
      <datalist id={listId}>
        {suggestions.map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>
    </>
  );
}

export function LongText({ label, value, onChange }: ControlProps) {
  return (
    <textarea
      aria-label={label}
      value={asText(value)}
      onChange={(event) => onChange(event.target.value || undefined)}
    />
  );
}

export function VariableName(props: ControlProps) {
  const { label, value, onChange, node } = props;
  const before = useRef("");
  const name = asText(value) || asText(props.field.default);
  return (
    <input
      className="code"
      aria-label={label}
      spellCheck={false}
      placeholder={placeholderOf(props)}
      value={asText(value)}
      onChange={(event) => onChange(event.target.value || undefined)}
      onFocus={() => {
        before.current = name;
      }}
      onBlur={() => node && followRename(node.id, before.current, name)}
    />
  );
}

/** Text that is no number is kept as it is: it may be a date or a placeholder, and otherwise the validator says so. */
function numberOrText(text: string): Json {
  const parsed = tryParse(text);
  return typeof parsed === "number" || typeof parsed === "bigint" ? parsed : text;
}

export function NumberInput(props: ControlProps) {
  const [text, setText] = useWorkingCopy(props, asText, (typed) =>
    typed.trim() ? numberOrText(typed) : undefined,
  );
  return (
    <input
      aria-label={props.label}
      inputMode={typeof props.field.type === "string" ? "decimal" : undefined}
      placeholder={placeholderOf(props)}
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}

export function Toggle({ label, field, value, onChange }: ControlProps) {
  const checked = Boolean(value ?? field.default);
  return (
    <input
      type="checkbox"
      role="switch"
      aria-label={label}
      aria-checked={checked}
      checked={checked}
      onChange={() => onChange(!checked)}
    />
  );
}

export interface Choice {
  value: Json;
  label: string;
}

/** A value that is not among the choices is shown as it is, and so is never lost by looking at it. */
export function Select({
  label,
  field,
  value,
  onChange,
  choices,
  none,
}: ControlProps & { choices: Choice[]; none?: string }) {
  const chosen = value ?? field.default ?? "";
  const known = chosen === "" || choices.some((choice) => same(choice.value, chosen));
  const all = known ? choices : [{ value: chosen, label: `${asText(chosen)} (not found)` }, ...choices];
  return (
    <select
      aria-label={label}
      value={asText(chosen)}
      onChange={(event) => onChange(all.find((choice) => asText(choice.value) === event.target.value)?.value)}
    >
      {(field.default ?? "") === "" && <option value="">{none ?? "Choose…"}</option>}
      {all.map((choice) => (
        <option key={asText(choice.value)} value={asText(choice.value)}>
          {choice.label}
        </option>
      ))}
    </select>
  );
}

const ENUM_WORDS: Record<string, string> = {
  yesNo: "Yes or no",
  multiChoice: "Several choices",
  url: "URL",
  json: "JSON",
  AND: "All rules must hold",
  OR: "Any rule may hold",
};

export function Enumeration(props: ControlProps) {
  const choices = (props.field.enum ?? [])
    .filter((value) => value !== "" && value !== null)
    .map((value) => {
      const text = asText(value);
      return { value, label: ENUM_WORDS[text] ?? (text === text.toUpperCase() ? text : titled(text)) };
    });
  return (
    <Select {...props} choices={choices} none={props.field.default === undefined ? undefined : "Automatic"} />
  );
}

/** A switch whose default is neither on nor off. */
export function ThreeWay(props: ControlProps) {
  const choices = [
    { value: true, label: "Yes" },
    { value: false, label: "No" },
  ];
  return <Select {...props} choices={choices} none="Automatic" />;
}

/** Any JSON, or failing that a text. */
export function JsonInput(props: ControlProps) {
  const read = (value: unknown) => asText(value, 2);
  const [text, setText] = useWorkingCopy(props, read, (typed) => {
    const parsed = tryParse(typed);
    return typed.trim() ? (parsed === undefined || parsed === null ? typed : parsed) : undefined;
  });
  const { value } = props;
  const looksBroken = typeof value === "string" && /^\s*(\[|\{(?!\{))/.test(value);
  return (
    <>
      <TextEditor
        kind="json"
        label={props.label}
        value={text}
        placeholder={placeholderOf(props)}
        onChange={setText}
      />
      {looksBroken && (
        <p className="hint warning">
          This is not JSON, so it counts as plain text. In JSON a variable stands in quotes: "{"{{name}}"}".
        </p>
      )}
      {(isObject(value) || Array.isArray(value)) && <p className="hint good">Valid JSON</p>}
    </>
  );
}

export function Chips({
  label,
  field,
  value,
  onChange,
  suggestions = [],
}: ControlProps & { suggestions?: string[] }) {
  const [text, setText] = useState("");
  const listId = useId();
  const items = asList(value);
  const numeric = field.items?.type === "integer" || field.items?.type === "number";

  function add() {
    const typed = text.trim();
    if (typed && !items.some((item) => asText(item) === typed))
      onChange([...items, numeric ? numberOrText(typed) : typed]);
    setText("");
  }

  return (
    <div className="chips">
      {items.map((item) => (
        <span key={asText(item)} className="chip">
          {asText(item)}
          <IconButton
            icon={X}
            label={`Remove ${asText(item)}`}
            onClick={() => onChange(items.filter((other) => other !== item))}
          />
        </span>
      ))}
      <input
        aria-label={label}
        list={suggestions.length ? listId : undefined}
        placeholder={items.length ? "Add another" : "Type, then press Enter"}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => isEnter(event.nativeEvent) && add()}
        onBlur={add}
      />
      <datalist id={listId}>
        {suggestions.map((choice) => (
          <option key={choice} value={choice} />
        ))}
      </datalist>
    </div>
  );
}

import { fieldsOf } from "../../flow/catalog";
import { operatorLabel, RULE_FIELDS, rulesOf, WITHOUT_VALUE } from "../../flow/rules";
import { asText, type JsonObject, patched } from "../../json";
import { setFields } from "../../store/editing";
import { TextEditor } from "../TextEditor";
import { Select } from "./basic";
import type { ControlProps } from "./control";
import { Rows } from "./Rows";
import { ValueInput } from "./tables";

const BLANK = { variable: "", operator: "equals" };

/** A condition's tests. The one it may hold in its own fields is the first row, and moves into the list when edited. */
export function Rules({ name, field, node }: ControlProps) {
  if (!node) return null;
  const operators = (field.items?.properties?.operator ?? fieldsOf(node).operator)?.enum ?? [];
  const choices = operators.map((value) => ({ value, label: operatorLabel(asText(value)) }));
  const rules = rulesOf(node, name);
  const write = (edited: JsonObject[]) =>
    setFields(node.id, {
      ...Object.fromEntries(RULE_FIELDS.map((own) => [own, undefined])),
      [name]: edited.length ? edited.map((rule) => patched(rule, {})) : undefined,
    });
  return (
    <Rows<JsonObject>
      noun="rule"
      rows={rules.length || node.data.expression ? rules : [BLANK]}
      blank={BLANK}
      onChange={write}
      className="rules"
    >
      {(rule, change, row) => (
        <>
          <TextEditor
            kind="path"
            label={`Variable of ${row}`}
            placeholder="Variable"
            value={asText(rule.variable)}
            onChange={(variable) => change({ variable })}
          />
          <Select
            name="operator"
            label={`Test of ${row}`}
            field={{ default: "equals" }}
            choices={choices}
            value={rule.operator}
            onChange={(operator) => change({ operator })}
          />
          {!WITHOUT_VALUE.includes(asText(rule.operator)) && (
            <>
              <ValueInput
                label={`Value of ${row}`}
                onlyText={rule.operator === "matches"}
                value={rule.value}
                onChange={(value) => change({ value })}
              />
              <button
                type="button"
                className="icon-button"
                aria-label={`Match case in ${row}`}
                title="Match upper and lower case"
                aria-pressed={rule.caseSensitive === true}
                onClick={() => change({ caseSensitive: rule.caseSensitive ? undefined : true })}
              >
                Aa
              </button>
            </>
          )}
        </>
      )}
    </Rows>
  );
}

/** A node's form, made from its step's schema. */

import { fieldsOf, readField, stepOf } from "../flow/catalog";
import { RULE_FIELDS, rulesOf } from "../flow/rules";
import { asText, isBlank, same } from "../json";
import { setFields } from "../store/editing";
import { useBuilder } from "../store/store";
import { type Problem, problemsAt } from "../store/validation";
import type { FlowNode, Schema } from "../types";
import { titled } from "../words";
import { Field, ProblemList } from "./Field";
import { Fold } from "./Fold";
import { Speech, speechFields } from "./Speech";

/** Keys that the panel's header and the canvas look after. */
const ELSEWHERE = ["label", "nodeType"];

const ROUTE_HINT = "Or drag from the red dot on the node's right side.";

function applies(node: FlowNode, name: string, field: Schema): boolean {
  if (!isBlank(readField(node, name))) return true;
  const setting = (other: string) => readField(node, other) ?? fieldsOf(node)[other]?.default ?? null;
  const conditions = Object.entries(field["x-showIf"] ?? {});
  return (
    !field["x-hidden"] &&
    conditions.every(([other, values]) => values.some((value) => same(value, setting(other))))
  );
}

export function NodeForm({ node }: { node: FlowNode }) {
  const problems = useBuilder((state) => problemsAt(state.report, node.id));
  const { schema } = stepOf(node);
  const fields = Object.entries(fieldsOf(node));
  const spoken = speechFields(node);
  const rules = fields.find(([, field]) => field["x-control"] === "rules")?.[0];
  const covered = [...ELSEWHERE, ...spoken, ...(rules ? RULE_FIELDS : [])];
  if (rules && rulesOf(node, rules).length + (node.data.expression ? 1 : 0) < 2) covered.push("logic");
  const shown = fields.filter(
    ([name, field]) => !covered.includes(name) && !field["x-botSetting"] && applies(node, name, field),
  );
  const isRoute = ([, field]: [string, Schema]) => field["x-control"] === "onError";
  const advanced = shown.filter((entry) => entry[1]["x-advanced"] && !isRoute(entry));
  const main = shown.filter((entry) => !advanced.includes(entry) && !isRoute(entry));
  const spellings = [
    ...ELSEWHERE,
    ...fields.flatMap(([name, field]) => [name, ...(field["x-aliases"] ?? [])]),
  ];
  const unknown = Object.keys(node.data).filter((key) => !spellings.includes(key));

  const fieldOf = ({ field }: Problem) => asText(field).split(/[.[]/)[0] ?? "";
  const about = (names: string[]) => problems.filter((problem) => names.includes(fieldOf(problem)));
  const placed = [...spoken, ...shown.map(([name]) => name)];
  const draw = ([name, field]: [string, Schema]) => (
    <Field
      key={name}
      name={name}
      label={field.title ?? titled(name)}
      field={field}
      node={node}
      value={readField(node, name)}
      onChange={(value) => setFields(node.id, { [name]: value })}
      required={schema.required?.includes(name)}
      problems={about([name])}
    />
  );

  return (
    <>
      <ProblemList problems={problems.filter((problem) => !placed.includes(fieldOf(problem)))} />
      {spoken.length > 0 && <Speech node={node} problems={about(spoken)} />}
      {main.map(draw)}
      {shown.filter(isRoute).map(([name, field]) => draw([name, { ...field, description: ROUTE_HINT }]))}
      {advanced.length > 0 && (
        <Fold
          title="More options"
          inUse={advanced.filter(([name]) => !isBlank(readField(node, name))).length}
        >
          {advanced.map(draw)}
        </Fold>
      )}
      {unknown.length > 0 && (
        <Fold title="Fields this step does not read" inUse={unknown.length}>
          {unknown.map((name) => draw([name, { title: name, "x-control": "json" }]))}
        </Fold>
      )}
    </>
  );
}

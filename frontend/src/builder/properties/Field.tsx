/** One labelled control, chosen by the field's hint or else by its type. */

import type { ComponentType, MouseEvent, ReactNode } from "react";
import { bareMessage, type Problem } from "../store/validation";
import type { Schema } from "../types";
import { SeverityIcon } from "../ui/icons";
import {
  Chips,
  Enumeration,
  editorOf,
  JsonInput,
  NumberInput,
  Text,
  ThreeWay,
  Toggle,
  VariableName,
} from "./controls/basic";
import type { ControlProps } from "./controls/control";
import * as pickers from "./controls/pickers";
import { Rules } from "./controls/Rules";
import { SchemaInput } from "./controls/SchemaInput";
import { KeyValues, Options, Parameters } from "./controls/tables";

type Control = ComponentType<ControlProps>;

const BY_HINT: Record<string, Control> = {
  template: editorOf("line"),
  templateArea: editorOf("text"),
  script: editorOf("script"),
  expression: editorOf("expression"),
  path: editorOf("path"),
  pattern: Text,
  variable: VariableName,
  keyValue: KeyValues,
  parameters: Parameters,
  json: JsonInput,
  schema: SchemaInput,
  options: Options,
  rules: Rules,
  list: Chips,
  tool: pickers.Tool,
  provider: pickers.Provider,
  bot: pickers.AnyBot,
  flowBot: pickers.FlowBot,
  promptBot: pickers.PromptBot,
  knowledgeBase: pickers.KnowledgeBase,
  mcpServer: pickers.McpServer,
  mcpTool: pickers.McpTool,
  group: pickers.Group,
  onError: pickers.OnError,
};

const isScalar = ({ type = "" }: Schema) =>
  [type].flat().every((one) => ["string", "number", "integer"].includes(one));

function controlFor({ field, value }: ControlProps): Control {
  const hinted = BY_HINT[field["x-control"] ?? ""];
  // A whole table can come from one `{{path}}`.
  if ((hinted === Parameters || hinted === KeyValues) && typeof value === "string") return JsonInput;
  if (hinted) return hinted;
  if (field.enum) return Enumeration;
  if (field.type === "boolean") return field.default === null ? ThreeWay : Toggle;
  if (field.type === "string") return Text;
  if (isScalar(field) || field.anyOf?.every(isScalar)) return NumberInput;
  if (field.type === "array" && field.items && isScalar(field.items)) return Chips;
  return field.type === "object" ? Parameters : JsonInput;
}

export function ProblemList({ problems }: { problems: Problem[] }) {
  return [...new Map(problems.map((problem) => [problem.message, problem])).values()].map((problem) => (
    <p key={problem.message} className={`problem ${problem.severity}`}>
      <SeverityIcon severity={problem.severity} />
      {bareMessage(problem)}
    </p>
  ));
}

/** Descriptions are written for the reference docs too, with `code` in backticks. */
export function Hint({ text }: { text: string }) {
  return (
    <p className="hint">
      {text.split("`").map((piece, n) => (n % 2 ? <code key={n}>{piece}</code> : piece))}
    </p>
  );
}

function activate(event: MouseEvent): void {
  const control = event.currentTarget.parentElement?.querySelector<HTMLElement>(
    "input, select, textarea, .cm-content",
  );
  if (control?.role === "switch") control.click();
  else control?.focus();
}

type Props = ControlProps & { required?: boolean; problems?: Problem[]; children?: ReactNode };

/** `children` take the place of the control that the field would get. */
export function Field({ required, problems = [], children, ...props }: Props) {
  const Control = controlFor(props);
  return (
    <div
      className="field"
      data-field={props.name}
      data-invalid={problems[0]?.severity === "error" || undefined}
    >
      {/* biome-ignore lint/a11y: each control carries this name itself, and the keyboard reaches it directly */}
      <div className="field-label" onClick={activate}>
        {props.label}
        {required && <small>required</small>}
      </div>
      {children ?? <Control {...props} />}
      <ProblemList problems={problems} />
      {props.field.description && <Hint text={props.field.description} />}
    </div>
  );
}

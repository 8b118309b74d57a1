/** The steps that the server knows, and their fields. Loaded once, before anything is drawn. */

import { asText, isBlank, type Json } from "../json";
import type { Flow, FlowNode, Schema, Step } from "../types";

export const CATEGORIES = ["Conversation", "AI", "Data", "Integration", "Logic", "Control"];

export const steps: Step[] = [];
const byType = new Map<string, Step>();

export function loadCatalog(entries: Step[]): void {
  for (const entry of entries) {
    const step = { ...entry, schema: resolved(entry.schema, entry.schema.$defs ?? {}, []) };
    steps.push(step);
    for (const name of [step.type, ...step.aliases]) byType.set(name, step);
  }
}

/** The schema with each `$ref` filled in and "or null" dropped. A definition inside itself is any JSON. */
function resolved(schema: Schema, definitions: Record<string, Schema>, within: string[]): Schema {
  const { $ref, anyOf, ...own } = schema;
  const inner = (part: Schema) => resolved(part, definitions, within);
  if ($ref) {
    const name = $ref.split("/").pop() ?? "";
    if (within.includes(name)) return own;
    const { title: _, ...definition } = resolved(definitions[name] ?? {}, definitions, [...within, name]);
    return { ...definition, ...own };
  }
  if (anyOf) {
    const choices = anyOf.filter((choice) => choice.type !== "null").map(inner);
    if (choices.length === 1) return { ...choices[0], ...own };
    const numeric = choices.every(({ type }) => type === "number" || type === "integer");
    return numeric ? { type: "number", ...own } : { ...own, anyOf: choices };
  }
  if (own.items) own.items = inner(own.items);
  if (own.properties) {
    own.properties = Object.fromEntries(
      Object.entries(own.properties).map(([key, part]) => [key, inner(part)]),
    );
  }
  return own;
}

/** A node's step. One that the server does not know gets a stand-in, so that it can be seen and kept. */
export function stepOf(node: { type: string }): Step {
  return (
    byType.get(node.type) ?? {
      type: node.type,
      label: node.type || "Unknown step",
      category: "Unknown",
      description: "This server has no such step. A plug-in may provide it.",
      icon: "",
      aliases: [],
      schema: {},
      exits: [],
      exitsFrom: null,
      normalExit: true,
      errorRoute: false,
      entry: false,
      summary: [],
    }
  );
}

export const fieldsOf = (node: { type: string }): Record<string, Schema> =>
  stepOf(node).schema.properties ?? {};

/** A field's value, in whichever spelling the node has it. */
export function readField(node: FlowNode, name: string): Json | undefined {
  const spellings = [name, ...(fieldsOf(node)[name]?.["x-aliases"] ?? [])];
  return node.data[spellings.find((spelling) => !isBlank(node.data[spelling])) ?? name];
}

export const titleOf = (node: FlowNode): string => asText(node.data.label).trim() || stepOf(node).label;

export const entryOf = (flow: Flow): FlowNode | undefined => flow.nodes.find((node) => stepOf(node).entry);

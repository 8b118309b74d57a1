import { isObject, type Json, type JsonObject, same } from "../json";
import type { Flow, Report } from "../types";
import { titleOf } from "./catalog";
import { mapNodes } from "./edit";
import { linksOf } from "./exits";

export interface Variable {
  path: string;
  origin: string;
}

const ALWAYS: Variable[] = [
  { path: "input.text", origin: "from the step before" },
  { path: "sys.message", origin: "the latest message" },
  { path: "sys.today", origin: "today's date" },
  { path: "sys.now", origin: "the date and time" },
  { path: "sys.sessionId", origin: "this session" },
];

/** The variables that may exist when a node runs: those set on any way to it, the nearest first. */
export function variablesAt(flow: Flow, report: Report | null, nodeId: string): Variable[] {
  const arriving = Map.groupBy(linksOf(flow), (link) => link.target);
  const sourcesOf = (id: string) => (arriving.get(id) ?? []).map((link) => link.source);
  const upstream = new Set(sourcesOf(nodeId));
  for (const id of upstream) for (const source of sourcesOf(id)) upstream.add(source);
  const titles = new Map(flow.nodes.map((node) => [node.id, titleOf(node)]));
  const found = new Map<string, Variable>();
  for (const id of upstream) {
    for (const path of report?.nodes[id]?.writes ?? []) {
      if (!found.has(path)) found.set(path, { path, origin: titles.get(id) ?? "" });
    }
  }
  const failed = arriving.get(nodeId)?.some((link) => link.exit === "error");
  return [
    ...found.values(),
    ...(failed ? [{ path: "input.error.message", origin: "what went wrong" }] : []),
    ...ALWAYS,
  ];
}

/** The flow with a variable's uses renamed: in placeholders, paths, `source` forms and scripts. */
export function withVariableRenamed(flow: Flow, from: string, to: string): Flow {
  const name = from.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const placeholder = new RegExp(`(\\{\\{ *(?:session_storage\\.)?)${name}(?=\\.| *\\}\\})`, "g");
  const path = new RegExp(`^((?:session_storage\\.)?)${name}(?=\\.|$)`);
  const inScript = new RegExp(`(UO_Data\\.session_storage\\.)${name}(?![\\p{L}\\p{N}_$])`, "gu");
  const swap = (text: string, pattern: RegExp) => text.replace(pattern, (_match, before) => before + to);

  function renamed(value: Json | undefined, isPath: boolean): Json | undefined {
    if (typeof value === "string")
      return swap(swap(isPath ? swap(value, path) : value, placeholder), inScript);
    if (Array.isArray(value)) return value.map((item) => renamed(item, false) as Json);
    if (!isObject(value) || value.source === "static") return value;
    const holdsPath = (key: string) => key === "variable" || (key === "value" && value.source === "variable");
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, renamed(inner, holdsPath(key))]),
    );
  }

  return mapNodes(flow, (node) => {
    const data = renamed(node.data, false) as JsonObject;
    return same(data, node.data) ? node : { ...node, data };
  });
}

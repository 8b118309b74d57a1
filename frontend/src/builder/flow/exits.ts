/** A node's exits, and the edges that leave by them. The exit with no handle is named "". */

import { asList, asText } from "../json";
import type { Flow, FlowEdge, FlowNode } from "../types";
import { spaced } from "../words";
import { readField, stepOf } from "./catalog";

export const NORMAL = "";
export const ERROR = "error";
const OTHER_SPELLINGS: Record<string, string> = { yes: "true", no: "false" };

export function casesOf(node: FlowNode): string[] {
  const { exitsFrom } = stepOf(node);
  return exitsFrom ? asList(readField(node, exitsFrom)).map((value) => asText(value)) : [];
}

/** The exits that the step declares, in the order they are drawn. The error route is not among them. */
export function exitsOf(node: FlowNode): string[] {
  const step = stepOf(node);
  const normal = step.normalExit ? [NORMAL] : [];
  if (step.exitsFrom) return [...new Set([...casesOf(node), ...step.exits, ...normal])];
  // The normal exit stands in the middle, so that the main path runs straight down.
  const [first, ...others] = step.exits;
  return step.normalExit && first ? [...others, NORMAL, first] : [...normal, ...step.exits];
}

export function exitLabel(node: FlowNode, exit: string): string {
  const step = stepOf(node);
  if (exit === NORMAL) return step.exitsFrom ? "otherwise" : "next";
  return step.exits.includes(exit) ? spaced(exit) : exit;
}

/** The exit that an edge serves, as the engine reads it. `siblings` are all the edges that leave the node. */
function exitTaken(node: FlowNode, edge: FlowEdge, siblings: FlowEdge[]): string {
  const exits = exitsOf(node);
  const plain = (other: FlowEdge) => {
    const handle = other.sourceHandle ?? NORMAL;
    const spelled = OTHER_SPELLINGS[handle];
    return spelled && !exits.includes(handle) && exits.includes(spelled) ? spelled : handle;
  };
  const handle = plain(edge);
  if (handle === ERROR || exits.includes(handle)) return handle;
  if (handle !== NORMAL) {
    const step = stepOf(node);
    return siblings.length === 1 && step.normalExit && !step.exitsFrom ? NORMAL : handle;
  }
  if (exits.includes("approved")) return "approved";
  return exits.find((exit) => !siblings.some((other) => plain(other) === exit)) ?? NORMAL;
}

/** The id under which a node's `onError` field is drawn as an edge. */
export const errorFieldEdgeId = (nodeId: string): string => `onError:${nodeId}`;

export interface Link extends FlowEdge {
  exit: string;
  /** Whether it offers a tool to a model, and is no step forward. */
  offersTool: boolean;
}

/** Every connection that can be drawn: edges between existing nodes, and error routes set by `onError`. */
export function linksOf(flow: Flow): Link[] {
  const nodes = new Map(flow.nodes.map((node) => [node.id, node]));
  const leaving = Map.groupBy(flow.edges, (edge) => edge.source);
  const links: Link[] = [];
  for (const edge of flow.edges) {
    const [source, target] = [nodes.get(edge.source), nodes.get(edge.target)];
    if (!source || !target) continue;
    const exit = exitTaken(source, edge, leaving.get(edge.source) ?? []);
    links.push({ ...edge, exit, offersTool: exit === NORMAL && stepOf(target).type === "modelTool" });
  }
  for (const { id, data } of flow.nodes) {
    const target = data.onError;
    if (typeof target === "string" && nodes.has(target)) {
      links.push({ id: errorFieldEdgeId(id), source: id, target, exit: ERROR, offersTool: false });
    }
  }
  return links;
}

/** The node's first exit that leads nowhere yet. */
export function freeExit(flow: Flow, node: FlowNode): string | undefined {
  const used = linksOf(flow).filter((link) => link.source === node.id && !link.offersTool);
  const wanted = exitsOf(node).filter(
    (exit) => exit === NORMAL || !stepOf(node).normalExit || casesOf(node).includes(exit),
  );
  return wanted.find((exit) => !used.some((link) => link.exit === exit));
}

/** The exit by which a node most often leaves. */
export function mainExit(node: FlowNode): string | undefined {
  const exits = exitsOf(node);
  return exits.includes(NORMAL) ? NORMAL : exits[0];
}

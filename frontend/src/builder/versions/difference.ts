import { fieldsOf, readField, stepOf } from "../flow/catalog";
import { type Link, linksOf } from "../flow/exits";
import { freePlace } from "../flow/layout";
import { RULE_FIELDS, rulesOf, ruleText } from "../flow/rules";
import { changedKeys, type Json, type JsonObject } from "../json";
import type { Flow, FlowNode, Mark, Overlay } from "../types";
import { titled } from "../words";

export interface NodeChange {
  node: FlowNode;
  tone: "added" | "removed" | "changed";
  fields: { title: string; before?: Json; after?: Json }[];
}

export interface Difference {
  overlay: Overlay;
  nodes: NodeChange[];
  edges: { added: number; removed: number };
}

/** A node's step and fields under their plain names, so that a change of spelling is no change. */
function plainData(node: FlowNode): JsonObject {
  const fields = Object.entries(fieldsOf(node));
  const spellings = ["nodeType", ...fields.flatMap(([, field]) => field["x-aliases"] ?? [])];
  const own = Object.entries(node.data).filter(([key]) => !spellings.includes(key));
  const rules = fields.find(([, field]) => field["x-control"] === "rules")?.[0];
  const inWords = rules
    ? [
        ...RULE_FIELDS.map((name) => [name, undefined]),
        [rules, rulesOf(node, rules).map(ruleText).join("; ")],
      ]
    : [];
  return Object.fromEntries([
    ...own,
    ...fields.map(([name]) => [name, readField(node, name)]),
    ...inWords,
    ["step", stepOf(node).label],
  ]);
}

function changeOf(old: FlowNode | undefined, node: FlowNode): NodeChange[] {
  if (!old) return [{ node, tone: "added", fields: [] }];
  const [before, after] = [plainData(old), plainData(node)];
  const fields = changedKeys(before, after).map((name) => ({
    title: fieldsOf(node)[name]?.title ?? titled(name),
    before: before[name],
    after: after[name],
  }));
  return fields.length ? [{ node, tone: "changed", fields }] : [];
}

/** What changed from `older` to `newer`, drawn on `newer` with what it lost put back. Moves are not changes. */
export function difference(older: Flow, newer: Flow): Difference {
  const oldNodes = new Map(older.nodes.map((node) => [node.id, node]));
  const kept = new Set(newer.nodes.map(({ id }) => id));
  const flow = { nodes: [...newer.nodes], edges: [...newer.edges] };
  const nodes = newer.nodes.flatMap((node) => changeOf(oldNodes.get(node.id), node));
  for (const node of older.nodes.filter(({ id }) => !kept.has(id))) {
    nodes.push({ node, tone: "removed", fields: [] });
    flow.nodes.push({
      ...node,
      position: freePlace(flow, node.position),
      data: { ...node.data, onError: undefined },
    });
  }

  const key = ({ source, exit, target }: Link) => JSON.stringify([source, exit, target]);
  const onlyIn = (one: Flow, other: Flow) => {
    const others = new Set(linksOf(other).map(key));
    return linksOf(one).filter((link) => !others.has(key(link)));
  };
  const added = onlyIn(newer, older);
  const removed = onlyIn(older, newer).map((link) => ({
    ...link,
    id: `removed:${link.id}`,
    sourceHandle: link.exit,
  }));
  flow.edges.push(...removed);

  const edges = new Map<string, Mark>();
  for (const { id } of added) edges.set(id, { tone: "added" });
  for (const { id } of removed) edges.set(id, { tone: "removed" });
  const marks = new Map(nodes.map(({ node, tone }) => [node.id, { tone, badge: tone }]));
  return {
    overlay: { flow, nodes: marks, edges },
    nodes,
    edges: { added: added.length, removed: removed.length },
  };
}

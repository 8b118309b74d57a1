/** Changes to a flow. Each returns a new flow and shares what it did not touch. */

import { asList, asObject, asText, isObject, type Json, type JsonObject, patched } from "../json";
import type { Flow, FlowEdge, FlowNode, Point, Step } from "../types";
import { fieldsOf, stepOf } from "./catalog";
import { casesOf, ERROR, errorFieldEdgeId, exitsOf, linksOf, NORMAL } from "./exits";
import { laidOut } from "./layout";

/** Makes ids such as `message-2` that none of `taken` has. */
function idMaker(taken: { id: string }[]): (stem: string) => string {
  const ids = new Set(taken.map(({ id }) => id));
  return (stem) => {
    let n = 1;
    while (ids.has(`${stem}-${n}`)) n++;
    ids.add(`${stem}-${n}`);
    return `${stem}-${n}`;
  };
}

function withOwnIds<T extends { id: string }>(items: T[], stem: string): T[] {
  const newId = idMaker(items);
  const seen = new Set<string>();
  return items.map((item) => {
    const id = !item.id || seen.has(item.id) ? newId(item.id || stem) : item.id;
    seen.add(id);
    return { ...item, id };
  });
}

/** Any stored or imported flow, with what the canvas needs: distinct ids, data and positions. */
export function drawable(stored: Json | undefined): Flow {
  const parts = (key: string) => asList(asObject(stored)[key]).filter(isObject);
  const nodes = parts("nodes").map((node) => {
    const data = asObject(node.data);
    return { ...node, id: asText(node.id), type: asText(node.type ?? data.nodeType), data } as FlowNode;
  });
  const edges = parts("edges").map((edge) => {
    const handle = edge.sourceHandle == null ? {} : { sourceHandle: asText(edge.sourceHandle) };
    return {
      ...edge,
      id: asText(edge.id),
      source: asText(edge.source),
      target: asText(edge.target),
      ...handle,
    };
  });
  const flow = { ...asObject(stored), nodes: withOwnIds(nodes, "node"), edges: withOwnIds(edges, "edge") };
  const placed = nodes.every(({ position }) => Number.isFinite(position?.x) && Number.isFinite(position?.y));
  const piled = nodes.length > 1 && new Set(nodes.map(({ position }) => asText(position))).size === 1;
  return placed && !piled ? flow : laidOut(flow);
}

export function newNode(flow: Flow, step: Step, position: Point): FlowNode {
  return { id: idMaker(flow.nodes)(step.type), type: step.type, position, data: { nodeType: step.type } };
}

export function mapNodes(flow: Flow, change: (node: FlowNode) => FlowNode): Flow {
  return { ...flow, nodes: flow.nodes.map(change) };
}

/** Sets fields under their plain names, dropping their other spellings and the edges of removed cases. */
export function withFields(flow: Flow, id: string, changes: JsonObject): Flow {
  const before = flow.nodes.find((node) => node.id === id);
  if (!before) return flow;
  const aliases = Object.keys(changes).flatMap((name) => fieldsOf(before)[name]?.["x-aliases"] ?? []);
  const dropped = Object.fromEntries(aliases.map((alias) => [alias, undefined]));
  const after = { ...before, data: patched(before.data, { ...dropped, ...changes }) };
  const changed = mapNodes(flow, (node) => (node === before ? after : node));
  const gone = casesOf(before).filter((name) => !exitsOf(after).includes(name));
  if (!gone.length) return changed;
  return {
    ...changed,
    edges: flow.edges.filter((e) => e.source !== id || !gone.includes(e.sourceHandle ?? "")),
  };
}

export function connected(flow: Flow, source: string, exit: string, target: string): Flow {
  const twins = linksOf(flow).filter((link) => link.source === source && link.exit === exit);
  if (twins.some((link) => link.target === target)) return flow;
  const edge: FlowEdge = { id: idMaker(flow.edges)("edge"), source, target };
  if (exit !== NORMAL) edge.sourceHandle = exit;
  const base = exit === ERROR ? withoutErrorRoute(flow, source) : flow;
  return { ...base, edges: [...base.edges, edge] };
}

export function withoutErrorRoute(flow: Flow, id: string): Flow {
  const edges = flow.edges.filter((edge) => edge.source !== id || edge.sourceHandle !== ERROR);
  return withFields({ ...flow, edges }, id, { onError: undefined });
}

/** Points an edge elsewhere. It keeps its place in the list, which is the order of parallel branches. */
export function retargeted(flow: Flow, edgeId: string, target: string): Flow {
  const owner = flow.nodes.find(({ id }) => errorFieldEdgeId(id) === edgeId);
  if (owner) return withFields(flow, owner.id, { onError: target });
  return { ...flow, edges: flow.edges.map((edge) => (edge.id === edgeId ? { ...edge, target } : edge)) };
}

export function without(flow: Flow, nodeIds: ReadonlySet<string>, edgeIds: ReadonlySet<string>): Flow {
  const losesRoute = ({ id, data }: FlowNode) =>
    nodeIds.has(asText(data.onError)) || edgeIds.has(errorFieldEdgeId(id));
  return {
    ...flow,
    nodes: flow.nodes
      .filter(({ id }) => !nodeIds.has(id))
      .map((node) =>
        losesRoute(node) ? { ...node, data: patched(node.data, { onError: undefined }) } : node,
      ),
    edges: flow.edges.filter(
      ({ id, source, target }) => !edgeIds.has(id) && !nodeIds.has(source) && !nodeIds.has(target),
    ),
  };
}

/** Some nodes and the edges among them. */
export function excerpt(flow: Flow, ids: ReadonlySet<string>): Flow {
  return {
    nodes: flow.nodes.filter(({ id }) => ids.has(id)),
    edges: flow.edges.filter(({ source, target }) => ids.has(source) && ids.has(target)),
  };
}

/** A copy of `part`, moved by `offset`, with ids that are free in `flow`. */
export function copyFor(flow: Flow, part: Flow, offset: Point): Flow {
  const [nodeId, edgeId] = [idMaker(flow.nodes), idMaker(flow.edges)];
  const ids = new Map(part.nodes.map((node) => [node.id, nodeId(stepOf(node).type)]));
  const renamed = (id: string) => ids.get(id) ?? id;
  return {
    nodes: part.nodes.map((node) => ({
      ...node,
      id: renamed(node.id),
      position: { x: node.position.x + offset.x, y: node.position.y + offset.y },
      data: patched(node.data, { onError: ids.get(asText(node.data.onError)) ?? node.data.onError }),
    })),
    edges: part.edges.map((e) => ({
      ...e,
      id: edgeId("edge"),
      source: renamed(e.source),
      target: renamed(e.target),
    })),
  };
}

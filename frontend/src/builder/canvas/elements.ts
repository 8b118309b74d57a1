/** A flow as React Flow's nodes and edges. What did not change keeps its identity, and so is not drawn again. */

import { type Edge, type Node, type NodeHandle, Position } from "@xyflow/react";
import { stepOf, titleOf } from "../flow/catalog";
import { ERROR, exitLabel, exitsOf, type Link, linksOf } from "../flow/exits";
import { HEADER, type Shape, shapeOf } from "../flow/shape";
import { same } from "../json";
import type { Selection } from "../store/store";
import type { Flow, FlowNode } from "../types";

export type CanvasNode = Node<
  { node: FlowNode; shape: Shape; routesErrors: boolean; entered: boolean },
  "step"
>;
export type CanvasEdge = Edge<{ link: Link }, "link">;

export const INLET = "in";
const HANDLE_SIZE = 10;
/** React Flow takes an empty handle id to mean any handle, so each exit's id has a prefix. */
export const handleOf = (exit: string): string => `exit:${exit}`;
export const exitOf = (handle: string | null | undefined): string => (handle ?? "").slice("exit:".length);

function handlesOf(shape: Shape): NodeHandle[] {
  const at = (id: string, position: Position, x: number, y: number): NodeHandle => ({
    id,
    position,
    type: id === INLET ? "target" : "source",
    x: x - HANDLE_SIZE / 2,
    y: y - HANDLE_SIZE / 2,
    width: HANDLE_SIZE,
    height: HANDLE_SIZE,
  });
  return [
    at(INLET, Position.Top, shape.width / 2, 0),
    ...shape.exits.map(({ name, x }) => at(handleOf(name), Position.Bottom, x, shape.height)),
    at(handleOf(ERROR), Position.Right, shape.width, HEADER / 2),
  ];
}

function canvasNode(
  node: FlowNode,
  leaving: Link[],
  entered: boolean,
  selected: boolean,
  old?: CanvasNode,
): CanvasNode {
  const known = [...exitsOf(node), ERROR];
  const stray = [...new Set(leaving.map(({ exit }) => exit).filter((exit) => !known.includes(exit)))];
  const routesErrors = leaving.some(({ exit }) => exit === ERROR);
  if (
    old?.data.node.data === node.data &&
    old.data.routesErrors === routesErrors &&
    old.data.entered === entered &&
    same(
      stray,
      old.data.shape.exits.flatMap((exit) => (exit.known ? [] : [exit.name])),
    )
  ) {
    const untouched = old.position === node.position && old.selected === selected;
    return untouched ? old : { ...old, position: node.position, selected };
  }
  const shape = shapeOf(node, stray);
  const { width, height } = shape;
  return {
    id: node.id,
    type: "step",
    position: node.position,
    selected,
    width,
    height,
    measured: { width, height },
    handles: handlesOf(shape),
    ariaLabel: `${stepOf(node).label}: ${titleOf(node)}`,
    data: { node, shape, routesErrors, entered },
  };
}

export interface Elements {
  nodes: CanvasNode[];
  edges: CanvasEdge[];
}

export function elementsOf(flow: Flow, selection: Selection, before: Elements): Elements {
  const links = linksOf(flow);
  const leaving = Map.groupBy(links, (link) => link.source);
  const entered = new Set(links.map((link) => link.target));
  const oldNodes = new Map(before.nodes.map((node) => [node.id, node]));
  const oldEdges = new Map(before.edges.map((edge) => [edge.id, edge]));
  const byId = new Map(flow.nodes.map((node) => [node.id, node]));
  const nodes = flow.nodes.map((node) =>
    canvasNode(
      node,
      leaving.get(node.id) ?? [],
      entered.has(node.id),
      selection.nodes.has(node.id),
      oldNodes.get(node.id),
    ),
  );
  const edges = links.map((link): CanvasEdge => {
    const { id, source, target, exit, offersTool } = link;
    const [old, selected] = [oldEdges.get(id), selection.edges.has(id)];
    const was = old?.data?.link;
    const unmoved =
      was?.source === source && was.target === target && was.exit === exit && was.offersTool === offersTool;
    if (old && unmoved && old.selected === selected) return old;
    const [from, to] = [byId.get(source), byId.get(target)] as [FlowNode, FlowNode];
    return {
      id,
      type: "link",
      source,
      target,
      sourceHandle: handleOf(exit),
      targetHandle: INLET,
      selected,
      ariaLabel: `${titleOf(from)}, ${exitLabel(from, exit)}, to ${titleOf(to)}`,
      data: { link },
    };
  });
  const kept = <T>(now: T[], old: T[]) =>
    now.length === old.length && now.every((x, n) => x === old[n]) ? old : now;
  return { nodes: kept(nodes, before.nodes), edges: kept(edges, before.edges) };
}

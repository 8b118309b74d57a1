import { Graph, layout } from "@dagrejs/dagre";
import type { Flow, FlowNode, Point } from "../types";
import { stepOf } from "./catalog";
import { ERROR, exitsOf, linksOf, NORMAL } from "./exits";
import { NODE_WIDTH, shapeOf } from "./shape";

export const GRID = 8;
const GAP = { x: 48, y: 56 };

export const snapped = ({ x, y }: Point): Point => ({
  x: Math.round(x / GRID) * GRID,
  y: Math.round(y / GRID) * GRID,
});

/** The flow laid out from top to bottom, with each node's targets in the order of its exits where that fits. */
export function laidOut(flow: Flow): Flow {
  const graph = new Graph();
  graph.setGraph({ nodesep: GAP.x, ranksep: GAP.y });
  const exits = new Map(flow.nodes.map((node) => [node.id, [...exitsOf(node), ERROR]]));
  for (const node of flow.nodes) {
    const { width, height } = shapeOf(node);
    graph.setNode(node.id, { width, height });
  }
  const links = linksOf(flow).map((link) => ({
    ...link,
    order: exits.get(link.source)?.indexOf(link.exit) ?? 0,
  }));
  for (const { source, target, exit } of links.sort((a, b) => a.order - b.order)) {
    if (source !== target) graph.setEdge(source, target, { weight: exit === NORMAL ? 3 : 1 });
  }
  layout(graph, { disableOptimalOrderHeuristic: true });
  const nodes = flow.nodes.map((node) => {
    const { x, y, width, height } = graph.node(node.id);
    return { ...node, position: snapped({ x: x - width / 2, y: y - height / 2 }) };
  });
  return { ...flow, nodes };
}

/** The nearest place, at or to the right of `wanted`, where a new node covers no other. */
export function freePlace(flow: Flow, wanted: Point): Point {
  const boxes = flow.nodes.map((node) => ({ ...node.position, ...shapeOf(node) }));
  const place = snapped(wanted);
  const covers = (box: (typeof boxes)[number]) =>
    place.x < box.x + box.width + GRID &&
    box.x < place.x + NODE_WIDTH + GRID &&
    place.y < box.y + box.height &&
    box.y < place.y + 96;
  for (let box = boxes.find(covers); box; box = boxes.find(covers)) place.x = box.x + box.width + GAP.x;
  return place;
}

/** Where the node that follows an exit goes. It leaves room for `node` to grow as it is filled in. */
export function placeAfter(node: FlowNode, exit: string): Point {
  const { width, height, exits } = shapeOf(node);
  const fromMiddle = exits.findIndex(({ name }) => name === exit) - (exits.length - 1) / 2;
  const across = exit === NORMAL && !stepOf(node).exitsFrom ? 0 : fromMiddle * (NODE_WIDTH + GAP.x);
  return {
    x: node.position.x + (width - NODE_WIDTH) / 2 + across,
    y: node.position.y + Math.max(height, 80) + GAP.y,
  };
}

/** What the operator does to the draft. */

import { centreOfView, fitFlow, reveal } from "../canvas/viewport";
import { entryOf, fieldsOf, stepOf } from "../flow/catalog";
import {
  connected,
  copyFor,
  drawable,
  excerpt,
  mapNodes,
  newNode,
  retargeted,
  withFields,
  without,
} from "../flow/edit";
import { freeExit, linksOf, mainExit, NORMAL } from "../flow/exits";
import { freePlace, laidOut, placeAfter, snapped } from "../flow/layout";
import { NODE_WIDTH } from "../flow/shape";
import { withVariableRenamed } from "../flow/variables";
import { asObject, type JsonObject, patched, stringify, tryParse } from "../json";
import type { Flow, FlowNode, Point, Step } from "../types";
import { counted } from "../words";
import { edit, editFlow } from "./history";
import { getState, isEditable, NOTHING, notify, type Placement, type State, select, setState } from "./store";

const ROOM_FOR_A_NODE = 136;
const NEARLY_IN_LINE = 32;

export function selectedNode({ selection, draft }: State): FlowNode | undefined {
  return selection.nodes.size === 1 ? draft.flow.nodes.find(({ id }) => selection.nodes.has(id)) : undefined;
}

/** With no placement, a new node follows the selected one, so that clicking steps in turn draws a flow. */
function placementAfterSelection(step: Step): Placement {
  const { flow } = getState().draft;
  const node = selectedNode(getState());
  const exit = node && (step.type === "modelTool" ? NORMAL : freeExit(flow, node));
  if (node && exit !== undefined && !step.entry) {
    return { position: freePlace(flow, placeAfter(node, exit)), after: { source: node.id, exit } };
  }
  const centre = centreOfView();
  return { position: freePlace(flow, { x: centre.x - NODE_WIDTH / 2, y: centre.y - 40 }) };
}

/** Puts a node in the middle of an edge, and moves what lies below out of its way. */
function inserted(flow: Flow, node: FlowNode, edgeId: string): Flow {
  const link = linksOf(flow).find(({ id }) => id === edgeId);
  const [source, target] = [link?.source, link?.target].map((id) =>
    flow.nodes.find((other) => other.id === id),
  );
  if (!link || !source || !target) return flow;
  const place = placeAfter(source, link.exit);
  const shift =
    target.position.y > source.position.y ? Math.max(0, place.y + ROOM_FOR_A_NODE - target.position.y) : 0;
  const spread = mapNodes(flow, (other) => {
    const { x, y } = other.position;
    return shift && y >= target.position.y ? { ...other, position: snapped({ x, y: y + shift }) } : other;
  });
  const nodes = [...spread.nodes, { ...node, position: freePlace(spread, place) }];
  const entered = retargeted({ ...spread, nodes }, edgeId, node.id);
  const exit = mainExit(node);
  return exit === undefined ? entered : connected(entered, node.id, exit, target.id);
}

/** A node that is dropped almost under the one it follows goes exactly under it, so that the edge is straight. */
function linedUp({ position = { x: 0, y: 0 }, after }: Placement): Point {
  const source = getState().draft.flow.nodes.find(({ id }) => id === after?.source);
  const { x } = source && after ? placeAfter(source, after.exit) : position;
  return snapped(Math.abs(x - position.x) <= NEARLY_IN_LINE ? { ...position, x } : position);
}

export function addNode(step: Step, placement: Placement = {}): void {
  const place = placement.position || placement.onEdge ? placement : placementAfterSelection(step);
  const { after, onEdge } = place;
  const node = newNode(getState().draft.flow, step, linedUp(place));
  editFlow((flow) => {
    if (onEdge) return inserted(flow, node, onEdge);
    const grown = { ...flow, nodes: [...flow.nodes, node] };
    return after ? connected(grown, after.source, after.exit, node.id) : grown;
  });
  setState({ picker: null });
  select(node.id);
  reveal(node.id);
}

export function moveNodes(positions: Map<string, Point>): void {
  editFlow(
    (flow) =>
      mapNodes(flow, (node) => {
        const position = positions.get(node.id);
        return position ? { ...node, position } : node;
      }),
    "move",
  );
}

export function connect(source: string, exit: string, target: string): void {
  editFlow((flow) => connected(flow, source, exit, target));
}

export function setFields(id: string, changes: JsonObject): void {
  editFlow((flow) => withFields(flow, id, changes), `${id} ${Object.keys(changes)}`);
}

/** Changes the bot's settings, and the copies of them that a template or a file left on the entry node. */
export function setSettings(changes: JsonObject): void {
  edit(
    ({ flow, settings }) => {
      const entry = entryOf(flow);
      const copies = Object.entries(changes).filter(
        ([name]) => entry && name in entry.data && fieldsOf(entry)[name]?.["x-botSetting"],
      );
      return {
        flow: entry && copies.length ? withFields(flow, entry.id, Object.fromEntries(copies)) : flow,
        settings: patched(settings, changes),
      };
    },
    `settings ${Object.keys(changes)}`,
  );
}

/** After a node's variable is renamed, its uses follow, unless another node sets either name. */
export function followRename(id: string, from: string, to: string): void {
  const { draft, report } = getState();
  const others = Object.entries(report?.nodes ?? {}).filter(([other]) => other !== id);
  if (
    !from ||
    !to ||
    from === to ||
    others.some(([, { writes }]) => writes.includes(from) || writes.includes(to))
  )
    return;
  const flow = withVariableRenamed(draft.flow, from, to);
  const changed = flow.nodes.filter((node, n) => node !== draft.flow.nodes[n]).length;
  if (!changed) return;
  editFlow(() => flow);
  notify(`Renamed “${from}” to “${to}” in ${counted(changed, "node")}.`);
}

export function deleteSelection(): void {
  const { nodes, edges } = getState().selection;
  if (nodes.size + edges.size === 0 || !isEditable(getState())) return;
  editFlow((flow) => without(flow, nodes, edges));
  setState({ selection: NOTHING });
}

export function selectAll(): void {
  select(...getState().draft.flow.nodes.map(({ id }) => id));
}

export function tidy(): void {
  editFlow(laidOut);
  fitFlow();
}

/** The selected nodes as text for the clipboard, from which any bot's canvas can take them. */
export function selectionAsText(): string {
  const { draft, selection } = getState();
  return selection.nodes.size ? stringify(excerpt(draft.flow, selection.nodes), 2) : "";
}

export function paste(text: string): void {
  const { flow } = getState().draft;
  const whole = drawable(asObject(tryParse(text)));
  const wanted = whole.nodes.filter((node) => !(stepOf(node).entry && entryOf(flow)));
  const [first] = wanted;
  if (!first || !isEditable(getState())) return;
  const place = freePlace(flow, first.position);
  const offset = { x: place.x - first.position.x, y: place.y - first.position.y };
  const copy = copyFor(flow, excerpt(whole, new Set(wanted.map(({ id }) => id))), offset);
  editFlow(() => ({ ...flow, nodes: [...flow.nodes, ...copy.nodes], edges: [...flow.edges, ...copy.edges] }));
  select(...copy.nodes.map(({ id }) => id));
  reveal(copy.nodes[0]?.id ?? "");
}

export const duplicateSelection = (): void => paste(selectionAsText());

export function jumpTo(nodeId: string): void {
  select(nodeId);
  reveal(nodeId);
}

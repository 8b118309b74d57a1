import {
  Background,
  type Connection,
  type EdgeChangeset,
  type FinalConnectionState,
  MiniMap,
  type NodeChangeset,
  ReactFlow,
  type ReactFlowInstance,
  SelectionMode,
  useViewportStore,
} from "@xyflow/react";
import { type DragEvent, type MouseEvent as ReactMouseEvent, useMemo, useRef } from "react";
import { stepOf } from "../flow/catalog";
import { GRID } from "../flow/layout";
import { HEADER, NODE_WIDTH } from "../flow/shape";
import { addNode, connect, moveNodes } from "../store/editing";
import { importFile } from "../store/files";
import { endGesture } from "../store/history";
import { attempt } from "../store/saving";
import {
  getState,
  isEditable,
  type Placement,
  type Selection,
  setState,
  shownFlow,
  useBuilder,
} from "../store/store";
import type { Point } from "../types";
import { CanvasCaption, CanvasTools } from "./CanvasTools";
import { type CanvasEdge, type CanvasNode, type Elements, elementsOf, exitOf } from "./elements";
import { LinkEdge } from "./LinkEdge";
import { DRAGGED_STEP } from "./StepList";
import { StepNode } from "./StepNode";
import { attach, MIN_ZOOM, openingView, reveal, toFlowPoint } from "./viewport";

const NODE_TYPES = { step: StepNode };
const EDGE_TYPES = { link: LinkEdge };
const SNAP: [number, number] = [GRID, GRID];
const MULTI_SELECT = ["Shift", "Meta", "Control"];
/** Below this many nodes it is cheaper to draw them all than to work out which are in view. */
const MANY_NODES = 60;
const LEGIBLE_ZOOM = 0.3;

function applySelection(kind: keyof Selection, changes: { id: string; selected: boolean }[]): void {
  if (!changes.length) return;
  const { selection } = getState();
  const ids = new Set(selection[kind]);
  for (const { id, selected } of changes) selected ? ids.add(id) : ids.delete(id);
  setState({ selection: { ...selection, [kind]: ids } });
}

function onNodesChange(changes: NodeChangeset<CanvasNode>): void {
  applySelection("nodes", changes.getByType("select"));
  const moves = changes
    .getByType("position")
    .flatMap(({ id, position }) => (position ? [[id, position] as const] : []));
  if (moves.length) moveNodes(new Map(moves));
}

const onEdgesChange = (changes: EdgeChangeset<CanvasEdge>) =>
  applySelection("edges", changes.getByType("select"));
const onConnect = ({ source, sourceHandle, target }: Connection) =>
  connect(source, exitOf(sourceHandle), target);
const onNodeClick = (_event: ReactMouseEvent, node: CanvasNode) => reveal(node.id);

function nodeAt(point: Point): Point {
  const { x, y } = toFlowPoint(point);
  return { x: x - NODE_WIDTH / 2, y: y - HEADER / 2 };
}

function openPicker(at: Point, after?: Placement["after"]): void {
  if (isEditable(getState())) setState({ picker: { at, position: nodeAt(at), after } });
}

/** A connection dropped anywhere on a node joins it; one dropped on empty space asks what to add there. */
function onConnectEnd(
  event: MouseEvent | TouchEvent,
  { isValid, fromNode, fromHandle }: FinalConnectionState,
): void {
  const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
  if (isValid || !fromNode || !pointer) return;
  const under = document.elementFromPoint(pointer.clientX, pointer.clientY);
  const targetId = under?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
  const target = getState().draft.flow.nodes.find(({ id }) => id === targetId);
  const after = { source: fromNode.id, exit: exitOf(fromHandle?.id) };
  if (target) {
    if (target.id !== after.source && !stepOf(target).entry) connect(after.source, after.exit, target.id);
  } else if (under?.closest(".react-flow")) openPicker({ x: pointer.clientX, y: pointer.clientY }, after);
}

function onEmptySpace(event: ReactMouseEvent | MouseEvent): void {
  if (!(event.target as Element).classList.contains("react-flow__pane")) return;
  event.preventDefault();
  openPicker({ x: event.clientX, y: event.clientY });
}

function onDrop(event: DragEvent): void {
  event.preventDefault();
  const [type, file] = [event.dataTransfer.getData(DRAGGED_STEP), event.dataTransfer.files[0]];
  if (!isEditable(getState())) return;
  if (type) addNode(stepOf({ type }), { position: nodeAt({ x: event.clientX, y: event.clientY }) });
  else if (file) attempt(importFile(file));
}

function onInit(instance: ReactFlowInstance<CanvasNode, CanvasEdge>): void {
  attach(instance);
  instance.setViewport(openingView());
}

const onDragOver = (event: DragEvent) => event.preventDefault();

export function Canvas() {
  const flow = useBuilder(shownFlow);
  const selection = useBuilder((state) => state.selection);
  const editable = useBuilder(isEditable);
  const isFar = useViewportStore((state) => state.transform[2] < LEGIBLE_ZOOM);
  const drawn = useRef<Elements>({ nodes: [], edges: [] });
  drawn.current = useMemo(() => elementsOf(flow, selection, drawn.current), [flow, selection]);
  return (
    <main className={isFar ? "canvas far" : "canvas"} aria-label="Canvas">
      <ReactFlow
        nodes={drawn.current.nodes}
        edges={drawn.current.edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onInit={onInit}
        onNodesChange={onNodesChange}
        onEdgesChange={onEdgesChange}
        onNodeClick={onNodeClick}
        onNodeDragStop={endGesture}
        onSelectionDragStop={endGesture}
        onConnect={onConnect}
        onConnectEnd={onConnectEnd}
        onDoubleClick={onEmptySpace}
        onPaneContextMenu={onEmptySpace}
        onDragOver={onDragOver}
        onDrop={onDrop}
        nodesDraggable={editable}
        nodesConnectable={editable}
        selectNodesOnDrag={false}
        selectionMode={SelectionMode.Partial}
        multiSelectionKeyCode={MULTI_SELECT}
        elevateEdgesOnSelect={false}
        deleteKeyCode={null}
        connectOnClick={false}
        zoomOnDoubleClick={false}
        panOnScroll
        snapToGrid
        snapGrid={SNAP}
        minZoom={MIN_ZOOM}
        maxZoom={1.5}
        onlyRenderVisibleElements={flow.nodes.length > MANY_NODES}
      >
        <Background gap={GRID * 2} size={1.2} />
        {flow.nodes.length > 3 && <MiniMap pannable zoomable width={132} height={96} nodeBorderRadius={12} />}
        <CanvasTools />
        <CanvasCaption />
      </ReactFlow>
    </main>
  );
}

/** Moves the canvas's view from anywhere. Moves wait a frame, since opening a panel changes the canvas's size. */

import { getViewportForBounds, type ReactFlowInstance, type Rect, type Viewport } from "@xyflow/react";
import { entryOf } from "../flow/catalog";
import { shapeOf } from "../flow/shape";
import { getState, shownFlow } from "../store/store";
import type { Flow, FlowNode, Point } from "../types";

type View = Pick<ReactFlowInstance, "getViewport" | "setViewport" | "screenToFlowPosition">;

export const MIN_ZOOM = 0.1;
const READABLE_ZOOM = 0.5;
const FOCUSED_ZOOM = 0.85;
const MARGIN = 68;
let view: View | undefined;

export function attach(instance: View): void {
  view = instance;
}

const frame = (): DOMRect =>
  document.querySelector(".canvas")?.getBoundingClientRect() ?? new DOMRect(0, 0, 800, 600);

function boxOf(node: FlowNode): Rect {
  const { width, height } = shapeOf(node);
  return { ...node.position, width, height };
}

export function boundsOf(flow: Flow): Rect {
  const boxes = flow.nodes.map(boxOf);
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

/** The whole flow if it fits at `minZoom`; otherwise its beginning, large enough to read. */
function viewOf(flow: Flow, minZoom: number): Viewport {
  const { width, height } = frame();
  const first = entryOf(flow) ?? flow.nodes[0];
  if (!first) return { x: 0, y: 0, zoom: 1 };
  const bounds = boundsOf(flow);
  const whole = getViewportForBounds(bounds, width, height, MIN_ZOOM, 1, `${MARGIN}px`);
  if (whole.zoom >= minZoom && flow.nodes.length > 1) return whole;
  const zoomForWidth = Math.min((width - MARGIN) / bounds.width, flow.nodes.length > 1 ? 0.85 : 1);
  const [across, zoom] = zoomForWidth >= minZoom ? [bounds, zoomForWidth] : [boxOf(first), 0.8];
  return { x: width / 2 - (across.x + across.width / 2) * zoom, y: MARGIN - first.position.y * zoom, zoom };
}

function move(to: () => Viewport | undefined, duration = 200): void {
  requestAnimationFrame(() => {
    const viewport = to();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (viewport) view?.setViewport(viewport, { duration: still ? 0 : duration, interpolate: "linear" });
  });
}

export const openingView = (): Viewport => viewOf(shownFlow(getState()), READABLE_ZOOM);
export const fitFlow = (): void => move(openingView);
export const fitNodes = (nodes: FlowNode[]): void => move(() => viewOf({ nodes, edges: [] }, READABLE_ZOOM));
export const fitEverything = (): void => move(() => viewOf(shownFlow(getState()), MIN_ZOOM));

/** Brings a node into view, moving as little as possible. */
export function reveal(nodeId: string): void {
  move(() => {
    const node = shownFlow(getState()).nodes.find(({ id }) => id === nodeId);
    if (!node || !view) return undefined;
    const [box, size, { x, y, zoom }] = [boxOf(node), frame(), view.getViewport()];
    const shift = (start: number, length: number, room: number, margin: number) =>
      start < margin ? margin - start : Math.min(0, room - margin - start - length);
    const dx = shift(box.x * zoom + x, box.width * zoom, size.width, 16);
    const dy = shift(box.y * zoom + y, box.height * zoom, size.height, MARGIN + 16);
    return dx || dy ? { x: x + dx, y: y + dy, zoom } : undefined;
  });
}

/** Puts a node in the middle of the view, large enough to read. */
export function focusOn(nodeId: string | null | undefined): void {
  move(() => {
    const node = shownFlow(getState()).nodes.find(({ id }) => id === nodeId);
    if (!node || !view) return undefined;
    const zoom = Math.max(view.getViewport().zoom, FOCUSED_ZOOM);
    return getViewportForBounds(boxOf(node), frame().width, frame().height, zoom, zoom, 0);
  });
}

export const toFlowPoint = (point: Point): Point => view?.screenToFlowPosition(point) ?? point;

export function centreOnScreen(): Point {
  const { left, top, width, height } = frame();
  return { x: left + width / 2, y: top + height / 2 };
}

export const centreOfView = (): Point => toFlowPoint(centreOnScreen());

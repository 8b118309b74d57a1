import {
  BaseEdge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  type Node,
  useNodesStore,
} from "@xyflow/react";
import { Plus, Trash2 } from "lucide-react";
import { memo } from "react";
import { ERROR } from "../flow/exits";
import { deleteSelection } from "../store/editing";
import { isEditable, setState, useBuilder } from "../store/store";
import type { Point } from "../types";
import { IconButton } from "../ui/IconButton";
import type { CanvasEdge } from "./elements";

const CLEARANCE = 24;
const RADIUS = 12;

function rounded(points: Point[]): string {
  const toward = (from: Point, to: Point) => {
    const share = Math.min(0.5, RADIUS / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const parts = points.map((point, n) => {
    const [before, after] = [points[n - 1], points[n + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x} ${point.y}`;
    return `L${toward(point, before)} Q${point.x} ${point.y} ${toward(point, after)}`;
  });
  return parts.join(" ");
}

type Span = [left: number, right: number];

const spanOf = ({ position, width = 0 }: Node): Span => [position.x, position.x + width];

/** `x` if none of the spans covers it, or else the first free place beside it, on the side closer to `near`. */
function clearOf(spans: Span[], x: number, near: number): number {
  const covers = ([left, right]: Span, at: number) => left - RADIUS < at && at < right + RADIUS;
  let [left, right] = [x, x];
  for (const span of spans.toSorted((a, b) => b[1] - a[1]))
    if (covers(span, left)) left = span[0] - CLEARANCE;
  for (const span of spans.toSorted((a, b) => a[0] - b[0]))
    if (covers(span, right)) right = span[1] + CLEARANCE;
  return near - left < right - near ? left : right;
}

/** An edge that leads back up passes between its two nodes if there is room, and otherwise beside both. */
function loopPath(
  from: Point,
  to: Point,
  link: { source: string; target: string },
  nodes: Node[],
  fromSide: boolean,
): [string, number, number] {
  const [source = [0, 0], target = [0, 0]] = [link.source, link.target].flatMap((id) =>
    nodes.filter((node) => node.id === id).map(spanOf),
  );
  const offCentre = Math.round(from.x - (source[0] + source[1]) / 2);
  const leansLeft = offCentre ? offCentre < 0 : source[0] < target[0];
  let x = Math.max(source[1], target[1]) + CLEARANCE;
  if (target[0] - source[1] > CLEARANCE) x = (target[0] + source[1]) / 2;
  else if (!fromSide && source[0] - target[1] > CLEARANCE) x = (source[0] + target[1]) / 2;
  else if (!fromSide && leansLeft) x = Math.min(source[0], target[0]) - CLEARANCE;
  const [below, above] = [fromSide ? from.y : from.y + 18, to.y - 22];
  const passed = nodes.filter(({ position: { y }, height = 0 }) => y < below && y + height > above);
  x = clearOf(passed.map(spanOf), x, from.x);
  const corners = [
    { x, y: below },
    { x, y: above },
    { x: to.x, y: above },
  ];
  return [
    rounded([from, ...(fromSide ? [] : [{ x: from.x, y: below }]), ...corners, to]),
    x,
    (below + above) / 2,
  ];
}

/** An error route drops below its node's row before it crosses, lest it seem to enter a neighbour. */
function errorPath(from: Point, to: Point): [string, number, number] {
  const x = to.x > from.x && to.x < from.x + 2 * CLEARANCE ? to.x : from.x + CLEARANCE;
  const above = Math.max(from.y, to.y - 30);
  const corners = [
    { x, y: from.y },
    { x, y: above },
    { x: to.x, y: above },
  ];
  return [rounded([from, ...corners, to]), x, Math.min((from.y + above) / 2, from.y + 72)];
}

export const LinkEdge = memo(function LinkEdge(props: EdgeProps<CanvasEdge>) {
  const { id, data, selected, sourceX, sourceY, targetX, targetY } = props;
  // Only an edge that leads back up is drawn again when other nodes move.
  const nodes = useNodesStore((state) => (targetY < sourceY + 4 ? state.nodes : null));
  const mark = useBuilder((state) => state.overlay?.edges.get(id));
  const showsTools = useBuilder((state) => selected && isEditable(state) && state.selection.nodes.size === 0);
  const onError = data?.link.exit === ERROR;
  const [from, to] = [
    { x: sourceX, y: sourceY },
    { x: targetX, y: targetY },
  ];
  const forward = () => (onError ? errorPath(from, to) : getBezierPath(props));
  const [path, x, y] = nodes ? loopPath(from, to, props, nodes, onError) : forward();
  const kind = onError ? "on-error" : data?.link.offersTool ? "offers-tool" : "";
  const label = mark?.badge ?? { "on-error": "on error", "offers-tool": "may call", "": "" }[kind];
  const place = { transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` };
  return (
    <g className={`link ${kind}`} data-tone={mark?.tone}>
      <BaseEdge path={path} style={mark?.weight ? { strokeWidth: 1.5 + 4.5 * mark.weight } : undefined} />
      <path className="arrow" d={`M${targetX - 4.5} ${targetY - 4}h9l-4.5 8z`} />
      {(showsTools || label) && (
        <EdgeLabelRenderer>
          {showsTools ? (
            <div className="link-tools floating nodrag nopan" style={place}>
              <IconButton
                icon={Plus}
                label="Insert a step here"
                onClick={(event) =>
                  setState({ picker: { at: { x: event.clientX, y: event.clientY }, onEdge: id } })
                }
              />
              <IconButton icon={Trash2} label="Delete the edge" onClick={deleteSelection} />
            </div>
          ) : (
            <div className={`link-label ${kind}`} data-tone={mark?.tone} style={place}>
              {label}
            </div>
          )}
        </EdgeLabelRenderer>
      )}
    </g>
  );
});

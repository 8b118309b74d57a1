import { useEffect, useMemo } from "react";
import { fitFlow, fitNodes, reveal } from "../canvas/viewport";
import { titleOf } from "../flow/catalog";
import { asText, isBlank } from "../json";
import { select, useOverlay } from "../store/store";
import type { Flow } from "../types";
import { counted } from "../words";
import { difference, type NodeChange } from "./difference";

export function FieldChange({ title, before, after }: NodeChange["fields"][number]) {
  return (
    <span>
      <small>{title}</small>
      {!isBlank(before) && <del>{asText(before)}</del>}
      {!isBlank(after) && <ins>{asText(after)}</ins>}
    </span>
  );
}

/** Draws the difference between two flows on the canvas, and lists it. */
export function Comparison({ older, newer, caption }: { older: Flow; newer: Flow; caption: string }) {
  const { overlay, nodes, edges } = useMemo(() => {
    const found = difference(older, newer);
    return { ...found, overlay: { ...found.overlay, caption } };
  }, [older, newer, caption]);
  useOverlay(overlay);
  useEffect(() => {
    select();
    const marked = overlay.flow?.nodes.filter(({ id }) => overlay.nodes.has(id)) ?? [];
    if (marked.length) fitNodes(marked);
    else fitFlow();
  }, [overlay]);
  const edgeNotes = [
    edges.added && `${counted(edges.added, "edge")} added`,
    edges.removed && `${counted(edges.removed, "edge")} removed`,
  ].filter(Boolean);
  return (
    <div className="changes">
      {nodes.map(({ node, tone, fields }) => (
        <button
          key={node.id}
          type="button"
          className="change"
          data-tone={tone}
          onClick={() => reveal(node.id)}
        >
          <strong>
            {titleOf(node)} <small>{tone}</small>
          </strong>
          {fields.map((field) => (
            <FieldChange key={field.title} {...field} />
          ))}
        </button>
      ))}
      {edgeNotes.length > 0 && <p className="hint">{edgeNotes.join(", ")}.</p>}
      {nodes.length + edgeNotes.length === 0 && <p className="hint">The nodes and edges are the same.</p>}
    </div>
  );
}

import { LocateFixed } from "lucide-react";
import { titleOf } from "../flow/catalog";
import { jumpTo } from "../store/editing";
import { shownFlow, useBuilder } from "../store/store";

/** A node's title, which leads to it. One that is not on the canvas is only named. */
export function NodeLink({ nodeId }: { nodeId: string | null }) {
  const title = useBuilder((state) => {
    const node = shownFlow(state).nodes.find(({ id }) => id === nodeId);
    return node && titleOf(node);
  });
  if (!nodeId || !title) return nodeId && <code>{nodeId}</code>;
  return (
    <button type="button" className="text-button" title="Show the node" onClick={() => jumpTo(nodeId)}>
      <LocateFixed /> {title}
    </button>
  );
}

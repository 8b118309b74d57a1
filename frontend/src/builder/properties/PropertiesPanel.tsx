import { Copy, Trash2, X } from "lucide-react";
import { memo } from "react";
import { useShallow } from "zustand/shallow";
import { stepOf } from "../flow/catalog";
import { asText } from "../json";
import { deleteSelection, duplicateSelection, selectedNode, setFields } from "../store/editing";
import { getState, isEditable, select, useBuilder } from "../store/store";
import type { FlowNode } from "../types";
import { IconButton } from "../ui/IconButton";
import { StepIcon } from "../ui/icons";
import { BotSettings } from "./BotSettings";
import { Hint } from "./Field";
import { NodeForm } from "./NodeForm";

const NodePanel = memo(function NodePanel({ node }: { node: FlowNode }) {
  const editable = useBuilder(isEditable);
  const step = stepOf(node);
  return (
    <aside className="panel properties" aria-label="Properties">
      <div className="panel-header">
        <StepIcon step={step} />
        <input
          className="title-input"
          aria-label="Label"
          title={step.schema.properties?.label?.description ?? "Name this node"}
          placeholder={step.label}
          readOnly={!editable}
          value={asText(node.data.label)}
          onChange={(event) => setFields(node.id, { label: event.target.value || undefined })}
        />
        {editable && !step.entry && (
          <IconButton icon={Copy} label="Duplicate the node" onClick={duplicateSelection} />
        )}
        {editable && <IconButton icon={Trash2} label="Delete the node" onClick={deleteSelection} />}
        <IconButton icon={X} label="Close properties" onClick={() => select()} />
      </div>
      <div className="panel-body">
        <fieldset className="form" disabled={!editable}>
          <Hint text={step.description} />
          <NodeForm node={node} />
          {step.entry && <BotSettings />}
        </fieldset>
      </div>
    </aside>
  );
});

export function PropertiesPanel() {
  // Watching the id and the data alone keeps a drag from drawing the form again on every frame.
  const [id, data] = useBuilder(
    useShallow((state) => {
      const node = state.overlay?.flow ? undefined : selectedNode(state);
      return [node?.id, node?.data] as const;
    }),
  );
  const node = data && selectedNode(getState());
  return node ? <NodePanel key={id} node={node} /> : null;
}

import { Panel, useReactFlow, useViewportStore } from "@xyflow/react";
import { Maximize, Network, Plus, Redo2, Undo2, ZoomIn, ZoomOut } from "lucide-react";
import { memo } from "react";
import { tidy } from "../store/editing";
import { redo, undo } from "../store/history";
import { isEditable, setState, useBuilder } from "../store/store";
import { IconButton } from "../ui/IconButton";
import { MOD } from "../words";
import { centreOnScreen, fitEverything } from "./viewport";

export function openPickerInMiddle(): void {
  const { x, y } = centreOnScreen();
  setState({ picker: { at: { x: x - 140, y: y - 200 } } });
}

export const CanvasTools = memo(function CanvasTools() {
  const { zoomIn, zoomOut, zoomTo } = useReactFlow();
  const percent = useViewportStore((state) => Math.round(state.transform[2] * 100));
  const editable = useBuilder(isEditable);
  const canUndo = useBuilder((state) => state.past.length > 0);
  const canRedo = useBuilder((state) => state.future.length > 0);
  return (
    <Panel position="bottom-left" className="canvas-tools floating">
      {editable && (
        <>
          <IconButton icon={Plus} label="Add a step" keys="/" onClick={openPickerInMiddle} />
          <IconButton icon={Undo2} label="Undo" keys={`${MOD} Z`} disabled={!canUndo} onClick={undo} />
          <IconButton icon={Redo2} label="Redo" keys={`${MOD} Shift Z`} disabled={!canRedo} onClick={redo} />
          <IconButton icon={Network} label="Tidy up" keys="L" onClick={tidy} />
          <hr />
        </>
      )}
      <IconButton icon={ZoomOut} label="Zoom out" onClick={() => zoomOut()} />
      <button type="button" className="zoom" title="Actual size" onClick={() => zoomTo(1)}>
        {percent}%
      </button>
      <IconButton icon={ZoomIn} label="Zoom in" onClick={() => zoomIn()} />
      <IconButton icon={Maximize} label="Fit the flow" keys="F" onClick={fitEverything} />
    </Panel>
  );
});

/** What an overlay shows, or how to begin. */
export const CanvasCaption = memo(function CanvasCaption() {
  const caption = useBuilder((state) => state.overlay?.caption);
  const count = useBuilder((state) => (isEditable(state) ? state.draft.flow.nodes.length : Infinity));
  if (caption) {
    return (
      <Panel position="top-center" className="canvas-caption floating">
        {caption}
      </Panel>
    );
  }
  if (count > 1) return null;
  return (
    <div className="canvas-hint">
      <strong>{count ? "What happens next?" : "Every flow begins with a Start"}</strong>
      {count
        ? "Drag from the dot under the node into empty space, or pick a step from the list."
        : "Drag it here from the list of steps."}
    </div>
  );
});

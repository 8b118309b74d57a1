import { ReactFlowProvider } from "@xyflow/react";
import { Canvas } from "./canvas/Canvas";
import { Palette, StepPicker } from "./canvas/StepList";
import { Dialogs } from "./dialogs/Dialogs";
import { PANELS } from "./panels";
import { PropertiesPanel } from "./properties/PropertiesPanel";
import { isEditable, useBuilder } from "./store/store";
import { TopBar } from "./TopBar";
import { Toast } from "./ui/Toast";

export function App() {
  const panel = useBuilder((state) => state.panel);
  const dialog = useBuilder((state) => state.dialog);
  const editable = useBuilder(isEditable);
  const SidePanel = panel && PANELS[panel];
  return (
    <>
      <TopBar />
      <div className="workspace">
        {editable && !panel && <Palette />}
        <ReactFlowProvider>
          <Canvas />
        </ReactFlowProvider>
        <PropertiesPanel />
        {SidePanel && <SidePanel />}
      </div>
      <StepPicker />
      {dialog ? <Dialogs dialog={dialog} /> : <Toast />}
    </>
  );
}

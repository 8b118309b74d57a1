import { ReactFlowProvider } from "@xyflow/react";
import { useEffect } from "react";
import { Canvas } from "./canvas/Canvas";
import { Palette, StepPicker } from "./canvas/StepList";
import { Dialogs } from "./dialogs/Dialogs";
import { PANELS } from "./panels";
import { PropertiesPanel } from "./properties/PropertiesPanel";
import { isEditable, setState, useBuilder } from "./store/store";
import { TopBar } from "./TopBar";

function Toast() {
  const toast = useBuilder((state) => state.toast);
  useEffect(() => {
    if (!toast) return;
    const timer = setTimeout(() => setState({ toast: null }), toast.isError ? 8000 : 3000);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <div className="toasts" role="status">
      {toast && <div className={toast.isError ? "toast failure" : "toast"}>{toast.text}</div>}
    </div>
  );
}

export function App() {
  const panel = useBuilder((state) => state.panel);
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
      <Dialogs />
      <Toast />
    </>
  );
}

/** The side panels. A new one is a name in `PanelName`, an entry here and a button in the top bar. */

import type { ComponentType } from "react";
import { ProblemsPanel } from "./ProblemsPanel";
import { PreviewPanel } from "./preview/PreviewPanel";
import { openPreview } from "./preview/session";
import { attempt } from "./store/saving";
import { getState, type PanelName, setState } from "./store/store";
import { VersionsPanel } from "./versions/VersionsPanel";

export const PANELS: Record<PanelName, ComponentType> = {
  problems: ProblemsPanel,
  preview: PreviewPanel,
  versions: VersionsPanel,
};

export function togglePanel(name: PanelName): void {
  if (getState().panel === name) setState({ panel: null });
  else if (name === "preview") attempt(openPreview());
  else setState({ panel: name });
}

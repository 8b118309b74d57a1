/** The side panels. A new one is a name in `PanelName`, an entry here and a button in the top bar. */

import type { ComponentType } from "react";
import { AnalyticsPanel } from "./analytics/AnalyticsPanel";
import { ProblemsPanel } from "./ProblemsPanel";
import { PreviewPanel } from "./preview/PreviewPanel";
import { openPreview } from "./preview/session";
import { ReplayPanel } from "./review/ReplayPanel";
import { ReviewPanel } from "./review/ReviewPanel";
import { ConversationPanel } from "./stepping/ConversationPanel";
import { attempt } from "./store/saving";
import { getState, NOTHING, type PanelName, setState } from "./store/store";
import { TestsPanel } from "./testing/TestsPanel";
import { ConflictPanel } from "./versions/ConflictPanel";
import { VersionsPanel } from "./versions/VersionsPanel";

export const PANELS: Record<PanelName, ComponentType> = {
  problems: ProblemsPanel,
  preview: PreviewPanel,
  versions: VersionsPanel,
  conflict: ConflictPanel,
  tests: TestsPanel,
  replay: ReplayPanel,
  review: ReviewPanel,
  analytics: AnalyticsPanel,
  conversation: ConversationPanel,
};

export function togglePanel(name: PanelName): void {
  if (getState().panel === name) setState({ panel: null });
  else if (name === "preview") attempt(openPreview());
  else setState({ panel: name, selection: NOTHING });
}

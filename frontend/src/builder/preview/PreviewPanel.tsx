import { RotateCcw } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { reveal } from "../canvas/viewport";
import { attempt } from "../store/saving";
import { useBuilder, useOverlay } from "../store/store";
import { runAlike } from "../store/validation";
import { IconButton } from "../ui/IconButton";
import { Segments } from "../ui/Segments";
import { SidePanel } from "../ui/SidePanel";
import { Conversation } from "./Conversation";
import { DataTab } from "./DataTab";
import { pathOverlay } from "./path";
import { restartPreview } from "./session";
import type { Preview } from "./types";

const restart = () => attempt(restartPreview());

/** Lights the path up to the step being inspected, or else the whole of it, and keeps its end in view. */
function usePath({ draft, steps, waits }: Preview, inspected: number | null): void {
  const [overlay, focus] = useMemo(() => {
    const shown = inspected === null ? steps : steps.slice(0, inspected + 1);
    const last = shown.findLast(({ botId }) => !botId)?.nodeId;
    const waiting = inspected === null ? waits.map(({ nodeId }) => nodeId) : [];
    const current = waiting.length && !shown.at(-1)?.botId ? waiting : last ? [last] : [];
    return [pathOverlay(draft.flow, shown, current), current[0]] as const;
  }, [draft, steps, waits, inspected]);
  useOverlay(overlay);
  useEffect(() => {
    if (focus) reveal(focus);
  }, [focus]);
}

function Session({ preview }: { preview: Preview }) {
  const [tab, setTab] = useState<"chat" | "data">("chat");
  const [inspected, inspect] = useState<number | null>(null);
  const outdated = useBuilder((state) => !runAlike(preview.draft, state.draft));
  usePath(preview, tab === "data" ? inspected : null);
  return (
    <SidePanel
      title="Preview"
      tools={
        <>
          <Segments label="View" choices={{ chat: "Chat", data: "Data" }} value={tab} onChange={setTab} />
          <IconButton icon={RotateCcw} label="Restart the preview" onClick={restart} />
        </>
      }
    >
      {outdated && (
        <p className="banner">
          You have edited the bot since this chat began.
          <button type="button" className="text-button" onClick={restart}>
            Restart
          </button>
        </p>
      )}
      {tab === "chat" ? (
        <Conversation preview={preview} />
      ) : (
        <DataTab flow={preview.draft.flow} steps={preview.steps} inspected={inspected} onInspect={inspect} />
      )}
    </SidePanel>
  );
}

export function PreviewPanel() {
  const preview = useBuilder((state) => state.preview);
  return preview && <Session preview={preview} />;
}

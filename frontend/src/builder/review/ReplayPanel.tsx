import { RotateCcw } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { focusOn } from "../canvas/viewport";
import { getState, useBuilder, useOverlay } from "../store/store";
import { runAlike } from "../store/validation";
import { IconButton } from "../ui/IconButton";
import { SidePanel } from "../ui/SidePanel";
import { useLoaded } from "../ui/useLoaded";
import { Verdict } from "../ui/Verdict";
import { ReplayReport } from "./ReplayReport";
import { replayMarks, runReplay } from "./replay";

/** Replay on its own. It can take seconds, so after an edit it runs again only when asked. */
export function ReplayPanel() {
  const botId = useBuilder(({ stored }) => (stored?.liveVersion ? stored.id : null));
  const [{ draft, number }, setRun] = useState({ draft: getState().draft, number: 1 });
  const again = () => setRun({ draft: getState().draft, number: number + 1 });
  const outdated = useBuilder((state) => !runAlike(draft, state.draft));
  const { data, error } = useLoaded(botId && `${number}`, () => runReplay(botId ?? "", draft));
  useOverlay(useMemo(() => ({ nodes: new Map(replayMarks(data)), edges: new Map() }), [data]));
  useEffect(() => focusOn(data?.byNode[0]?.nodeId), [data]);
  return (
    <SidePanel
      title="Replay"
      className="wide"
      tools={botId && <IconButton icon={RotateCcw} label="Replay again" onClick={again} />}
    >
      {botId && outdated && (
        <p className="banner">
          You have edited the bot since this replay.
          <button type="button" className="text-button" onClick={again}>
            Run it again
          </button>
        </p>
      )}
      <div className="panel-body">
        {botId && !data && !error ? (
          <Verdict tone="busy">Replaying recent conversations…</Verdict>
        ) : (
          <ReplayReport data={data} error={error} />
        )}
      </div>
      <p className="panel-note">
        Real conversations run on the canvas's flow, with their recorded results. Nothing outside is called.
      </p>
    </SidePanel>
  );
}

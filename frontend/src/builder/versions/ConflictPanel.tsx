/** After a stale save: what saving all the same would change in the other person's version. */

import { useMemo } from "react";
import { get } from "../api";
import { mergedSettings } from "../store/merging";
import { adopt, botPath, draftOf, saveAfter } from "../store/saving";
import { setState, useBuilder } from "../store/store";
import type { StoredBot } from "../types";
import { SidePanel } from "../ui/SidePanel";
import { useLoaded } from "../ui/useLoaded";
import { Comparison } from "./Comparison";
import { SettingChanges } from "./SettingChanges";

function Choice({ newest }: { newest: StoredBot }) {
  const mine = useBuilder((state) => state.draft);
  const base = useBuilder((state) => state.saved.settings);
  const theirs = useMemo(() => draftOf(newest), [newest]);
  const choose = (action: () => void) => () => {
    setState({ panel: null });
    action();
  };
  return (
    <>
      <div className="panel-body form">
        <p>Saving yours would change theirs as follows.</p>
        <SettingChanges
          older={theirs.settings}
          newer={mergedSettings(base, mine.settings, theirs.settings)}
        />
        <Comparison
          older={theirs.flow}
          newer={mine.flow}
          caption={`Changes from version ${newest.version} to yours`}
        />
      </div>
      <div className="decision">
        <p className="hint">Their flow stays in the history. Settings and tests have none.</p>
        <button type="button" className="button" onClick={choose(() => adopt(newest))}>
          Load theirs
        </button>
        <button type="button" className="button primary" onClick={choose(() => saveAfter(newest))}>
          Save mine as a draft
        </button>
      </div>
    </>
  );
}

export function ConflictPanel() {
  const botId = useBuilder((state) => state.stored?.id ?? "");
  const { data: newest, error } = useLoaded(botId, () => get<StoredBot>(botPath(botId)));
  return (
    <SidePanel title="Conflict" className="wide">
      <p className="banner" role="alert">
        Someone else saved first, so nothing was saved. Close this panel to go back to your edits.
      </p>
      {newest ? <Choice newest={newest} /> : <p className="empty">{error ?? "Loading…"}</p>}
    </SidePanel>
  );
}

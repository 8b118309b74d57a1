import { History } from "lucide-react";
import { useState } from "react";
import { getAll } from "../api";
import { page } from "../page";
import { publishVersion } from "../review/publishing";
import { attempt, botPath, replaceDraft } from "../store/saving";
import { getState, notify, setState, useBuilder } from "../store/store";
import type { Flow, Version } from "../types";
import { SidePanel } from "../ui/SidePanel";
import { useLoaded } from "../ui/useLoaded";
import { moment } from "../words";
import { Comparison } from "./Comparison";
import { useVersionFlow } from "./useVersionFlow";

const CANVAS = 0;
const nameOf = (version: number) => (version === CANVAS ? "the canvas" : `version ${version}`);

function useFlow(botId: string, version: number): { data?: Flow; error?: string } {
  const onCanvas = useBuilder((state) => state.draft.flow);
  const loaded = useVersionFlow(botId, version === CANVAS ? null : version);
  return version === CANVAS ? { data: onCanvas } : loaded;
}

function restore(flow: Flow, version: number): void {
  replaceDraft({ flow, settings: getState().draft.settings });
  setState({ panel: null });
  notify(`Version ${version} is on the canvas. Undo brings back what was there.`);
}

function VersionDetails({
  botId,
  version: { version, live },
  all,
}: {
  botId: string;
  version: Version;
  all: Version[];
}) {
  const [other, setOther] = useState(CANVAS);
  const [own, theirs] = [useFlow(botId, version), useFlow(botId, other)];
  const liveVersion = all.find((candidate) => candidate.live)?.version ?? 0;
  const ownIsOlder = other === CANVAS || other > version;
  const [from, to] = ownIsOlder ? [version, other] : [other, version];
  const flow = own.data;
  return (
    <div className="step-details">
      {page.canEdit && (
        <div className="actions">
          {!live && (
            <button
              type="button"
              className="button primary"
              disabled={!flow}
              onClick={() => flow && attempt(publishVersion(version, flow))}
            >
              {version < liveVersion ? "Roll back to this" : "Make this live"}
            </button>
          )}
          <button
            type="button"
            className="button"
            disabled={!flow}
            onClick={() => flow && restore(flow, version)}
          >
            Edit from here
          </button>
        </div>
      )}
      <label className="inline-label">
        Compare with
        <select value={other} onChange={(event) => setOther(Number(event.target.value))}>
          {[CANVAS, ...all.map((candidate) => candidate.version).filter((number) => number !== version)].map(
            (number) => (
              <option key={number} value={number}>
                {nameOf(number)}
              </option>
            ),
          )}
        </select>
      </label>
      {(own.error ?? theirs.error) && <p className="problem error">{own.error ?? theirs.error}</p>}
      {flow && theirs.data && (
        <Comparison
          older={ownIsOlder ? flow : theirs.data}
          newer={ownIsOlder ? theirs.data : flow}
          caption={`Changes from ${nameOf(from)} to ${nameOf(to)}`}
        />
      )}
    </div>
  );
}

export function VersionsPanel() {
  const stored = useBuilder((state) => state.stored);
  const [open, setOpen] = useState<number | null>(null);
  const { data: versions, error } = useLoaded(stored && JSON.stringify(stored), () =>
    getAll<Version>(`${botPath(stored?.id ?? "")}/versions`),
  );
  return (
    <SidePanel title="Versions">
      {error && <p className="empty">{error}</p>}
      {!stored || versions?.length === 0 ? (
        <div className="empty">
          <History />
          <strong>No versions yet</strong>
          Each save that changes the flow adds one.
        </div>
      ) : (
        <>
          <ol className="panel-body list">
            {versions?.map((entry) => (
              <li key={entry.version}>
                <button
                  type="button"
                  className="list-row"
                  aria-expanded={open === entry.version}
                  onClick={() => setOpen(open === entry.version ? null : entry.version)}
                >
                  <span>
                    <strong>Version {entry.version}</strong>
                    <small>{[moment(entry.createdAt), entry.author].filter(Boolean).join(" · ")}</small>
                  </span>
                  {entry.live && <span className="pill live">Live</span>}
                </button>
                {open === entry.version && (
                  <VersionDetails botId={stored.id} version={entry} all={versions} />
                )}
              </li>
            ))}
          </ol>
          <p className="panel-note">Conversations under way finish on the version they began with.</p>
        </>
      )}
    </SidePanel>
  );
}

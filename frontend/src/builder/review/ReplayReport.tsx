import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { focusOn } from "../canvas/viewport";
import { Meter } from "../ui/Meter";
import { NodeLink } from "../ui/NodeLink";
import { Verdict } from "../ui/Verdict";
import { counted, moment } from "../words";
import { replayVerdict } from "./replay";
import { SideBySide } from "./SideBySide";
import type { Checked, Replay, ReplayedConversation } from "./types";

const FIRST_SHOWN = 4;

/** A conversation goes by what its user said. */
function nameOf({ turns }: ReplayedConversation): string {
  const said = turns.flatMap(({ user }) => user ?? []);
  return said.length ? `“${said.join(" · ")}”` : "Opened, with no message";
}

interface GroupProps {
  nodeId: string | null;
  count: number;
  conversations: ReplayedConversation[];
  open: string | null;
  onOpen: (sessionId: string | null) => void;
}

function AtNode({ nodeId, count, conversations, open, onOpen }: GroupProps) {
  const [all, setAll] = useState(false);
  const shown = all ? conversations : conversations.slice(0, FIRST_SHOWN);

  function toggle(sessionId: string) {
    onOpen(open === sessionId ? null : sessionId);
    focusOn(nodeId);
  }

  return (
    <div className="finding">
      <div className="finding-header">
        {nodeId ? <NodeLink nodeId={nodeId} /> : "At no one node"}
        <small>{counted(count, "conversation")}</small>
      </div>
      <ul>
        {shown.map((conversation, n) => {
          const { sessionId, startedAt, verdict, reason } = conversation;
          const isNews = open === sessionId || reason !== shown[n - 1]?.reason;
          return (
            <li key={sessionId}>
              <button
                type="button"
                className="list-row"
                aria-expanded={open === sessionId}
                onClick={() => toggle(sessionId)}
              >
                <ChevronRight className="chevron" />
                <span>
                  <span className="row-title">
                    <strong>{nameOf(conversation)}</strong>
                    <small>{moment(startedAt)}</small>
                  </span>
                  {isNews && (
                    <small className={open === sessionId ? "reason" : "clamped"}>
                      {verdict === "stale" && <b>Unknown from here. </b>}
                      {reason}
                    </small>
                  )}
                </span>
              </button>
              {open === sessionId && <SideBySide conversation={conversation} />}
            </li>
          );
        })}
      </ul>
      {shown.length < conversations.length ? (
        <button type="button" className="text-button more" onClick={() => setAll(true)}>
          Show {conversations.length - shown.length} more
        </button>
      ) : (
        count > shown.length && <p className="hint more">{count - shown.length} more are not shown.</p>
      )}
    </div>
  );
}

function Findings({ replay: { byNode, conversations } }: { replay: Replay }) {
  const groups = Map.groupBy(conversations, ({ nodeId }) => nodeId);
  const unplaced = groups.has(null) ? [{ nodeId: null, count: groups.get(null)?.length ?? 0 }] : [];
  const [open, setOpen] = useState(groups.get(byNode[0]?.nodeId ?? null)?.[0]?.sessionId ?? null);
  return [...byNode, ...unplaced].map((place) => (
    <AtNode
      key={place.nodeId}
      {...place}
      conversations={groups.get(place.nodeId) ?? []}
      open={open}
      onOpen={setOpen}
    />
  ));
}

export function ReplayReport({ data: replay, error }: Checked<Replay>) {
  if (!replay) {
    return (
      <section className="check-result" aria-label="Replay">
        <Verdict tone={error ? "warning" : "muted"}>
          {error ? "Replay could not run" : "Nothing is live yet"}
        </Verdict>
        <p className="hint">
          {error ?? "Once people have talked to the bot, you see here what an edit would change for them."}
        </p>
      </section>
    );
  }
  const { total, same, different, stale, outdated } = replay;
  const shares = [
    ["good", same, "the same"],
    ["warning", different, "different"],
    ["unknown", stale, "where the recording no longer applies"],
  ] as const;
  return (
    <section className="check-result" aria-label="Replay">
      <Verdict tone={!total ? "muted" : same === total ? "good" : "warning"}>{replayVerdict(replay)}</Verdict>
      {total > 0 ? (
        <>
          <Meter parts={{ good: same, warning: different, unknown: stale }} />
          <ul className="legend">
            {shares.map(
              ([part, count, label]) =>
                (count > 0 || part === "good") && (
                  <li key={part}>
                    <span data-part={part} />
                    <b>{count.toLocaleString()}</b> {label}
                  </li>
                ),
            )}
          </ul>
        </>
      ) : (
        <p className="hint">Real conversations are replayed; previews are not.</p>
      )}
      {outdated > 0 && (
        <p className="hint">
          Left out: {counted(outdated, "conversation")} that the live version cannot repeat either.
        </p>
      )}
      <Findings replay={replay} />
    </section>
  );
}

import { ExternalLink } from "lucide-react";
import { useState } from "react";
import { Bubble } from "../ui/Bubble";
import { counted, eventInWords } from "../words";
import type { ReplayedConversation, ReplayedTurn } from "./types";

function Replies({ texts, others }: { texts: string[]; others: string[] | null }) {
  if (!texts.length) return <p className="hint">Says nothing</p>;
  return texts.map((text, n) => (
    <div key={n} className={others && !others.includes(text) ? "unmatched" : undefined}>
      <Bubble from="bot" text={text} />
    </div>
  ));
}

function Turn({ turn: { event, user, before, after, differs } }: { turn: ReplayedTurn }) {
  return (
    <>
      {user === null ? (
        <p className="chat-note">{eventInWords(event)}</p>
      ) : (
        <Bubble from="user" text={user} />
      )}
      {differs ? (
        <div className="pair">
          <div data-tone="removed">
            <small>Live</small>
            <Replies texts={before} others={after} />
          </div>
          <div data-tone="added">
            <small>After the change</small>
            {after ? (
              <Replies texts={after} others={before} />
            ) : (
              <p className="unknown">Unknown: the recording no longer applies.</p>
            )}
          </div>
        </div>
      ) : (
        before.map((text, n) => <Bubble key={n} from="bot" text={text} />)
      )}
    </>
  );
}

/** Opens at the first difference, with one turn before it for context. */
export function SideBySide({ conversation: { sessionId, turns } }: { conversation: ReplayedConversation }) {
  const [whole, setWhole] = useState(false);
  const first = Math.max(
    0,
    turns.findIndex(({ differs }) => differs),
  );
  const shown = whole ? turns : turns.slice(Math.max(0, first - 1), first + 1);
  return (
    <div className="step-details">
      <div className="dialogue">
        {shown.map((turn) => (
          <Turn key={turns.indexOf(turn)} turn={turn} />
        ))}
      </div>
      {whole && first < turns.length - 1 && (
        <p className="hint">After the first difference, the recorded answers may not fit the questions.</p>
      )}
      <div className="actions spread">
        {shown.length < turns.length && (
          <button type="button" className="text-button" onClick={() => setWhole(true)}>
            Show {counted(turns.length - shown.length, "more turn")}
          </button>
        )}
        <a
          className="text-button"
          href={`?session=${encodeURIComponent(sessionId)}`}
          target="_blank"
          rel="noreferrer"
        >
          Step through it <ExternalLink />
        </a>
      </div>
    </div>
  );
}

import { Check } from "lucide-react";
import { Fragment } from "react";
import { asText } from "../json";
import { Bubble } from "../ui/Bubble";
import { NodeLink } from "../ui/NodeLink";
import { scrollTo } from "../ui/scrollTo";
import { accepted, checksOf, eventOf, expectedReplies, isSpoken, repliesByTurn, turnsOf } from "./turns";
import type { Failure, FlowTest, TestResult } from "./types";

interface Props {
  test: FlowTest;
  result?: TestResult;
  /** Absent where the test cannot be changed. */
  onAccept?: (test: FlowTest) => void;
}

export function FailureCard({ test, failure, onAccept }: Omit<Props, "result"> & { failure: Failure }) {
  const mended = onAccept && accepted(test, failure);
  return (
    <div className="failure-card">
      <p>{failure.message}</p>
      <div className="actions">
        <NodeLink nodeId={failure.nodeId} />
        {mended && (
          <button type="button" className="text-button" onClick={() => onAccept(mended)}>
            <Check /> Accept the new behaviour
          </button>
        )}
      </div>
    </div>
  );
}

/** A test as a conversation: what the bot said as far as it ran, and beyond that what it should say. */
export function TestScript({ test, result, onAccept }: Props) {
  const turns = turnsOf(test);
  const replies = result ? repliesByTurn(turns, result) : [];
  const failure = result?.failure;
  return (
    <div className="dialogue">
      {turns.map((turn, n) => {
        const checks = checksOf(turn);
        return (
          <Fragment key={n}>
            {failure?.turn === n && <p className="chat-note divider">Not reached</p>}
            {isSpoken(turn) ? (
              <Bubble
                from={turn.user == null ? "operator" : "user"}
                text={asText(turn.user ?? turn.operator)}
              />
            ) : (
              <p className="chat-note">{eventOf(turn)}</p>
            )}
            {(replies[n] ?? expectedReplies(turn)).map((text, line) => (
              <Bubble key={line} from="bot" text={text} />
            ))}
            {checks.length > 0 && (
              <ul className="checks" aria-label="Checked in this turn">
                {checks.map(([subject, value], index) => (
                  <li key={index} title={value}>
                    {subject} <b>{value}</b>
                  </li>
                ))}
              </ul>
            )}
            {failure?.turn === n + 1 && (
              <div ref={scrollTo}>
                <FailureCard test={test} failure={failure} onAccept={onAccept} />
              </div>
            )}
          </Fragment>
        );
      })}
    </div>
  );
}

/** Lets the operator play whatever a preview waits for: the outside world, the clock, a colleague. */

import { useState } from "react";
import { asText, isBlank, type JsonObject, tryParse } from "../json";
import { settle } from "./session";
import type { Wait } from "./types";

/** What a call is aimed at, in a few words. */
export function subjectOf({ kind, method, url, server, name, provider, model, query }: JsonObject): string {
  const parts = { http: [method, url], model: [provider, model], search: ["search:", query] }[
    asText(kind)
  ] ?? [server, name];
  return (
    parts
      .map((part) => asText(part))
      .join(" ")
      .trim() || asText(kind)
  );
}

function Effect({ id, call = {} }: Wait) {
  const [result, setResult] = useState<string | null>(null);
  const subject = subjectOf(call);
  const sent = call.arguments ?? call.body;
  const allow = (always: boolean) => settle(id, { allow: true, always }, `Called ${subject}.`);
  const supplied = tryParse(result ?? "");
  const value = supplied === undefined ? result : supplied;
  // What the operator types for an HTTP call is the body of its response.
  const answer = call.kind === "http" ? { status: 200, text: result, body: value } : value;
  return (
    <>
      <strong>This call is real</strong>
      <p>
        The flow is about to call <code>{subject}</code>, which may change something outside LiteBot.
      </p>
      {!isBlank(sent) && <pre>{asText(sent, 2)}</pre>}
      {result === null ? (
        <>
          <div className="actions">
            <button type="button" className="button primary" onClick={() => allow(false)}>
              Make the call
            </button>
            <button type="button" className="button" onClick={() => setResult("")}>
              Supply a result
            </button>
          </div>
          <button type="button" className="text-button" onClick={() => allow(true)}>
            Make it, and stop asking in this chat
          </button>
        </>
      ) : (
        <>
          <textarea
            className="code"
            aria-label="Result"
            placeholder={'{"id": 42}, or any text'}
            value={result}
            onChange={(event) => setResult(event.target.value)}
          />
          {supplied === undefined && /^\s*[[{]/.test(result) && (
            <p className="hint warning">This is not JSON, so it counts as plain text.</p>
          )}
          <div className="actions">
            <button
              type="button"
              className="button primary"
              onClick={() => settle(id, { result: answer }, `Supplied a result for ${subject}.`)}
            >
              Use this result
            </button>
            <button type="button" className="button" onClick={() => setResult(null)}>
              Back
            </button>
          </div>
        </>
      )}
    </>
  );
}

function Approval({ id, title }: Wait) {
  const [comment, setComment] = useState("");
  const decide = (approved: boolean) =>
    settle(id, { approved, comment }, approved ? "Approved." : "Rejected.");
  return (
    <>
      <strong>Waiting for approval</strong>
      {title && <p>{title}</p>}
      <input
        aria-label="Comment"
        placeholder="Comment (optional)"
        value={comment}
        onChange={(event) => setComment(event.target.value)}
      />
      <div className="actions">
        <button type="button" className="button primary" onClick={() => decide(true)}>
          Approve
        </button>
        <button type="button" className="button" onClick={() => decide(false)}>
          Reject
        </button>
      </div>
    </>
  );
}

const PASSED_BY_A_CLICK = {
  sleep: { heading: "The flow is asleep", action: "Skip the wait", note: "Skipped the wait." },
  handoff: {
    heading: "A person has the conversation",
    action: "Hand it back to the bot",
    note: "Handed back to the bot.",
  },
};

function Pause({ id, kind }: { id: number; kind: keyof typeof PASSED_BY_A_CLICK }) {
  const { heading, action, note } = PASSED_BY_A_CLICK[kind];
  return (
    <>
      <strong>{heading}</strong>
      <div className="actions">
        <button type="button" className="button" onClick={() => settle(id, {}, note)}>
          {action}
        </button>
      </div>
    </>
  );
}

export function WaitCard({ wait }: { wait: Wait }) {
  const { id, kind } = wait;
  if (kind === "reply") return null;
  return (
    <div className="wait-card">
      {kind === "effect" ? (
        <Effect {...wait} />
      ) : kind === "approval" ? (
        <Approval {...wait} />
      ) : (
        <Pause id={id} kind={kind} />
      )}
    </div>
  );
}

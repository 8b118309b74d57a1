import { SendHorizontal } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { isEnter } from "../../chat/keys";
import type { Expects, Option } from "../../chat/protocol";
import { asText } from "../json";
import { jumpTo } from "../store/editing";
import { SaveAsTest } from "../testing/SaveAsTest";
import { Bubble } from "../ui/Bubble";
import { IconButton } from "../ui/IconButton";
import { say } from "./session";
import type { Line, Preview } from "./types";
import { WaitCard } from "./WaitCard";

const PLACEHOLDERS: Partial<Record<Expects["inputType"], string>> = {
  number: "Type a number",
  date: "Type a date",
  time: "Type a time",
  email: "Type an email address",
  phone: "Type a phone number",
  url: "Type a web address",
  rating: "Type a rating",
};

function LineView({ line }: { line: Line }) {
  if (line.kind === "note") return <p className="chat-note">{line.text}</p>;
  if (line.kind === "output") return <pre>{asText(line.value, 2)}</pre>;
  if (line.kind === "message") return <Bubble from={line.role} text={line.text} />;
  const { code, message, nodeId } = line.error;
  return (
    <div className="problem error">
      <span>
        {message || code}{" "}
        {nodeId && (
          <button type="button" className="text-button" onClick={() => jumpTo(nodeId)}>
            Show the node
          </button>
        )}
      </span>
    </div>
  );
}

function Options({ options, several }: { options: Option[]; several: boolean }) {
  const [picked, setPicked] = useState<string[]>([]);
  const toggle = (label: string) =>
    setPicked(picked.includes(label) ? picked.filter((other) => other !== label) : [...picked, label]);
  return (
    <div className="chat-options">
      {options.map(({ label }) => (
        <button
          key={label}
          type="button"
          className="button"
          aria-pressed={several ? picked.includes(label) : undefined}
          onClick={() => (several ? toggle(label) : say(label))}
        >
          {label}
        </button>
      ))}
      {several && (
        <button
          type="button"
          className="button primary"
          disabled={!picked.length}
          onClick={() => say(picked.join(", "))}
        >
          Done
        </button>
      )}
    </div>
  );
}

function Composer({ busy, expects }: { busy: boolean; expects?: Expects }) {
  const [text, setText] = useState("");
  const ready = !busy && text.trim() !== "";

  function send() {
    if (!ready) return;
    say(text);
    setText("");
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!isEnter(event.nativeEvent)) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="composer">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the preview opens in order to be typed in
        autoFocus
        rows={1}
        aria-label="Message"
        placeholder={(expects && PLACEHOLDERS[expects.inputType]) ?? "Type a message"}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <IconButton icon={SendHorizontal} label="Send" disabled={!ready} onClick={send} />
    </div>
  );
}

export function Conversation({
  preview: { lines, streaming, status, waits, sessionId },
}: {
  preview: Preview;
}) {
  const last = lines.findLast((line) => line.kind === "message");
  const question = status === "waiting" ? last : undefined;
  return (
    <>
      <div className="panel-body chat">
        <div role="log" aria-label="Conversation" aria-busy={status === "running"}>
          {lines.map((line, n) => (
            <LineView key={n} line={line} />
          ))}
          {streaming && <Bubble from="bot" text={streaming} />}
          {status === "running" && !streaming && <div className="bubble bot typing">…</div>}
          {status === "waiting" && !last && <p className="chat-note">The bot waits for a message.</p>}
          {question?.options && (
            <Options
              key={lines.length}
              options={question.options}
              several={question.expects?.inputType === "multiChoice"}
            />
          )}
          {waits.map((wait) => (
            <WaitCard key={wait.id} wait={wait} />
          ))}
        </div>
      </div>
      {sessionId && (
        <SaveAsTest
          key={`${sessionId} ${lines.length}`}
          sessionId={sessionId}
          disabled={status === "running"}
        />
      )}
      <Composer busy={status === "running"} expects={question?.expects} />
    </>
  );
}

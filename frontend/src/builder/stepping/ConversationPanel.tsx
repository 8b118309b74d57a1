/** A real conversation, step by step, on the version that it ran on. */

import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { getAll } from "../api";
import { fitFlow, reveal } from "../canvas/viewport";
import { titleOf } from "../flow/catalog";
import { page } from "../page";
import { getState, useOverlay } from "../store/store";
import { SaveAsTest } from "../testing/SaveAsTest";
import { Bubble } from "../ui/Bubble";
import { IconButton } from "../ui/IconButton";
import { SidePanel } from "../ui/SidePanel";
import { scrollTo } from "../ui/scrollTo";
import { useLoaded } from "../ui/useLoaded";
import { useVersionFlow } from "../versions/useVersionFlow";
import { eventInWords, moment } from "../words";
import { StepChanges } from "./StepChanges";
import { ownStepAt, type PastStep, runOverlay, type StoredTurn, stepsOf } from "./trace";

function useArrowKeys(index: number, last: number, go: (index: number) => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: last }[event.key];
    if (wanted === undefined || event.altKey || event.ctrlKey || event.metaKey || getState().dialog) return;
    event.preventDefault();
    go(Math.max(0, Math.min(last, wanted)));
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}

interface TranscriptProps {
  turns: StoredTurn[];
  steps: PastStep[];
  current?: PastStep;
  nameOf: (step: PastStep) => string;
  go: (index: number) => void;
}

function Transcript({ turns, steps, current, nameOf, go }: TranscriptProps) {
  const byTurn = useMemo(() => Map.groupBy(steps, ({ turn }) => turn), [steps]);
  return (
    <ol className="panel-body dialogue" aria-label="Transcript">
      <li className="chat-note">{turns[0] ? moment(turns[0].at) : "Nothing has been said."}</li>
      {turns.map((turn) => {
        const [written] = turn.messages.filter(({ role }) => role !== "bot");
        return (
          <li
            key={turn.seq}
            className={current && turn.seq > current.turn.seq ? "dialogue ahead" : "dialogue"}
          >
            {written ? (
              <Bubble from={written.role} text={written.text} />
            ) : (
              <p className="chat-note">{eventInWords(turn.event.kind)}</p>
            )}
            <div className="step-chips">
              {byTurn.get(turn)?.map((step) => (
                <button
                  key={step.index}
                  ref={step === current ? scrollTo : undefined}
                  type="button"
                  className={step.error ? "error" : undefined}
                  aria-current={step === current ? "step" : undefined}
                  onClick={() => go(step.index)}
                >
                  {nameOf(step)}
                </button>
              ))}
            </div>
            {turn.messages.map(
              (message) =>
                message !== written && <Bubble key={message.seq} from={message.role} text={message.text} />,
            )}
          </li>
        );
      })}
    </ol>
  );
}

function Stepper({ turns }: { turns: StoredTurn[] }) {
  const steps = useMemo(() => stepsOf(turns), [turns]);
  const [index, go] = useState(0);
  const [current, own] = [steps[index], ownStepAt(steps, index, page.botId)];
  const { data: flow, error } = useVersionFlow(page.botId, own?.version ?? null);
  const titles = useMemo(() => new Map(flow?.nodes.map((node) => [node.id, titleOf(node)])), [flow]);
  const nameOf = ({ botId, nodeId }: PastStep) =>
    botId === page.botId ? (titles.get(nodeId) ?? nodeId) : `${botId} › ${nodeId}`;
  useOverlay(useMemo(() => (flow && own ? runOverlay(flow, steps, own) : null), [flow, steps, own]));
  useEffect(() => {
    if (flow && own) index === 0 ? fitFlow() : reveal(own.nodeId);
  }, [flow, own, index]);
  useArrowKeys(index, steps.length - 1, go);
  return (
    <>
      {error && <p className="banner">{error}</p>}
      {!own && <p className="banner">No step of this bot's flow ran in it.</p>}
      <Transcript turns={turns} steps={steps} current={current} nameOf={nameOf} go={go} />
      {current && (
        <>
          <div className="stepper">
            <IconButton
              icon={ChevronLeft}
              label="Previous step"
              keys="←"
              disabled={index === 0}
              onClick={() => go(index - 1)}
            />
            <span>
              Step {index + 1} of {steps.length}
            </span>
            <IconButton
              icon={ChevronRight}
              label="Next step"
              keys="→"
              disabled={index === steps.length - 1}
              onClick={() => go(index + 1)}
            />
          </div>
          <StepChanges step={current} title={nameOf(current)} />
        </>
      )}
    </>
  );
}

export function ConversationPanel() {
  const { sessionId } = page;
  const { data: turns, error } = useLoaded(sessionId, () =>
    getAll<StoredTurn>(`sessions/${encodeURIComponent(sessionId)}/turns`),
  );
  // Once it is closed, a reload should open the bot and not the conversation.
  useEffect(() => () => history.replaceState(null, "", location.pathname), []);
  return (
    <SidePanel title="Conversation" tools={turns && page.canEdit && <SaveAsTest sessionId={sessionId} />}>
      {turns ? <Stepper turns={turns} /> : <p className="empty">{error ?? "Loading…"}</p>}
    </SidePanel>
  );
}

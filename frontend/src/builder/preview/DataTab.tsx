/** The envelope after every step, with what changed, how long it took, and what was sent. */

import { stepOf, titleOf } from "../flow/catalog";
import { asList, asObject, asText, changedKeys, isBlank, type JsonObject, stringify } from "../json";
import type { Flow } from "../types";
import { StepIcon } from "../ui/icons";
import { duration, spaced } from "../words";
import type { Call, TracedStep } from "./types";
import { subjectOf } from "./WaitCard";

export function Values({ title, now, before }: { title: string; now: JsonObject; before: JsonObject }) {
  const changed = changedKeys(before, now);
  const keys = Object.keys({ ...now, ...before });
  const toneOf = (key: string) =>
    !(key in now) ? "removed" : !(key in before) ? "added" : changed.includes(key) ? "changed" : undefined;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {keys.length === 0 && <p className="hint">Empty</p>}
      <dl className="values">
        {keys.map((key) => (
          <div key={key} data-tone={toneOf(key)}>
            <dt>
              {key} <small>{toneOf(key)}</small>
            </dt>
            <dd>
              {key in before && changed.includes(key) && <del>{stringify(before[key])}</del>}
              {key in now && stringify(now[key], 2)}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function CallView({ call: { request, result, error, ms } }: { call: Call }) {
  const { kind, system, history, messages, ...rest } = request;
  const { inputTokens, outputTokens, text, toolRequests } = asObject(result);
  const spoken = [...asList(history), ...asList(messages)].map(asObject);
  const parts: [string, unknown][] =
    kind === "model"
      ? [
          ["system", system],
          ...spoken.map((said): [string, unknown] => [asText(said.role), said.text || said.toolRequests]),
          ["reply", text || toolRequests],
        ]
      : [
          ["request", rest],
          ["result", result],
        ];
  const tokens =
    kind === "model" && !error ? ` · ${inputTokens ?? 0} tokens in, ${outputTokens ?? 0} out` : "";
  return (
    <section>
      <h3>{subjectOf(request)}</h3>
      <p className="hint">
        {duration(ms)}
        {tokens}
      </p>
      <dl className="values">
        {[...parts, ["error", error?.message] as [string, unknown]].map(
          ([name, value], n) =>
            !isBlank(value) && (
              <div key={n}>
                <dt>{name}</dt>
                <dd>{asText(value, 2)}</dd>
              </div>
            ),
        )}
      </dl>
    </section>
  );
}

export function CallsAndLog({ calls, logs }: { calls?: Call[]; logs?: string[] }) {
  return (
    <>
      {calls?.map((call, n) => (
        <CallView key={n} call={call} />
      ))}
      {!isBlank(logs) && (
        <section>
          <h3>Log</h3>
          <pre>{logs?.join("\n")}</pre>
        </section>
      )}
    </>
  );
}

function StepDetails({ step, before }: { step: TracedStep; before?: TracedStep }) {
  return (
    <div className="step-details">
      {step.error && <p className="problem error">{step.error.message ?? step.error.code}</p>}
      <Values
        title="Variables"
        now={asObject(step.data.session_storage)}
        before={asObject(before?.data.session_storage)}
      />
      {!step.waiting && (
        <Values title="Input" now={asObject(step.data.input)} before={asObject(before?.data.input)} />
      )}
      <CallsAndLog calls={step.calls} logs={step.logs} />
    </div>
  );
}

/** The step that handed this one its envelope, which with parallel branches is not the one listed above it. */
function stepBefore(steps: TracedStep[], index: number): TracedStep | undefined {
  const { from, nodeId, botId } = steps[index] as TracedStep;
  for (let n = index - 1; n >= 0; n--) {
    const earlier = steps[n] as TracedStep;
    if (
      earlier.botId === botId &&
      (earlier.nodeId === from || (earlier.waiting && earlier.nodeId === nodeId))
    )
      return earlier;
  }
  return steps[index - 1];
}

interface Props {
  flow: Flow;
  steps: TracedStep[];
  inspected: number | null;
  onInspect: (index: number | null) => void;
}

export function DataTab({ flow, steps, inspected, onInspect }: Props) {
  if (!steps.length) return <p className="empty">No step has run yet.</p>;
  const nodes = new Map(flow.nodes.map((node) => [node.id, node]));
  const open = inspected !== null && inspected < steps.length ? inspected : steps.length - 1;
  return (
    <ol className="panel-body list" aria-label="Steps that ran">
      {steps.map((step, n) => {
        const node = step.botId ? undefined : nodes.get(step.nodeId);
        const kind = stepOf({ type: step.stepType });
        const before = stepBefore(steps, n);
        const written = changedKeys(
          asObject(before?.data.session_storage),
          asObject(step.data.session_storage),
        );
        const outcome = step.error
          ? "failed"
          : step.waiting
            ? "waits"
            : step.exit && `→ ${spaced(step.exit)}`;
        return (
          <li key={n}>
            <button
              type="button"
              className="list-row traced"
              aria-expanded={n === open}
              onClick={() => onInspect(n)}
            >
              <StepIcon step={kind} />
              <strong>{node ? titleOf(node) : `${step.botId ?? ""} › ${kind.label}`}</strong>
              {outcome && <small className={step.error ? "error" : undefined}>{outcome}</small>}
              {written.length > 0 && <var>{written.join(", ")}</var>}
              <small className="timing">{duration(step.ms)}</small>
            </button>
            {n === open && <StepDetails step={step} before={before} />}
          </li>
        );
      })}
    </ol>
  );
}

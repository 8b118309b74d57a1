import { isBlank } from "../json";
import { CallsAndLog, Values } from "../preview/DataTab";
import { duration, spaced } from "../words";
import type { PastStep } from "./trace";

function outcomeOf({ error, waiting, resumed, exit }: PastStep): string {
  if (error) return "Failed";
  if (waiting) return resumed ? "Waits again" : "Waits";
  return exit ? `Left by “${spaced(exit)}”` : "Done";
}

export function StepChanges({ step, title }: { step: PastStep; title: string }) {
  const { wrote, before, input, error, calls, logs, ms } = step;
  const changesVariables = !isBlank(wrote) || !isBlank(before);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so must be within the keyboard's reach
    <section className="step-details past-step" aria-label="This step" aria-live="polite" tabIndex={0}>
      <div className="row-title">
        <strong>{title}</strong>
        <small>
          {outcomeOf(step)} · {duration(ms)}
        </small>
      </div>
      {error && <p className="problem error">{error.message ?? error.code}</p>}
      {changesVariables ? (
        <Values title="Variables" now={wrote} before={before} />
      ) : (
        <p className="hint">It changed no variable.</p>
      )}
      {input && !isBlank(input) && <Values title="Passed on as input" now={input} before={input} />}
      <CallsAndLog calls={calls} logs={logs} />
    </section>
  );
}

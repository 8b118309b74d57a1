import { CircleCheck, CircleDashed, CircleX, FlaskConical } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { messageOf } from "../api";
import { focusOn } from "../canvas/viewport";
import { openPreview } from "../preview/session";
import { attempt } from "../store/saving";
import { useBuilder, useOverlay } from "../store/store";
import { testAlike } from "../store/validation";
import type { Draft } from "../types";
import { Meter } from "../ui/Meter";
import { SidePanel } from "../ui/SidePanel";
import { Verdict } from "../ui/Verdict";
import { counted } from "../words";
import { coverageOverlay, testPathOverlay } from "./marks";
import { TestDetails } from "./TestDetails";
import { runTests, testsOf, testsVerdict } from "./tests";
import type { TestReport, TestResult } from "./types";

const PAUSE_MS = 400;

interface Run {
  draft: Draft;
  report?: TestReport;
  error?: string;
}

/** The draft, which keeps its identity until an edit could change what its tests do. */
function useTestedDraft(): Draft {
  const tested = useRef<Draft>(null);
  return useBuilder(({ draft }) => {
    if (!tested.current || !testAlike(tested.current, draft)) tested.current = draft;
    return tested.current;
  });
}

/** The latest run. After an edit it stays until the next one has finished, so that nothing flickers. */
function useRun(draft: Draft): Run | undefined {
  const [run, setRun] = useState<Run>();
  useEffect(() => {
    if (!testsOf(draft).length) return;
    let wanted = true;
    const start = () =>
      runTests(draft).then(
        (report) => wanted && setRun({ draft, report }),
        (error) => wanted && setRun({ draft, error: messageOf(error) }),
      );
    const timer = setTimeout(start, PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [draft]);
  return run && testsOf(run.draft).length === testsOf(draft).length ? run : undefined;
}

function ResultIcon({ result }: { result?: TestResult }) {
  if (!result) return <CircleDashed className="muted" />;
  return result.passed ? (
    <CircleCheck className="good" role="img" aria-label="Passes:" />
  ) : (
    <CircleX className="error" role="img" aria-label="Fails:" />
  );
}

function Summary({ report }: { report: TestReport }) {
  const { exits, covered, uncoveredNodes } = report.coverage;
  const missed = uncoveredNodes.length ? `${counted(uncoveredNodes.length, "node")} and ` : "";
  return (
    <>
      <Verdict tone={report.failed ? "error" : "good"}>{testsVerdict(report)}</Verdict>
      <div className="coverage">
        <small>Coverage</small>
        <Meter parts={{ accent: covered, rest: exits - covered }} />
        <small>
          {covered} of {counted(exits, "exit")}
        </small>
      </div>
      <p className="hint">
        {covered === exits && !missed
          ? "Every node and exit is covered."
          : `Not covered, and amber on the canvas: ${missed}${counted(exits - covered, "exit")}.`}
      </p>
    </>
  );
}

function NoTests() {
  return (
    <div className="empty">
      <FlaskConical />
      <strong>No tests yet</strong>A test is a conversation that must go on working. Chat in the preview, or
      step through a real conversation, and press “Save as test”.
      <button type="button" className="button" onClick={() => attempt(openPreview())}>
        Open the preview
      </button>
    </div>
  );
}

export function TestsPanel() {
  const draft = useTestedDraft();
  const [tests, run] = [testsOf(draft), useRun(draft)];
  const [open, setOpen] = useState<number | null>(null);
  const report = run?.report;
  const shown = open === null ? undefined : report?.results[open];
  useOverlay(
    useMemo(() => {
      if (!report) return null;
      return shown ? testPathOverlay(draft.flow, shown) : coverageOverlay(draft.flow, report);
    }, [draft, report, shown]),
  );

  function toggle(index: number) {
    setOpen(open === index ? null : index);
    if (open !== index) focusOn(report?.results[index]?.failure?.nodeId);
  }

  if (!tests.length) {
    return (
      <SidePanel title="Tests">
        <NoTests />
      </SidePanel>
    );
  }
  return (
    <SidePanel title="Tests">
      <div className="summary" aria-busy={run?.draft !== draft}>
        {!run && <Verdict tone="busy">Running {counted(tests.length, "test")}…</Verdict>}
        {run?.error && (
          <>
            <Verdict tone="warning">The tests cannot run</Verdict>
            <p className="hint">{run.error}</p>
          </>
        )}
        {report && <Summary report={report} />}
      </div>
      <ol className="panel-body list tests">
        {tests.map((test, n) => {
          const result = report?.results[n];
          return (
            <li key={n}>
              <button type="button" className="list-row" aria-expanded={open === n} onClick={() => toggle(n)}>
                <ResultIcon result={result} />
                <span>
                  <strong>{test.name}</strong>
                  {result?.failure && open !== n && (
                    <small className="clamped">
                      Turn {result.failure.turn}: {result.failure.message}
                    </small>
                  )}
                </span>
              </button>
              {open === n && (
                <TestDetails
                  index={n}
                  test={test}
                  result={result}
                  isCurrent={run?.draft === draft}
                  onDeleted={() => setOpen(null)}
                />
              )}
            </li>
          );
        })}
      </ol>
      <p className="panel-note">They run again as you edit, and call nothing outside.</p>
    </SidePanel>
  );
}

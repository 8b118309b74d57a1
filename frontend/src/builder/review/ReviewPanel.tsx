/** What stands between Publish and going live, when the checks have found something. */

import { useEffect, useMemo } from "react";
import { focusOn } from "../canvas/viewport";
import { attempt } from "../store/saving";
import { setState, useBuilder, useOverlay } from "../store/store";
import { failureMarks } from "../testing/marks";
import { FailureCard } from "../testing/TestScript";
import { replaceTest, testsOf, testsVerdict } from "../testing/tests";
import type { FlowTest } from "../testing/types";
import { SidePanel } from "../ui/SidePanel";
import { Verdict } from "../ui/Verdict";
import { checkAgain, goLive, isOutdated, testsObject } from "./publishing";
import { ReplayReport } from "./ReplayReport";
import { replayMarks } from "./replay";
import type { Review } from "./types";

function accept(index: number, test: FlowTest): void {
  replaceTest(index, test);
  attempt(checkAgain());
}

function TestResults({ review, mayChange }: { review: Review; mayChange: boolean }) {
  const { data: report, error } = review.tests;
  return (
    <section className="check-result" aria-label="Tests">
      {report ? (
        <Verdict tone={report.failed ? "error" : "good"}>{testsVerdict(report)}</Verdict>
      ) : (
        <Verdict tone={error ? "error" : "muted"}>
          {error ? "The tests did not pass" : "This bot has no tests"}
        </Verdict>
      )}
      {error && <p className="hint">{error}</p>}
      {testsOf(review.draft).map((test, n) => {
        const failure = report?.results[n]?.failure;
        return (
          failure && (
            <div key={n} className="failed-test">
              <span className="row-title">
                <strong>{test.name}</strong>
                <small>Turn {failure.turn}</small>
              </span>
              <FailureCard
                test={test}
                failure={failure}
                onAccept={mayChange ? (mended) => accept(n, mended) : undefined}
              />
            </div>
          )
        );
      })}
    </section>
  );
}

function Decision({ review, outdated }: { review: Review; outdated: boolean }) {
  const busy = useBuilder((state) => state.saving || state.checking);
  const stopped = testsObject(review);
  const isDraft = review.version === undefined;
  const action = isDraft ? "Publish" : "Make it live";
  const [note, label, run] = outdated
    ? ["You have edited the bot since.", "Check again", checkAgain]
    : stopped
      ? ["Stopped by the tests.", `${action} anyway`, () => goLive(review, true)]
      : ["The change is not live yet.", `${action} now`, () => goLive(review)];
  return (
    <div className="decision">
      <p className="hint">{note}</p>
      <button
        type="button"
        className="button"
        onClick={() => setState({ panel: isDraft ? null : "versions" })}
      >
        Not yet
      </button>
      <button
        type="button"
        className={stopped && !outdated ? "button danger" : "button primary"}
        disabled={busy}
        onClick={() => attempt(run())}
      >
        {label}
      </button>
    </div>
  );
}

function Findings({ review }: { review: Review }) {
  const { draft, version, tests, replay } = review;
  const outdated = useBuilder((state) => isOutdated(review, state));
  const overlay = useMemo(() => {
    const nodes = new Map(replayMarks(replay.data));
    for (const [id, mark] of failureMarks(tests.data?.results ?? []))
      nodes.set(id, { ...mark, badge: [mark.badge, nodes.get(id)?.badge].filter(Boolean).join(" · ") });
    const stored = version === undefined ? {} : { flow: draft.flow, caption: `Version ${version}` };
    return { nodes, edges: new Map(), ...stored };
  }, [draft, version, tests, replay]);
  useOverlay(overlay);
  useEffect(() => focusOn([...overlay.nodes.keys()][0]), [overlay]);
  return (
    <SidePanel
      title={version === undefined ? "Before you publish" : `Before version ${version} goes live`}
      className="wide"
    >
      <div className="panel-body">
        <TestResults review={review} mayChange={version === undefined && !outdated} />
        <ReplayReport {...replay} />
      </div>
      <Decision review={review} outdated={outdated} />
    </SidePanel>
  );
}

export function ReviewPanel() {
  const review = useBuilder((state) => state.review);
  return review && <Findings review={review} />;
}

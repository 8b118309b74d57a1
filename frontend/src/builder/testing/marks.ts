/** What test results draw on the canvas. */

import { linksOf } from "../flow/exits";
import { pathOverlay } from "../preview/path";
import type { Flow, Mark, Overlay } from "../types";
import type { TestReport, TestResult } from "./types";

export function failureMarks(results: TestResult[]): [string, Mark][] {
  const failing = Map.groupBy(
    results.flatMap(({ failure }) => failure?.nodeId ?? []),
    (nodeId) => nodeId,
  );
  return [...failing].map(([nodeId, { length }]) => [
    nodeId,
    { tone: "failed", badge: length === 1 ? "test fails" : `${length} tests fail` },
  ]);
}

export function coverageOverlay(flow: Flow, { coverage, results }: TestReport): Overlay {
  const untested = coverage.uncoveredNodes.map((id): [string, Mark] => [
    id,
    { tone: "untested", badge: "not tested" },
  ]);
  const exits = Map.groupBy(coverage.uncoveredExits, ({ nodeId }) => nodeId);
  const links = linksOf(flow).filter(
    (link) => !link.offersTool && exits.get(link.source)?.some(({ exit }) => exit === link.exit),
  );
  return {
    nodes: new Map([...untested, ...failureMarks(results)]),
    edges: new Map(links.map(({ id }) => [id, { tone: "untested" }])),
  };
}

export function testPathOverlay(flow: Flow, result: TestResult): Overlay {
  const steps = result.path.map((nodeId, n) => ({ nodeId, from: result.path[n - 1], exit: null }));
  const { nodes, edges } = pathOverlay(flow, steps, []);
  return { nodes: new Map([...nodes, ...failureMarks([result])]), edges };
}

import { ERROR, linksOf } from "../flow/exits";
import type { Flow, Mark, Overlay } from "../types";
import type { TracedStep } from "./types";

type Passage = Pick<TracedStep, "nodeId" | "from" | "exit" | "error" | "waiting" | "botId">;

/** The path that some steps took through a flow, with `current` as the nodes where it stands. */
export function pathOverlay(flow: Flow, steps: Passage[], current: string[]): Overlay {
  const leaving = Map.groupBy(linksOf(flow), (link) => link.source);
  const nodes = new Map<string, Mark>();
  const edges = new Map<string, Mark>();
  const runs = new Map<string, number>();
  const exits = new Map<string, string>();
  for (const step of steps.filter(({ botId }) => !botId)) {
    const arrivals = (leaving.get(step.from ?? "") ?? []).filter(({ target }) => target === step.nodeId);
    const taken = arrivals.find(({ source, exit }) => exit === exits.get(source)) ?? arrivals[0];
    if (taken) edges.set(taken.id, { tone: "visited" });
    const count = (runs.get(step.nodeId) ?? 0) + (step.waiting ? 0 : 1);
    runs.set(step.nodeId, count);
    exits.set(step.nodeId, step.exit ?? (step.error ? ERROR : ""));
    nodes.set(step.nodeId, {
      tone: step.error ? "failed" : "visited",
      badge: count > 1 ? `×${count}` : undefined,
    });
  }
  for (const id of current)
    if (nodes.get(id)?.tone !== "failed") nodes.set(id, { ...nodes.get(id), tone: "current" });
  // A step names one node that it came from, but every finished branch that leads to a join arrived there.
  for (const [source, exit] of exits) {
    for (const link of leaving.get(source) ?? []) {
      if (link.exit === exit && runs.get(source) && nodes.has(link.target))
        edges.set(link.id, { tone: "visited" });
    }
  }
  return { nodes, edges };
}

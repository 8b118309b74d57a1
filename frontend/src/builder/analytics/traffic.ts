/** A version's traffic, and how it is drawn. */

import { linksOf } from "../flow/exits";
import type { Flow, Mark, Overlay, Tone } from "../types";
import { counted, duration } from "../words";

export interface NodeTraffic {
  visits: number;
  dropOffs: number;
  repeats: number;
  errors: number;
  averageMs: number;
  averageWaitSeconds: number | null;
}

export interface Traffic {
  sessions: number;
  nodes: Record<string, NodeTraffic>;
  edges: { source: string; target: string; exit: string | null; count: number }[];
  uncountedTurns: number;
}

export interface Measure {
  label: string;
  meaning: string;
  /** Said where no node has any. */
  none: string;
  tone?: Tone;
  of: (node: NodeTraffic) => number;
  inWords: (node: NodeTraffic) => string;
}

const timeAt = (node: NodeTraffic) => node.averageMs + (node.averageWaitSeconds ?? 0) * 1000;

export const MEASURES = {
  dropOffs: {
    label: "Drop-off",
    meaning: "Conversations whose last question was this one. Some may still be answered.",
    none: "Nobody has stopped at a question.",
    tone: "changed",
    of: (node) => node.dropOffs,
    inWords: ({ dropOffs, visits }) =>
      `${dropOffs.toLocaleString()} stopped · ${Math.round((100 * dropOffs) / Math.max(visits, dropOffs))}%`,
  },
  repeats: {
    label: "Repeats",
    meaning: "How often a question had to be asked again.",
    none: "No question had to be asked again.",
    tone: "changed",
    of: (node) => node.repeats,
    inWords: (node) => counted(node.repeats, "repeat"),
  },
  errors: {
    label: "Errors",
    meaning: "Steps that failed, whether or not an error route caught them.",
    none: "No step has failed.",
    tone: "failed",
    of: (node) => node.errors,
    inWords: (node) => counted(node.errors, "error"),
  },
  time: {
    label: "Time",
    meaning: "The average time at a node, with the wait for an answer.",
    none: "No step has taken a millisecond.",
    of: (node) => Math.floor(timeAt(node)),
    inWords: (node) => duration(timeAt(node)),
  },
} satisfies Record<string, Measure>;

export function trafficOverlay(flow: Flow, traffic: Traffic, measure: Measure): Omit<Overlay, "caption"> {
  const key = (source: string, exit: string | null, target: string) =>
    JSON.stringify([source, exit ?? "", target]);
  const counts = new Map(
    traffic.edges.map(({ source, exit, target, count }) => [key(source, exit, target), count]),
  );
  const busiest = Math.max(1, ...counts.values());
  const edges = linksOf(flow).map(({ id, source, exit, target }): [string, Mark] => {
    const count = counts.get(key(source, exit, target));
    return [
      id,
      count ? { tone: "traffic", badge: count.toLocaleString(), weight: count / busiest } : { tone: "idle" },
    ];
  });
  const nodes = Object.entries(traffic.nodes).map(([id, node]): [string, Mark] => {
    if (!node.visits) return [id, { tone: "idle" }];
    return [id, measure.of(node) ? { tone: measure.tone, badge: measure.inWords(node) } : {}];
  });
  return { flow, nodes: new Map(nodes), edges: new Map(edges) };
}

import type { TestReport } from "../testing/types";
import type { Draft } from "../types";

export interface ReplayedTurn {
  event: string;
  user: string | null;
  before: string[];
  /** Null where the recording no longer applies. */
  after: string[] | null;
  differs: boolean;
}

export interface ReplayedConversation {
  sessionId: string;
  startedAt: string;
  verdict: "different" | "stale";
  nodeId: string | null;
  reason: string;
  turns: ReplayedTurn[];
}

export interface Replay {
  total: number;
  same: number;
  different: number;
  stale: number;
  outdated: number;
  byNode: { nodeId: string; count: number }[];
  conversations: ReplayedConversation[];
}

/** Neither is set where there was nothing to check. */
export interface Checked<T> {
  data?: T;
  error?: string;
}

/** What is about to go live, and how its checks came out. */
export interface Review {
  draft: Draft;
  /** Set for a stored version, as in a roll-back. */
  version?: number;
  tests: Checked<TestReport>;
  replay: Checked<Replay>;
}

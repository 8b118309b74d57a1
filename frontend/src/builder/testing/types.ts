/** Flow tests as they are kept, and what running them gives. docs/testing.md describes both. */

import type { Json, JsonObject } from "../json";

export type TestTurn = JsonObject;
export type FlowTest = JsonObject & { name: string; turns: TestTurn[] };

export interface Failure {
  /** Counted from 1. */
  turn: number;
  message: string;
  nodeId: string | null;
  expected: Json;
  actual: Json;
}

export interface TestResult {
  passed: boolean;
  failure: Failure | null;
  transcript: { turn: number; role: "user" | "bot" | "operator"; text: string }[];
  path: string[];
}

export interface Coverage {
  uncoveredNodes: string[];
  uncoveredExits: { nodeId: string; exit: string }[];
  exits: number;
  covered: number;
}

export interface TestReport {
  passed: number;
  failed: number;
  results: TestResult[];
  coverage: Coverage;
}

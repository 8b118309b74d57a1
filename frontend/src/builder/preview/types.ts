/** The chat's frames, with what only a preview adds to them. */

import type {
  DeltaFrame,
  ErrorFrame,
  FlowStepFrame,
  Message,
  MessageFrame,
  Status,
  StepError,
  TurnFrame,
} from "../../chat/protocol";
import type { Json, JsonObject } from "../json";
import type { Draft } from "../types";

export interface Call {
  request: JsonObject;
  result?: Json;
  error?: StepError | null;
  ms?: number;
}

export interface TracedStep extends FlowStepFrame {
  /** The node before this one. */
  from?: string | null;
  /** Set inside a sub-flow, whose nodes are not on the canvas. */
  botId?: string | null;
  /** Whether the step only began to wait. */
  waiting?: boolean;
  ms?: number;
  logs?: string[];
  calls?: Call[];
}

export interface Wait {
  id: number;
  nodeId: string;
  kind: "reply" | "sleep" | "approval" | "handoff" | "effect";
  title?: string;
  call?: JsonObject;
}

export type PreviewTurn = TurnFrame & { waits?: Wait[] };
export type Frame = DeltaFrame | MessageFrame | TracedStep | PreviewTurn | ErrorFrame;

export type Line =
  | (Pick<Message, "role" | "text" | "options" | "expects"> & { kind: "message" })
  | { kind: "note"; text: string }
  | { kind: "output"; value: unknown }
  | { kind: "failure"; error: StepError };

export interface Preview {
  /** What the session runs, which later edits do not change. */
  draft: Draft;
  sessionId?: string;
  /** The bot that has taken the session over, and whose nodes are not on the canvas. */
  transferredTo?: string;
  status: Status;
  lines: Line[];
  /** The model's text so far, until its message arrives. */
  streaming: string;
  steps: TracedStep[];
  waits: Wait[];
}

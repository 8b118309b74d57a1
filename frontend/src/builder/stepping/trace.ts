/** A stored conversation as a row of steps. */

import type { Message, StepError } from "../../chat/protocol";
import type { JsonObject } from "../json";
import { pathOverlay } from "../preview/path";
import type { Call } from "../preview/types";
import type { Flow, Overlay } from "../types";

export interface Visit {
  nodeId: string;
  botId: string;
  version: number | null;
  from: string | null;
  exit: string | null;
  waiting: boolean;
  resumed: boolean;
  error: StepError | null;
  /** Null where the step passed its input on unchanged. */
  input: JsonObject | null;
  wrote: JsonObject;
  removed: string[];
  calls: Call[];
  logs: string[];
  ms: number;
}

export interface StoredTurn {
  seq: number;
  at: string;
  event: { kind: string; variables?: JsonObject };
  messages: Message[];
  visits: Visit[];
}

export interface PastStep extends Visit {
  index: number;
  turn: StoredTurn;
  /** The earlier values of the variables that it wrote or removed. */
  before: JsonObject;
}

export function stepsOf(turns: StoredTurn[]): PastStep[] {
  const steps: PastStep[] = [];
  const known = new Map<string, JsonObject[string]>();
  for (const turn of turns) {
    for (const [name, value] of Object.entries(turn.event.variables ?? {})) known.set(name, value);
    for (const visit of turn.visits) {
      const touched = [...Object.keys(visit.wrote), ...visit.removed].filter((name) => known.has(name));
      const before = Object.fromEntries(touched.map((name) => [name, known.get(name)]));
      steps.push({ ...visit, index: steps.length, turn, before });
      for (const [name, value] of Object.entries(visit.wrote)) known.set(name, value);
      for (const name of visit.removed) known.delete(name);
    }
  }
  return steps;
}

/** The step to light for the one at `index`. Inside a sub-flow, that is the last step of the bot's own. */
export function ownStepAt(steps: PastStep[], index: number, botId: string): PastStep | undefined {
  const own = steps.filter((step) => step.botId === botId && step.version !== null);
  return own.findLast((step) => step.index <= index) ?? own[0];
}

/** The path of the run that `own` belongs to, as far as `own`. */
export function runOverlay(flow: Flow, steps: PastStep[], own: PastStep): Overlay {
  const alike = steps
    .slice(0, own.index + 1)
    .filter(({ botId, version }) => botId === own.botId && version === own.version);
  const began = alike.findLastIndex(({ from, resumed }) => from === null && !resumed);
  const run = alike.slice(Math.max(0, began)).map((step) => ({ ...step, botId: null }));
  return {
    ...pathOverlay(flow, run, [own.nodeId]),
    flow,
    caption: `A conversation on version ${own.version}`,
  };
}

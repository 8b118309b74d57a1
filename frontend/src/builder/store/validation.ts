/** Keeps `report` up to date with the server's validator. */

import { messageOf, post } from "../api";
import { entryOf, fieldsOf } from "../flow/catalog";
import { withFields } from "../flow/edit";
import { changedKeys, pick, same } from "../json";
import type { Draft, Flow, Issue, Report } from "../types";
import { getState, notify, setState, useBuilder } from "./store";

const PAUSE_MS = 250;
let timer: number | undefined;
let latest = 0;

const NO_PART_OF_A_RUN = ["tests", "public", "allowedOrigins"];

/** Whether two drafts would run alike, which moving a node does not change. */
export function runAlike(a: Draft, b: Draft): boolean {
  const [ours, theirs] = [a.flow.nodes, b.flow.nodes];
  if (a.flow.edges !== b.flow.edges || ours.length !== theirs.length) return false;
  if (changedKeys(a.settings, b.settings).some((name) => !NO_PART_OF_A_RUN.includes(name))) return false;
  return ours.every((node, n) => node.data === theirs[n]?.data);
}

export const testAlike = (a: Draft, b: Draft): boolean =>
  runAlike(a, b) && same(a.settings.tests, b.settings.tests);

/** The validator is sent no bot, so it finds the provider on the entry node. */
function withSettings({ flow, settings }: Draft): Flow {
  const entry = entryOf(flow);
  if (!entry) return flow;
  const names = Object.entries(fieldsOf(entry)).flatMap(([name, field]) =>
    field["x-botSetting"] ? [name] : [],
  );
  return withFields(flow, entry.id, pick(settings, names));
}

export async function validate(): Promise<Report> {
  clearTimeout(timer);
  const asked = ++latest;
  const report = await post<Report>("visual-builder/validate", { flow: withSettings(getState().draft) });
  if (asked === latest) setState({ report });
  return report;
}

/** Whether the flow may run. If not, the list of problems opens. */
export async function passes(action: string): Promise<boolean> {
  const { errors } = await validate();
  if (errors.length) {
    setState({ panel: "problems" });
    notify(`Fix ${errors.length === 1 ? "the error" : "the errors"} before you ${action}.`, true);
  }
  return errors.length === 0;
}

export function validateAsEdited(): void {
  useBuilder.subscribe((state, before) => {
    if (state.references === before.references && runAlike(state.draft, before.draft)) return;
    clearTimeout(timer);
    timer = setTimeout(() => validate().catch((error) => notify(messageOf(error), true)), PAUSE_MS);
  });
}

export interface Problem extends Issue {
  severity: "error" | "warning";
}

const NONE: Problem[] = [];
const grouped = new WeakMap<Report, Map<string, Problem[]>>();

export function problemsIn(report: Report | null): Problem[] {
  return [
    ...(report?.errors ?? []).map((issue): Problem => ({ ...issue, severity: "error" })),
    ...(report?.warnings ?? []).map((issue): Problem => ({ ...issue, severity: "warning" })),
  ];
}

/** A node's problems, errors first. */
export function problemsAt(report: Report | null, nodeId: string): Problem[] {
  if (!report) return NONE;
  if (!grouped.has(report))
    grouped.set(
      report,
      Map.groupBy(problemsIn(report), (problem) => problem.nodeId ?? ""),
    );
  return grouped.get(report)?.get(nodeId) ?? NONE;
}

/** The message without the opening that names its node, for places where the node is plain to see. */
export const bareMessage = ({ message }: Issue): string =>
  message.replace(/^Node ".*?": (.)/, (_match, letter: string) => letter.toUpperCase());

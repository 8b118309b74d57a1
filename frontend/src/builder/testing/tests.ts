/** Running and changing the bot's flow tests, which are one of its settings. */

import { get, post, request } from "../api";
import { asList, isObject } from "../json";
import { amendEveryDraft, edit } from "../store/history";
import { botOf, botPath, takeSettings } from "../store/saving";
import { getState, notify } from "../store/store";
import type { Draft, StoredBot } from "../types";
import { counted } from "../words";
import type { FlowTest, TestReport } from "./types";

export const testsOf = ({ settings }: Draft): FlowTest[] =>
  asList(settings.tests).filter(isObject) as FlowTest[];

const withTests = (draft: Draft, tests: FlowTest[]): Draft => ({
  ...draft,
  settings: { ...draft.settings, tests },
});

export function runTests(draft: Draft, tests = testsOf(draft)): Promise<TestReport> {
  return post("flow-tests/run", { bot: botOf(withTests(draft, tests)) });
}

export function testsVerdict({ passed, failed }: TestReport): string {
  if (passed + failed === 1) return failed ? "The test fails" : "The test passes";
  if (!failed) return `All ${passed} tests pass`;
  return `${failed} of ${counted(passed + failed, "test")} ${failed === 1 ? "fails" : "fail"}`;
}

/** Without a replacement, the test is deleted. */
export function replaceTest(index: number, ...replacement: FlowTest[]): void {
  edit((draft) => withTests(draft, testsOf(draft).toSpliced(index, 1, ...replacement)));
}

/** A stored bot gets the test at once, and whatever else is unsaved stays unsaved. */
export async function saveAsTest(sessionId: string): Promise<void> {
  const test = await post<FlowTest>("flow-tests/from-session", { sessionId });
  const { stored } = getState();
  if (stored) {
    const { tests } = await get<StoredBot>(botPath(stored.id));
    const body = { tests: [...asList(tests), test], baseSettings: { tests } };
    await request("PUT", botPath(stored.id), body);
    takeSettings({ ...getState().saved.settings, tests: body.tests });
  } else amendEveryDraft((draft) => withTests(draft, [...testsOf(draft), test]));
  notify(
    stored ? `Saved the test “${test.name}”.` : `Added the test “${test.name}”. Save the bot to keep it.`,
  );
}

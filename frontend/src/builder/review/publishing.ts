/** Publishing: the tests and a replay come first, and the operator is asked only if they find something. */

import { ApiError, messageOf } from "../api";
import { endGesture } from "../store/history";
import { makeLive, save } from "../store/saving";
import { getState, type State, select, setState } from "../store/store";
import { passes, testAlike } from "../store/validation";
import { runTests, testsOf, testsVerdict } from "../testing/tests";
import type { Draft, Flow } from "../types";
import { replayVerdict, runReplay } from "./replay";
import type { Checked, Review } from "./types";

async function checked<T>(check: Promise<T> | undefined): Promise<Checked<T>> {
  try {
    return { data: await check };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** Null if the canvas has errors, or another check is under way. */
async function examine(stored?: { draft: Draft; version?: number }): Promise<Review | null> {
  if (getState().checking || getState().saving) return null;
  setState({ checking: true });
  endGesture();
  try {
    if (!stored && !(await passes("publish"))) return null;
    const { draft, version } = stored ?? { draft: getState().draft };
    const bot = getState().stored;
    const [tests, replay] = await Promise.all([
      checked(testsOf(draft).length ? runTests(draft) : undefined),
      checked(bot?.liveVersion ? runReplay(bot.id, draft) : undefined),
    ]);
    return { draft, version, tests, replay };
  } finally {
    setState({ checking: false });
  }
}

export const isOutdated = (review: Review, { draft }: State): boolean =>
  review.version === undefined && !testAlike(review.draft, draft);

export const testsObject = ({ tests }: Review): boolean => Boolean(tests.error ?? tests.data?.failed);

function show(review: Review): void {
  select();
  setState({ review, panel: "review" });
}

/** What the checks found, if that is reassuring. */
function assurances({ tests, replay }: Review): string[] {
  const unchanged = replay.data?.total && replay.data.same === replay.data.total;
  return [
    ...(tests.data && !tests.data.failed ? [testsVerdict(tests.data)] : []),
    ...(replay.data && unchanged ? [replayVerdict(replay.data)] : []),
  ];
}

export async function goLive(review: Review, force = false): Promise<void> {
  const published = { name: "published", assurances: assurances(review) } as const;
  try {
    if (review.version !== undefined) await makeLive(review.version, force);
    else if (await save({ publish: true, force })) setState({ dialog: published });
    else return;
    if (getState().panel === "review") setState({ panel: review.version === undefined ? null : "versions" });
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "tests_failed")) throw error;
    // The server has tests that this page has not seen.
    show({ ...review, tests: { error: error.message } });
  }
}

async function goLiveOrAsk(review: Review | null): Promise<void> {
  if (!review) return;
  const { data, error } = review.replay;
  if (testsObject(review) || error || data?.same !== data?.total || isOutdated(review, getState()))
    show(review);
  else await goLive(review);
}

export const publish = async (): Promise<void> => goLiveOrAsk(await examine());

/** A stored version meets the stored settings and tests, whatever is on the canvas. */
export const publishVersion = async (version: number, flow: Flow): Promise<void> =>
  goLiveOrAsk(await examine({ version, draft: { flow, settings: getState().saved.settings } }));

/** Never publishes, however it comes out. */
export async function checkAgain(): Promise<void> {
  const review = await examine();
  if (review) setState({ review });
}

import { post } from "../api";
import { changedKeys } from "../json";
import { botPath } from "../store/saving";
import type { State } from "../store/store";
import type { Flow, Mark } from "../types";
import { counted } from "../words";
import type { Replay } from "./types";

const INERT_SETTINGS = ["tests", "name", "description", "public", "allowedOrigins"];

/** Replay runs on the stored settings, so it cannot speak for unsaved ones that bear on a conversation. */
export const hasUntriedSettings = ({ saved, draft }: State): boolean =>
  changedKeys(saved.settings, draft.settings).some((name) => !INERT_SETTINGS.includes(name));

export const runReplay = (botId: string, flow: Flow): Promise<Replay> =>
  post(`${botPath(botId)}/replay`, { flow });

export function replayVerdict({ total, same, different, stale }: Replay): string {
  if (!total) return "No conversations to replay yet";
  if (same === total)
    return total === 1
      ? "The recent conversation stays the same"
      : `All ${counted(total, "recent conversation")} stay the same`;
  const all = counted(total, "recent conversation");
  return `${(different + stale).toLocaleString()} of ${all} ${different ? "would" : "may"} change`;
}

export function replayMarks(replay?: Replay): [string, Mark][] {
  return (replay?.byNode ?? []).map(({ nodeId, count }) => [
    nodeId,
    { tone: "changed", badge: counted(count, "conversation") },
  ]);
}

import { post } from "../api";
import { botPath, unsaved } from "../store/saving";
import type { Draft, Mark } from "../types";
import { counted } from "../words";
import type { Replay } from "./types";

export function runReplay(botId: string, { flow, settings }: Draft): Promise<Replay> {
  return post(`${botPath(botId)}/replay`, { flow, settings: unsaved(settings) });
}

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

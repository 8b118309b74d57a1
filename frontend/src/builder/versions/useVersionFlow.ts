import { get } from "../api";
import { drawable } from "../flow/edit";
import type { JsonObject } from "../json";
import { botPath } from "../store/saving";
import type { Flow } from "../types";
import { useLoaded } from "../ui/useLoaded";

/** A stored version's flow. A null version loads nothing. */
export function useVersionFlow(botId: string, version: number | null): { data?: Flow; error?: string } {
  return useLoaded(version === null ? null : `${version}`, async () =>
    drawable((await get<JsonObject>(`${botPath(botId)}/versions/${version}`))._visualFlow),
  );
}

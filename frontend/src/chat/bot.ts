import type english from "../../../chat/transports/strings/en.json";

export type Strings = typeof english;

/** The `data` of GET /api/chat/bots/ID. */
export interface Bot {
  id: string;
  name: string;
  description: string;
  locale: string;
  timeZone: string;
  direction: "ltr" | "rtl";
  strings: Strings;
  voice: boolean;
  /** False when a call would not follow the flow, and so needs a session of its own. */
  voiceJoinsSession: boolean;
  maxMessageCharacters: number;
}

/** Where the chat is served, and the session that the site's back end opened, if it did. */
export interface Address {
  server: URL;
  botId: string;
  sessionId?: string;
  sessionToken?: string;
}

export async function describeBot({ server, botId, sessionId, sessionToken }: Address): Promise<Bot> {
  const url = new URL(`api/chat/bots/${encodeURIComponent(botId)}`, server);
  const headers = new Headers();
  if (sessionId && sessionToken) {
    url.searchParams.set("sessionId", sessionId);
    headers.set("Authorization", `Bearer ${sessionToken}`);
  }
  const response = await fetch(url, { headers }).catch(() => {
    throw new Error(
      `Cannot load the bot "${botId}". Is it public, and is ${location.origin} in its allowedOrigins?`,
    );
  });
  const body = await response.json();
  if (!body.success) throw new Error(body.error.message);
  return body.data;
}

export function socketUrl({ server }: Address, path: string): string {
  return new URL(path, server).href.replace(/^http/, "ws");
}

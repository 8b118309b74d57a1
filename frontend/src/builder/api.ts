import { parse, stringify, tryParse } from "./json";
import { page } from "./page";

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

async function send(method: string, url: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  // Signing in again in another tab replaces the token that this page was served with.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? page.csrfToken;
  const response = await fetch(url, {
    method,
    signal,
    headers: { "Content-Type": "application/json", "X-CSRFToken": token },
    body: body === undefined ? undefined : stringify(body),
  }).catch(() => {
    throw new ApiError("offline", "The server cannot be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    throw new ApiError(
      "signed_out",
      "You are signed out. Sign in again in another tab; your edits stay here.",
    );
  }
  const refusal = tryParse(await response.text()) as
    | { error?: { code: string; message: string } }
    | undefined;
  const { code, message } = refusal?.error ?? {
    code: "http",
    message: `The server answered ${response.status}.`,
  };
  throw new ApiError(code, message);
}

export async function request<T>(method: string, path: string, body?: unknown): Promise<T> {
  const response = await send(method, `/api/${path}`, body);
  return parse<{ data: T }>(await response.text()).data;
}

export const get = <T>(path: string): Promise<T> => request<T>("GET", path);
export const post = <T>(path: string, body: unknown = {}): Promise<T> => request<T>("POST", path, body);

/** Every page of a list. */
export async function getAll<T>(path: string): Promise<T[]> {
  const items: T[] = [];
  for (let url: string | undefined = `/api/${path}`; url; ) {
    const listing: { data: T[]; next?: string } = parse(await (await send("GET", url)).text());
    items.push(...listing.data);
    url = listing.next && `/api/${path}${new URL(listing.next, location.href).search}`;
  }
  return items;
}

/** The server-sent events that answer a POST. */
export async function* stream<T>(path: string, body: unknown, signal: AbortSignal): AsyncGenerator<T> {
  const response = await send("POST", `/api/${path}`, body, signal);
  const reader = (response.body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield parse<T>(line.slice(5));
  }
}

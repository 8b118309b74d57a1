/** The test conversation: real turns on the unsaved draft. */

import { messageOf, stream } from "../api";
import type { JsonObject } from "../json";
import { botOf } from "../store/saving";
import { getState, select, setState } from "../store/store";
import { passes, runAlike } from "../store/validation";
import type { Frame, Line, Preview, PreviewTurn } from "./types";

let current = new AbortController();

function change(changes: (preview: Preview) => Partial<Preview>): void {
  setState(({ preview }) => ({ preview: preview && { ...preview, ...changes(preview) } }));
}

function closingLines({ status, error, output, shouldHangup, shouldEscalate }: PreviewTurn): Line[] {
  const lines: Line[] = output === undefined || output === null ? [] : [{ kind: "output", value: output }];
  if (error) lines.push({ kind: "failure", error });
  if (status === "ready")
    lines.push({ kind: "note", text: "The run finished. The next message starts another." });
  if (status === "ended") {
    const how = shouldHangup
      ? "The bot hung up"
      : shouldEscalate
        ? "The bot asked to escalate"
        : "The conversation ended";
    lines.push({ kind: "note", text: `${how}.` });
  }
  return lines;
}

function received(preview: Preview, frame: Frame): Partial<Preview> {
  const { lines, steps, streaming } = preview;
  switch (frame.type) {
    case "delta":
      return { streaming: streaming + frame.text };
    case "message":
      return frame.role === "user" ? {} : { streaming: "", lines: [...lines, { ...frame, kind: "message" }] };
    case "flow_step":
      return { steps: [...steps, { botId: preview.transferredTo, ...frame }] };
    case "error":
      return { status: "failed", lines: [...lines, { kind: "failure", error: frame }] };
    case "turn": {
      const { sessionId, status, waits = [] } = frame;
      const transferredTo = frame.botSwitched ? frame.botId : preview.transferredTo;
      return {
        sessionId,
        status,
        waits,
        transferredTo,
        streaming: "",
        lines: [...lines, ...closingLines(frame)],
      };
    }
    default:
      return {};
  }
}

async function takeTurn(body: JsonObject, line?: Line): Promise<void> {
  const { signal } = current;
  const before = getState().preview;
  if (!before || before.status === "running") return;
  change(({ lines }) => ({ status: "running", waits: [], lines: line ? [...lines, line] : lines }));
  const session = before.sessionId
    ? { sessionId: before.sessionId }
    : { bot: botOf(before.draft), confirmEffects: true };
  try {
    for await (const frame of stream<Frame>("chat/preview", { ...session, ...body, stream: true }, signal)) {
      if (signal.aborted) return;
      change((preview) => received(preview, frame));
      // The next turn may begin before this stream has closed.
      if (frame.type === "turn" || frame.type === "error") return;
    }
    throw new Error("The server stopped before the turn ended.");
  } catch (error) {
    if (signal.aborted) return;
    const failure: Line = { kind: "failure", error: { code: "", message: messageOf(error) } };
    change(({ lines }) => ({ status: before.status, waits: before.waits, lines: [...lines, failure] }));
  }
}

export async function restartPreview(): Promise<void> {
  if (!(await passes("preview"))) return;
  current.abort();
  current = new AbortController();
  const { draft } = getState();
  setState({
    panel: "preview",
    preview: { draft, status: "ready", lines: [], streaming: "", steps: [], waits: [] },
  });
  await takeTurn({});
}

/** Goes back to the conversation if it still runs what is on the canvas, and otherwise begins a new one. */
export async function openPreview(): Promise<void> {
  const { preview, draft } = getState();
  select();
  if (preview && runAlike(preview.draft, draft)) setState({ panel: "preview" });
  else await restartPreview();
}

export const say = (text: string): Promise<void> =>
  takeTurn({ message: text }, { kind: "message", role: "user", text });

export const settle = (id: number, how: JsonObject, note: string): Promise<void> =>
  takeTurn({ settle: { id, ...how } }, { kind: "note", text: note });

/** The frames of WebSocket /chat. docs/chat.md describes them. */

export type Status = "waiting" | "ready" | "paused" | "handoff" | "running" | "ended" | "failed";

export type InputType =
  | "text"
  | "number"
  | "yesNo"
  | "choice"
  | "multiChoice"
  | "date"
  | "time"
  | "email"
  | "phone"
  | "url"
  | "rating";

export interface Option {
  label: string;
  value: unknown;
}

/** What kind of answer a question waits for. */
export interface Expects {
  inputType: InputType;
  min?: number | string | null;
  max?: number | string | null;
  optional?: boolean;
}

export interface Message {
  /** Rises through a session, with gaps. */
  seq: number;
  role: "user" | "bot" | "operator";
  text: string;
  options?: Option[];
  expects?: Expects;
  /** On a user's message: the id that its sender gave it. */
  messageId?: string;
}

export interface StepError {
  code: string;
  message?: string;
  nodeId?: string;
}

export interface Say {
  type: "message";
  botId?: string;
  sessionId?: string;
  sessionToken?: string;
  messageId?: string;
  /** Without it the turn opens the session, and the bot speaks first. */
  message?: string;
  after?: number;
  restart?: boolean;
}

export interface Resume {
  type: "resume";
  sessionId: string;
  sessionToken?: string;
  after: number;
}

export interface Cancel {
  type: "cancel";
  sessionId: string;
  sessionToken?: string;
}

export type ClientFrame = Say | Resume | Cancel;

export interface DeltaFrame {
  type: "delta";
  sessionId: string;
  text: string;
}

export interface MessageFrame extends Message {
  type: "message";
  sessionId: string;
}

export interface FlowStepFrame {
  type: "flow_step";
  sessionId: string;
  nodeId: string;
  stepType: string;
  exit: string | null;
  error?: StepError | null;
  data: { input: Record<string, unknown>; session_storage: Record<string, unknown> };
}

/** The `data` of a reply to POST /api/chat. */
export interface Turn {
  sessionId: string;
  botId: string;
  status: Status;
  response: string;
  messages: Message[];
  messageId?: string | null;
  /** The `seq` of the user's message that began the turn. */
  userSeq?: number | null;
  shouldEscalate: boolean;
  shouldHangup: boolean;
  botSwitched: boolean;
  output?: unknown;
  error?: StepError | null;
}

export interface TurnFrame extends Turn {
  type: "turn";
}

export interface ResumedFrame {
  type: "resumed";
  sessionId: string;
  status: Status;
}

export interface ErrorFrame {
  type: "error";
  code: string;
  message: string;
  sessionId?: string | null;
  messageId?: string | null;
}

export type ServerFrame = DeltaFrame | MessageFrame | FlowStepFrame | TurnFrame | ResumedFrame | ErrorFrame;

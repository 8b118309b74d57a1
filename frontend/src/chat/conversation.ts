import { type Address, socketUrl } from "./bot";
import { Connection } from "./connection";
import { type Lifetime, Memory } from "./memory";
import type { ErrorFrame, Say, ServerFrame, Status, TurnFrame } from "./protocol";
import { type Entry, Transcript } from "./transcript";

/** A network can vanish without closing the socket. Sending again is safe, so silence earns a new one. */
const SILENCE_MS = 30_000;
const WORTH_RETRYING = ["rate_limited", "shutting_down", "storage_unavailable", "session_busy", "taken_over"];
const NOT_OURS_ANY_MORE = ["unknown_session", "not_authenticated"];

type Outgoing = Pick<Say, "message" | "restart"> & { messageId: string; after: number };

/** One session over WebSocket /chat, kept across reloads and dropped connections. */
export class Conversation {
  transcript = new Transcript();
  sessionId?: string;
  status?: Status;
  /** Model text that has not become a message yet. */
  draft = "";
  link: "idle" | "connecting" | "live" | "lost" = "idle";
  /** The code of the last refusal or failure, until the next turn. */
  problem?: string;
  onChange = () => {};
  /** Gets back what the user wrote to a session that turned out to be gone. */
  onReturned = (_text: string) => {};

  /** What has had no reply yet, oldest first. */
  private outbox: Outgoing[] = [];
  private joinedMidMessage = false;
  private silence?: number;
  private readonly connection: Connection;
  private readonly savedSession: Memory<{ id: string; status?: Status }>;
  private readonly savedOutbox: Memory<{ id?: string; outbox: Outgoing[] }>;

  constructor(
    readonly address: Address,
    lifetime: Lifetime,
  ) {
    const key = `litebot:${address.server}:${address.botId}`;
    this.savedSession = new Memory(lifetime, `${key}:session`);
    this.savedOutbox = new Memory("sessionStorage", `${key}:outbox`);
    this.connection = new Connection(socketUrl(address, "chat"), {
      opened: () => this.catchUp(),
      received: (frame) => this.receive(frame),
      dropped: () => this.update({ link: "lost", draft: "" }),
    });
  }

  get busy(): boolean {
    return this.outbox.length > 0 || this.status === "running";
  }

  /** Whether the site's back end opened this session. */
  get given(): boolean {
    return this.sessionId !== undefined && this.sessionId === this.address.sessionId;
  }

  /** Whether a timer or an operator may speak while the chat is closed. */
  get expectsNews(): boolean {
    const status = this.savedSession.read()?.status;
    return !this.address.sessionId && (status === "paused" || status === "handoff");
  }

  get question(): Entry | undefined {
    if (this.status !== "waiting" || this.busy) return undefined;
    return this.transcript.entries.findLast((entry) => entry.role === "bot" && entry.seq);
  }

  get credentials(): { sessionId?: string; sessionToken?: string } {
    return { sessionId: this.sessionId, sessionToken: this.given ? this.address.sessionToken : undefined };
  }

  start(): void {
    if (this.link !== "idle") return;
    this.sessionId = this.address.sessionId ?? this.savedSession.read()?.id;
    if (!this.sessionId) {
      this.startAfresh();
      return;
    }
    const saved = this.savedOutbox.read();
    if (saved?.id === this.sessionId) for (const outgoing of saved.outbox) this.keep(outgoing);
    this.connect();
  }

  startAfresh(): void {
    this.savedSession.write(undefined);
    this.transcript = new Transcript();
    this.outbox = [{ messageId: newId(), after: 0 }];
    this.sessionId = this.status = this.problem = undefined;
    this.connect();
  }

  say(message: string): void {
    this.post({ message });
  }

  restart(): void {
    if (this.sessionId) this.post({ restart: true });
    else this.startAfresh();
  }

  cancel(): void {
    const { sessionId } = this;
    if (sessionId) this.connection.send({ type: "cancel", ...this.credentials, sessionId });
  }

  private connect(): void {
    this.connection.connect();
    this.update({ link: "connecting", draft: "" });
  }

  private catchUp(): void {
    const { sessionId } = this;
    if (sessionId) {
      this.connection.send({
        type: "resume",
        ...this.credentials,
        sessionId,
        after: this.transcript.lastSeq,
      });
    } else {
      // The rest of the outbox waits for the session's id: without one, each would open a session.
      if (this.outbox[0]) this.send(this.outbox[0]);
      this.update({ link: "live" });
    }
  }

  private post(what: Pick<Say, "message" | "restart">): void {
    const outgoing = { ...what, messageId: newId(), after: this.transcript.lastSeq };
    this.keep(outgoing);
    if (this.link === "live" && (this.sessionId || this.outbox.length === 1)) this.send(outgoing);
    this.problem = undefined;
    if (this.link === "idle") this.connect();
    else this.update();
  }

  private keep(outgoing: Outgoing): void {
    this.outbox.push(outgoing);
    if (outgoing.message) this.transcript.addOwn(outgoing.messageId, outgoing.message);
  }

  private send(outgoing: Outgoing): void {
    const target = this.sessionId ? this.credentials : { botId: this.address.botId };
    this.connection.send({ type: "message", ...target, ...outgoing });
  }

  private receive(frame: ServerFrame): void {
    if (!this.sessionId && frame.type !== "error") {
      this.sessionId = frame.sessionId;
      this.savedSession.write({ id: frame.sessionId });
      for (const outgoing of this.outbox.slice(1)) this.send(outgoing);
    }
    switch (frame.type) {
      case "delta":
        this.status = "running";
        if (!this.joinedMidMessage) this.draft += frame.text;
        break;
      case "message":
        this.transcript.add(frame, this.link !== "live");
        if (frame.role === "bot") this.dropDraft();
        break;
      case "resumed":
        this.status = frame.status;
        this.link = "live";
        this.joinedMidMessage = frame.status === "running";
        for (const outgoing of this.outbox) this.send(outgoing);
        break;
      case "turn":
        this.finish(frame);
        break;
      case "error":
        this.refused(frame);
    }
    if (this.link === "live" && !this.outbox.length) this.connection.failures = 0;
    this.update();
  }

  private finish(turn: TurnFrame): void {
    if (turn.userSeq) this.transcript.confirm(turn.messageId, turn.userSeq);
    // The reply to a message sent twice is the stored one, and the session may have moved on since.
    const newest = Math.max(turn.userSeq ?? 0, turn.messages.at(-1)?.seq ?? 0);
    if (!newest || newest >= this.transcript.lastSeq || this.status === "running") {
      this.status = turn.status;
      this.problem = turn.error?.code;
    }
    for (const message of turn.messages) this.transcript.add(message);
    this.settle(turn.messageId);
    this.dropDraft();
  }

  private refused({ code, message, messageId }: ErrorFrame): void {
    if (WORTH_RETRYING.includes(code)) {
      this.connection.backOff();
    } else if (this.sessionId && !this.given && NOT_OURS_ANY_MORE.includes(code)) {
      const unsent = this.outbox.flatMap((outgoing) => outgoing.message ?? []).join("\n");
      this.startAfresh();
      if (unsent) this.onReturned(unsent);
    } else {
      console.warn(`LiteBot: ${message}`);
      this.problem = code;
      if (this.sessionId && this.link === "live") {
        this.reject(messageId);
        // No `turn` frame will say how a turn that broke off has left the session.
        if (this.status === "running") this.connection.backOff();
      } else {
        // There is no session to follow. The user's next move tries again.
        for (const outgoing of this.outbox) this.reject(outgoing.messageId);
        this.connection.close();
        this.link = "idle";
      }
    }
  }

  private reject(messageId: string | null | undefined): void {
    const entry = this.transcript.own(messageId);
    if (entry) entry.refused = true;
    this.settle(messageId);
  }

  private settle(messageId: string | null | undefined): void {
    this.outbox = this.outbox.filter((outgoing) => outgoing.messageId !== messageId);
  }

  private dropDraft(): void {
    this.draft = "";
    this.joinedMidMessage = false;
  }

  private update(changes: Partial<Pick<Conversation, "link" | "draft">> = {}): void {
    Object.assign(this, changes);
    const { sessionId: id, status, outbox } = this;
    // Another tab may have cleared this conversation, which must not come back.
    if (id && id === this.savedSession.read()?.id) this.savedSession.write({ id, status });
    this.savedOutbox.write(outbox.length ? { id, outbox } : undefined);
    clearTimeout(this.silence);
    if (id && outbox.length && this.link === "live") {
      this.silence = window.setTimeout(() => this.connect(), SILENCE_MS);
    }
    this.onChange();
  }
}

/** Not `randomUUID`, which a site on plain HTTP does not have. */
function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
}

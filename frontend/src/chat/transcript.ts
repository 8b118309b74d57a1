import type { Message } from "./protocol";

/** A message on the screen. The user's own has no `seq` until the server has stored it. */
export type Entry = Omit<Message, "seq"> & { seq?: number; refused?: boolean };

/** The messages of one session, each once, however often they arrive. */
export class Transcript {
  readonly entries: Entry[] = [];
  lastSeq = 0;

  /** `missed` marks a message from while the socket was down: it goes above what was typed meanwhile. */
  add(message: Message, missed = false): void {
    const { seq, messageId, role } = message;
    if (role === "user" && this.confirm(messageId, seq)) return;
    if (this.entries.some((entry) => entry.seq === seq)) return;
    const previous = this.entries.findLastIndex((entry) =>
      entry.seq === undefined ? !(missed && entry.messageId) || entry.refused : entry.seq < seq,
    );
    this.entries.splice(previous + 1, 0, message);
    this.lastSeq = Math.max(this.lastSeq, seq);
  }

  addOwn(messageId: string, text: string): void {
    this.entries.push({ role: "user", messageId, text });
  }

  confirm(messageId: string | null | undefined, seq: number): boolean {
    const entry = this.own(messageId);
    if (!entry) return false;
    entry.seq = seq;
    this.lastSeq = Math.max(this.lastSeq, seq);
    return true;
  }

  own(messageId: string | null | undefined): Entry | undefined {
    return this.entries.find((entry) => entry.role === "user" && messageId && entry.messageId === messageId);
  }
}

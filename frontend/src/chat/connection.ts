import type { ClientFrame, ServerFrame } from "./protocol";

const FIRST_RETRY_MS = 400;
const LONGEST_RETRY_MS = 10_000;

interface Listener {
  opened(): void;
  received(frame: ServerFrame): void;
  dropped(): void;
}

/** A WebSocket that comes back by itself. */
export class Connection {
  /** The more of these in a row, the longer it waits. Its owner knows when all is well, and resets it. */
  failures = 0;
  private socket?: WebSocket;
  private retry?: number;

  constructor(
    private readonly url: string,
    private readonly listener: Listener,
  ) {
    const hurry = () => this.retry && this.connect();
    addEventListener("online", hurry);
    document.addEventListener("visibilitychange", hurry);
  }

  /** Replaces the socket, so that nothing more arrives from the old one. */
  connect(): void {
    this.close();
    const socket = new WebSocket(this.url);
    socket.onopen = () => this.listener.opened();
    socket.onmessage = ({ data }) => this.listener.received(JSON.parse(data));
    socket.onclose = () => this.backOff();
    this.socket = socket;
  }

  backOff(): void {
    this.close();
    const longest = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LONGEST_RETRY_MS);
    // Spread out, so that a server that restarts is not met by all its visitors at once.
    this.retry = window.setTimeout(() => this.connect(), longest * (0.5 + Math.random() / 2));
    this.listener.dropped();
  }

  close(): void {
    clearTimeout(this.retry);
    if (this.socket) Object.assign(this.socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.retry = this.socket = undefined;
  }

  send(frame: ClientFrame): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(frame));
  }
}

export type Lifetime = "localStorage" | "sessionStorage";

/** One value that outlives a reload. Where the browser refuses storage, it lasts as long as the page. */
export class Memory<Value> {
  constructor(
    private readonly lifetime: Lifetime,
    private readonly key: string,
  ) {}

  read(): Value | undefined {
    try {
      return JSON.parse(window[this.lifetime].getItem(this.key) ?? "null") ?? undefined;
    } catch {
      return undefined;
    }
  }

  write(value: Value | undefined): void {
    try {
      if (value === undefined) window[this.lifetime].removeItem(this.key);
      else window[this.lifetime].setItem(this.key, JSON.stringify(value));
    } catch {
      // Blocked or full: the chat goes on without it.
    }
  }
}

import type { Bot } from "./bot";
import { fill, h } from "./dom";
import { renderMarkdown } from "./markdown";
import type { Entry } from "./transcript";

/** The list of messages. Rows are added and never redrawn, so a screen reader says each one once. */
export class Log {
  readonly element: HTMLElement;
  /** Outside the log, so that a half-written message is not read aloud word by word. */
  readonly draft = h("div", { className: "row bot draft", ariaHidden: "true", hidden: true });
  private readonly rows = new Map<Entry, HTMLElement>();
  private drawnDraft?: string;

  constructor(private readonly bot: Bot) {
    this.element = h("div", { className: "log", role: "log", ariaLabel: bot.strings.conversation });
  }

  show(entries: Entry[]): void {
    const current = new Set(entries);
    for (const [entry, row] of this.rows) {
      if (current.has(entry)) continue;
      row.remove();
      this.rows.delete(entry);
    }
    let previous: HTMLElement | undefined;
    for (const entry of entries) {
      let row = this.rows.get(entry);
      if (!row) {
        row = this.row(entry);
        this.rows.set(entry, row);
        if (previous) previous.after(row);
        else this.element.prepend(row);
      }
      if (entry.refused && !row.classList.contains("refused")) {
        row.classList.add("refused");
        row.append(h("span", { className: "note" }, this.bot.strings.notSent));
      }
      previous = row;
    }
  }

  /** Empty text shows that the bot is at work; `undefined` shows nothing. */
  showDraft(text: string | undefined): void {
    if (text === this.drawnDraft) return;
    this.drawnDraft = text;
    this.draft.hidden = text === undefined;
    const dots = h("span", { className: "dots" }, h("i"), h("i"), h("i"));
    fill(this.draft, h("div", { className: "bubble" }, text ? renderMarkdown(text) : dots));
  }

  private row({ role, text }: Entry): HTMLElement {
    const { name, strings } = this.bot;
    const speaker = { user: strings.you, bot: name, operator: strings.operator }[role];
    const body = role === "user" ? (text === "/skip" ? strings.skip : text) : renderMarkdown(text);
    return h(
      "div",
      { className: `row ${role}` },
      h("span", { className: role === "operator" ? "note" : "unseen" }, speaker),
      h("div", { className: "bubble", dir: "auto" }, body),
    );
  }
}

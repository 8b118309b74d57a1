import { answerControls } from "./answers";
import type { Bot } from "./bot";
import { Composer } from "./composer";
import type { Conversation } from "./conversation";
import { fill, h } from "./dom";
import { iconButton } from "./icons";
import { Log } from "./log";
import type { Entry } from "./transcript";
import { Call } from "./voice/call";

const NEAR_THE_END_PX = 60;

/** The chat itself, the same in the floating widget and on the chat page. */
export class Panel {
  readonly element: HTMLElement;
  private readonly log: Log;
  private readonly composer: Composer;
  private readonly scroller: HTMLElement;
  private readonly answers: HTMLElement;
  private readonly notice = h("p", { className: "notice", role: "status" });
  private readonly again: HTMLElement;
  private readonly restart: HTMLButtonElement;
  private readonly clear: HTMLButtonElement;
  private readonly microphone: HTMLButtonElement;
  private call?: Call;
  private question?: Entry;
  private hasCaughtUp = false;
  /** False while the user has scrolled up to read. */
  private following = true;

  constructor(
    private readonly bot: Bot,
    private readonly conversation: Conversation,
    close?: () => void,
  ) {
    const { strings } = bot;
    const restart = () => this.act(() => conversation.restart());
    const clear = () => confirm(strings.confirmClear) && this.act(() => this.startAfresh());
    this.restart = iconButton("restart", strings.restart, { onclick: restart });
    this.clear = iconButton("clear", strings.clear, { onclick: clear });
    this.again = h("button", { className: "chip again", onclick: restart, hidden: true }, strings.restart);
    this.microphone = iconButton("microphone", strings.talk, { onclick: () => this.toggleCall() });
    this.answers = h("div", { className: "answers", role: "group", ariaLabel: strings.answers });
    this.log = new Log(bot);
    this.composer = new Composer(
      bot,
      { say: (text) => this.say(text), stop: () => this.act(() => conversation.cancel()) },
      bot.voice && isSecureContext && this.microphone,
    );
    conversation.onReturned = (text) => this.composer.write(text);

    const { log, answers, notice, again } = this;
    const column = h("div", { className: "column" }, log.element, log.draft, answers, notice, again);
    this.scroller = h("div", { className: "scroller", tabIndex: 0 }, column);
    this.followTheEnd(column);

    const header = h(
      "div",
      { className: "header" },
      h("span", { className: "avatar", ariaHidden: "true" }, [...bot.name][0]),
      h(
        "div",
        { className: "title" },
        h(close ? "h2" : "h1", {}, h("bdi", {}, bot.name)),
        bot.description && h("p", { title: bot.description }, h("bdi", {}, bot.description)),
      ),
      this.restart,
      this.clear,
      close && iconButton("close", strings.close, { onclick: close }),
    );
    this.element = h("div", { className: "panel" }, header, this.scroller, this.composer.element);
  }

  /** On a touch screen, focus in the text box would raise the keyboard over the conversation. */
  focus(): void {
    (matchMedia("(pointer: coarse)").matches ? this.scroller : this.composer.input).focus();
  }

  hangUp(): void {
    this.call?.end();
  }

  startAfresh(): void {
    this.hangUp();
    this.call = undefined;
    this.conversation.startAfresh();
  }

  draw(): void {
    const { conversation, bot } = this;
    const { status, transcript } = conversation;
    const question = this.call?.active && !bot.voiceJoinsSession ? undefined : conversation.question;
    const working = conversation.busy && conversation.link === "live" && status !== "handoff";
    // The history that follows a reload is not news, and would take minutes to read aloud.
    this.log.element.ariaLive = this.hasCaughtUp ? "polite" : "off";
    this.hasCaughtUp ||= conversation.link === "live";
    this.log.show(transcript.entries);
    this.log.showDraft(working ? conversation.draft : undefined);
    this.composer.offerStop(working && Boolean(conversation.sessionId));
    if (question !== this.question) {
      this.question = question;
      const answer = (text: string) => this.act(() => this.say(text));
      fill(this.answers, ...(question ? answerControls(question, bot, answer) : []));
    }
    const notice = this.state();
    if (notice !== this.notice.textContent) this.notice.textContent = notice;
    this.again.hidden = conversation.busy || !(status === "ended" || status === "failed");
    this.restart.disabled = status === "handoff";
    this.clear.hidden = conversation.given;
    this.microphone.ariaPressed = String(Boolean(this.call?.active));
    this.microphone.disabled = !conversation.sessionId;
  }

  private state(): string {
    const { status, link, problem, busy } = this.conversation;
    const { strings } = this.bot;
    if (link === "lost") return strings.reconnecting;
    if (link === "idle") return problem ? strings.unavailable : "";
    if (this.call?.state) return strings[this.call.state];
    if (status === "handoff") return strings.handoff;
    if (busy) return "";
    if (status === "failed") return problem === "cancelled" ? strings.stopped : strings.failed;
    return status === "paused" || status === "ended" ? strings[status] : "";
  }

  private say(text: string): void {
    this.following = true;
    if (!this.call?.active) this.call = undefined;
    this.conversation.say(text);
  }

  /** For a control that disappears once used: the keyboard's place must not vanish with it. */
  private act(action: () => void): void {
    this.following = true;
    action();
    this.focus();
  }

  private toggleCall(): void {
    if (this.call?.active) this.call.end();
    else this.call = new Call(this.bot, this.conversation, () => this.draw());
    this.draw();
  }

  private followTheEnd(column: HTMLElement): void {
    const { scroller } = this;
    let lastTop = 0;
    scroller.onscroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = scroller;
      if (scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX) this.following = true;
      else if (scrollTop < lastTop) this.following = false;
      lastTop = scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (this.following) scroller.scrollTop = scroller.scrollHeight;
    });
    observer.observe(column);
    observer.observe(scroller);
  }
}

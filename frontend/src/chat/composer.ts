import type { Bot } from "./bot";
import { type Child, h } from "./dom";
import { iconButton } from "./icons";
import { isEnter } from "./keys";

/** The box that the user types in. */
export class Composer {
  readonly element: HTMLElement;
  readonly input: HTMLTextAreaElement;
  private readonly send: HTMLButtonElement;
  private readonly stop: HTMLButtonElement;

  constructor(
    private readonly bot: Bot,
    private readonly actions: { say(text: string): void; stop(): void },
    microphone: Child,
  ) {
    const { strings } = bot;
    this.input = h("textarea", {
      rows: 1,
      ariaLabel: strings.message,
      placeholder: strings.placeholder,
      enterKeyHint: "send",
      oninput: () => this.fit(),
      onkeydown: (event) => {
        if (!isEnter(event)) return;
        event.preventDefault();
        this.submit();
      },
    });
    const submit = () => {
      this.submit();
      this.input.focus();
    };
    this.send = iconButton("send", strings.send, {
      className: "icon solid",
      disabled: true,
      onclick: submit,
    });
    this.stop = iconButton("stop", strings.stop, {
      className: "icon stop",
      hidden: true,
      onclick: actions.stop,
    });
    this.element = h("div", { className: "composer" }, this.input, microphone, this.stop, this.send);
  }

  offerStop(offered: boolean): void {
    this.stop.hidden = !offered;
  }

  write(text: string): void {
    this.input.value = text;
    this.fit();
  }

  private submit(): void {
    const text = this.input.value.trim();
    if (!text || !this.input.reportValidity()) return;
    this.write("");
    this.actions.say(text);
  }

  private fit(): void {
    const { input, bot } = this;
    // Not `maxLength`, which would cut a pasted text short without a word.
    input.setCustomValidity([...input.value].length > bot.maxMessageCharacters ? bot.strings.tooLong : "");
    input.dir = input.value ? "auto" : bot.direction;
    input.style.height = "auto";
    if (input.value) input.style.height = `${input.scrollHeight}px`;
    this.send.disabled = !input.value.trim();
  }
}

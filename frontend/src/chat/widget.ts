import { type Address, type Bot, describeBot } from "./bot";
import { Conversation } from "./conversation";
import { h } from "./dom";
import { iconButton } from "./icons";
import { Memory } from "./memory";
import { Panel } from "./panel";
import styles from "./widget.css?inline";

/** The chat on a page: floating behind a launcher, or filling the element named by `data-container`. */
export class Widget {
  private readonly conversation: Conversation;
  private readonly panel: Panel;
  private readonly root: HTMLElement;
  private readonly launcher?: HTMLButtonElement;
  private readonly wasOpen: Memory<boolean>;
  private readonly seenSeq: Memory<number>;
  private frame = 0;

  static async load(script: HTMLScriptElement): Promise<Widget> {
    const { bot: botId, sessionId, sessionToken } = script.dataset;
    if (!botId) throw new Error('The script tag needs data-bot="ID".');
    const address = {
      server: new URL(".", script.src),
      botId,
      sessionId: sessionId || undefined,
      sessionToken,
    };
    const [bot] = await Promise.all([describeBot(address), parsed()]);
    for (const key of Object.keys(bot.strings) as (keyof Bot["strings"])[]) {
      const attribute = `text${key.charAt(0).toUpperCase()}${key.slice(1)}`;
      bot.strings[key] = script.dataset[attribute] ?? bot.strings[key];
    }
    return new Widget(bot, address, script.dataset);
  }

  private constructor(
    private readonly bot: Bot,
    address: Address,
    options: DOMStringMap,
  ) {
    const container = options.container ? document.querySelector(options.container) : document.body;
    if (!container) throw new Error(`No element matches data-container="${options.container}".`);
    const floats = !options.container;
    const lifetime = options.remember === "tab" ? "sessionStorage" : "localStorage";
    this.wasOpen = new Memory("sessionStorage", `litebot:${bot.id}:open`);
    this.seenSeq = new Memory(lifetime, `litebot:${bot.id}:seen`);
    this.conversation = new Conversation(address, lifetime);
    this.conversation.onChange = () => {
      this.frame ||= requestAnimationFrame(() => this.draw());
    };
    this.panel = new Panel(bot, this.conversation, floats ? () => this.close() : undefined);
    if (floats) this.launcher = this.float();

    const className = floats ? "root floating" : "root inline";
    const language = { lang: bot.locale, dir: bot.direction };
    this.root = h("div", { className, ...language }, this.launcher, this.panel.element);
    const { theme = "auto", position = "end", accent } = options;
    Object.assign(this.root.dataset, { theme, position });
    if (accent) this.root.style.setProperty("--litebot-accent", accent);
    container.append(isolated(this.root, floats));

    if (!floats || (this.wasOpen.read() ?? options.open === "true")) this.show(true);
    else if (this.conversation.expectsNews) this.conversation.start();
    if (!floats && options.open === "true") this.panel.focus();
  }

  open(): void {
    this.show(true);
    this.panel.focus();
  }

  close(): void {
    if (!this.launcher) return;
    this.panel.hangUp();
    this.show(false);
    this.launcher.focus();
  }

  toggle(): void {
    if (this.panel.element.hidden) this.open();
    else this.close();
  }

  reset(): void {
    this.panel.startAfresh();
  }

  private float(): HTMLButtonElement {
    Object.assign(this.panel.element, { role: "dialog", ariaLabel: this.bot.name, hidden: true });
    this.panel.element.onkeydown = (event) => {
      if (event.key === "Escape" && !event.isComposing) this.close();
    };
    const onclick = () => this.toggle();
    return iconButton("chat", this.bot.strings.open, {
      className: "launcher",
      ariaExpanded: "false",
      onclick,
    });
  }

  private show(open: boolean): void {
    this.panel.element.hidden = !open;
    if (this.launcher) {
      this.launcher.ariaExpanded = String(open);
      this.wasOpen.write(open);
    }
    if (open) this.conversation.start();
    this.draw();
  }

  private draw(): void {
    this.frame = 0;
    this.panel.draw();
    if (!this.launcher) return;
    const { transcript, link } = this.conversation;
    if (!this.panel.element.hidden && link === "live") this.seenSeq.write(transcript.lastSeq);
    const unread = Boolean(this.panel.element.hidden) && transcript.lastSeq > (this.seenSeq.read() ?? 0);
    this.launcher.classList.toggle("unread", unread);
    this.launcher.ariaLabel = unread ? this.bot.strings.unread : this.bot.strings.open;
  }
}

/** A constructed style sheet needs no 'unsafe-inline' from the page's Content Security Policy. */
function isolated(root: HTMLElement, floats: boolean): HTMLElement {
  const host = document.createElement("litebot-chat");
  host.toggleAttribute("floating", floats);
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(root);
  // From outside, the text box looks like no field at all, so the page's shortcuts would fire on typing.
  for (const type of ["keydown", "keypress", "keyup"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
  return host;
}

function parsed(): Promise<unknown> {
  if (document.readyState !== "loading") return Promise.resolve();
  return new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
}

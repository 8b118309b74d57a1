import type { Bot } from "./bot";
import { type Child, h } from "./dom";
import { iconButton } from "./icons";
import type { Expects, Option } from "./protocol";
import type { Entry } from "./transcript";

type Answer = (text: string) => void;

const MOST_RATING_BUTTONS = 11;

/** The server reads these more generously than the browser would ("example.com"), in the bot's own words. */
const LEFT_TO_THE_SERVER = ["email", "phone", "url"];

const FIELDS = {
  number: { type: "number", step: "any" },
  date: { type: "date" },
  time: { type: "time" },
  email: { type: "email", autocomplete: "email" },
  phone: { type: "tel", autocomplete: "tel" },
  url: { type: "url", autocomplete: "url" as AutoFill },
} satisfies Record<string, Partial<HTMLInputElement>>;

/** The controls that fit a question. They only ever send text that the user could have typed. */
export function answerControls({ options = [], expects }: Entry, bot: Bot, answer: Answer): Child[] {
  const skip = expects?.optional && button(bot.strings.skip, () => answer("/skip"), "chip quiet");
  return [...control(options, expects ?? { inputType: "text" }, bot, answer), skip];
}

function control(options: Option[], expects: Expects, bot: Bot, answer: Answer): Child[] {
  const type = expects.inputType;
  if (type === "multiChoice" && options.length) return [checkboxes(options, bot, answer)];
  if (type === "rating" && !options.length) return [rating(expects, bot, answer)];
  // Beside a date or a number, options are shortcuts.
  const buttons = options.map(({ label }) => button(label, () => answer(label)));
  return [...buttons, type in FIELDS && field(type as keyof typeof FIELDS, expects, bot, answer)];
}

function button(label: string, onclick: () => void, className = "chip"): HTMLElement {
  return h("button", { type: "button", className, dir: "auto", onclick }, label);
}

function form(className: string, submit: () => void, ...children: Child[]): HTMLFormElement {
  const onsubmit = (event: Event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { className, onsubmit }, ...children);
}

function checkboxes(options: Option[], bot: Bot, answer: Answer): HTMLElement {
  const done = h("button", { className: "chip solid", disabled: true }, bot.strings.done);
  const picked = (): string[] => boxes.filter((box) => box.checked).map((box) => box.value);
  const onchange = () => {
    done.disabled = !picked().length;
  };
  const boxes = options.map(({ label }) => h("input", { type: "checkbox", value: label, onchange }));
  const labels = boxes.map((box) => h("label", { className: "chip" }, box, h("bdi", {}, box.value)));
  return form("choices", () => answer(picked().join(", ")), ...labels, done);
}

function rating(expects: Expects, bot: Bot, answer: Answer): HTMLElement {
  const [min, max] = [Math.ceil(Number(expects.min ?? 1)), Number(expects.max ?? 5)];
  const length = max - min + 1;
  if (length > MOST_RATING_BUTTONS) return field("number", { ...expects, min, max }, bot, answer);
  const scores = Array.from({ length }, (_, index) => String(min + index));
  const buttons = scores.map((score) => button(score, () => answer(score)));
  return h("div", { className: "scale" }, ...buttons);
}

function field(type: keyof typeof FIELDS, { min, max }: Expects, bot: Bot, answer: Answer): HTMLElement {
  const label = bot.strings[type];
  const input = h("input", { ...FIELDS[type], ariaLabel: label, placeholder: label, required: true });
  if (min != null) input.min = bound(min, bot.timeZone);
  if (max != null) input.max = bound(max, bot.timeZone);
  const submit = () => {
    // A number field's value always has a point, which a German bot would read as a thousands mark.
    const text = type === "number" ? input.value.replace(".", decimalMark(bot.locale)) : input.value;
    if (text.trim()) answer(text);
  };
  const confirm = iconButton("check", bot.strings.done, { type: "submit", className: "icon solid" });
  return Object.assign(form("field", submit, input, confirm), {
    noValidate: LEFT_TO_THE_SERVER.includes(type),
  });
}

/** A date's bound may be relative, as "today+30" is, and it means the bot's today. */
function bound(written: number | string, timeZone: string): string {
  const relative = /^today([+-]\d{1,5})?$/i.exec(String(written).replaceAll(" ", ""));
  if (!relative) return String(written);
  // Swedish writes dates as ISO does.
  const day = new Date(new Date().toLocaleDateString("sv", { timeZone }));
  day.setUTCDate(day.getUTCDate() + Number(relative[1] ?? 0));
  return day.toISOString().slice(0, 10);
}

function decimalMark(locale: string): string {
  return (0.5).toLocaleString(locale, { numberingSystem: "latn" }).charAt(1);
}

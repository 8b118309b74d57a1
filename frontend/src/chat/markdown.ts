// package.json holds marked at 18.0: later releases are nearly twice the size, and the widget has 30 KB in all.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type Child, fill, h } from "./dom";

const SAFE_LINK = /^(https?:\/\/|mailto:|tel:)/i;

/**
 * Chat text as restricted Markdown. Nodes are built one by one, so no text is ever parsed as HTML;
 * an image becomes a link, so nothing is fetched; and a link with another scheme is left as text.
 */
export function renderMarkdown(text: string): DocumentFragment {
  const fragment = document.createDocumentFragment();
  try {
    fill(fragment, ...all(Lexer.lex(text, { gfm: true, breaks: true })));
  } catch {
    // Thousands of nested quotes or lists overflow the stack, and a bot may echo whatever it was told.
    fill(fragment, h("p", {}, text));
  }
  return fragment;
}

function all(tokens: Token[]): Child[] {
  return (tokens as MarkedToken[]).flatMap(one);
}

function one(token: MarkedToken): Child | Child[] {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return h("p", { dir: "auto" }, ...all(token.tokens));
    case "heading":
      // A real heading would intrude on the outline of the page around the chat.
      return h("p", { dir: "auto" }, h("strong", {}, ...all(token.tokens)));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, ...all(token.tokens));
    case "br":
    case "hr":
      return h(token.type);
    case "codespan":
      return h("code", {}, token.text);
    case "code":
      return h("pre", { dir: "ltr" }, h("code", {}, token.text));
    case "list": {
      const items = token.items.map((item) => h("li", {}, ...all(item.tokens)));
      return token.ordered ? h("ol", { start: Number(token.start) }, ...items) : h("ul", {}, ...items);
    }
    case "table":
      return h("table", {}, row("th", token.header), ...token.rows.map((cells) => row("td", cells)));
    case "link":
      return link(token, all(token.tokens));
    case "image":
      return link(token, [token.text || token.href]);
    case "text":
      return token.tokens ? all(token.tokens) : token.text;
    case "escape":
      return token.text;
    case "html":
      return token.block ? h("p", { dir: "auto", innerText: token.raw.trimEnd() }) : token.raw;
    default:
      return token.raw;
  }
}

function row(tag: "th" | "td", cells: Tokens.TableCell[]): HTMLElement {
  return h("tr", {}, ...cells.map((cell) => h(tag, {}, ...all(cell.tokens))));
}

function link({ href, raw }: Tokens.Link | Tokens.Image, label: Child[]): Child {
  if (!SAFE_LINK.test(href)) return raw;
  return h("a", { href, target: "_blank", rel: "noopener noreferrer nofollow" }, ...label);
}

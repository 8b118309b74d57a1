"""The document that Typebot's editor keeps for a text bubble, as Markdown."""

import re
from itertools import groupby
from textwrap import indent
from urllib.parse import quote

from flows.importers.typebot.source import Part
from flows.importers.typebot.variables import INLINE_CODE, PLACEHOLDER

_MARKS = {"code": "`", "italic": "*", "bold": "**", "strikethrough": "~~"}
_INLINE = ("", "a", "inline-variable")
# Placeholders and addresses, which stay as they are; then what Markdown would take for emphasis or code.
_SPECIAL = re.compile(
    rf"(?P<kept>{INLINE_CODE.pattern}|{PLACEHOLDER.pattern}|https?://\S+)|(?<=\S)[*`]|[*`](?=\S)|(?<!\w)_(?=[^\s_])"
)


def markdown(elements: list[Part], titles: dict[str, str]) -> str:
    """`titles` are the variables' names by id."""
    lines = []
    for is_inline, run in groupby(elements, lambda element: element.text("type") in _INLINE):
        if is_inline:
            lines.append(_inline(list(run), titles))
        else:
            lines += [_paragraph(element, titles) for element in run]
    return "\n".join(lines)


def link(label: str, url: str) -> str:
    pieces = re.split(r"(\{\{[^{}]+\}\})", url.strip())
    address = "".join(p if n % 2 else quote(p, safe="%/:?#[]@!$&'*+,;=") for n, p in enumerate(pieces))
    return f"[{label.replace('[', '(').replace(']', ')')}]({address})"


def _paragraph(element: Part, titles: dict[str, str]) -> str:
    kind, children = element.text("type"), element.parts("children")
    if kind in ("ul", "ol"):
        items = []
        for number, child in enumerate(children, 1):
            bullet = "- " if kind == "ul" else f"{number}. "
            items.append(bullet + indent(markdown([child], titles).strip(), " " * len(bullet)).lstrip())
        # Without the empty line, the next paragraph would belong to the last item.
        return "\n".join(items) + "\n"
    text = markdown(children, titles)
    if re.fullmatch(r"h[1-6]", kind):
        return f"{'#' * int(kind[1])} {text}"
    return indent(text, "> ") + "\n" if kind == "blockquote" else text


def _inline(elements: list[Part], titles: dict[str, str]) -> str:
    pieces = []
    # The editor may cut a run of one style anywhere, even inside a placeholder.
    for (kind, marks), run in groupby(elements, lambda e: (e.text("type"), [m for m in _MARKS if e.flag(m)])):
        if not kind:
            pieces.append(_marked("".join(leaf.text("text") for leaf in run), marks))
            continue
        for element in run:
            text, url = markdown(element.parts("children"), titles), element.text("url")
            if title := titles.get(element.text("variableId")):
                text = f"{{{{{title}}}}}"
            pieces.append(link(text or url, url) if url else text)
    return "".join(pieces)


def _marked(text: str, marks: list[str]) -> str:
    if not (core := text.strip()):
        return text
    before, _, after = text.partition(core)
    # One sign alone has nothing to pair with.
    if "code" not in marks and (marks or any(core.count(sign) > 1 for sign in "*`_")):
        core = _SPECIAL.sub(lambda match: match["kept"] or f"\\{match[0]}", core)
    for mark in marks:
        core = f"{_MARKS[mark]}{core}{_MARKS[mark]}"
    return before + core + after

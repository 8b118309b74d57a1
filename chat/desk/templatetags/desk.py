"""Filters for the desk's pages."""

import json
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from flows.engine.values import Json, as_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

register = template.Library()

LONGEST_MARKDOWN = 8000
LONGEST_VALUE = 4000


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    def open_link(renderer: Any, tokens: Any, index: int, *rest: Any) -> str:
        tokens[index].attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}
        return renderer.renderToken(tokens, index, *rest)

    parser = MarkdownIt("js-default", {"breaks": True}).disable("image")
    parser.add_render_rule("link_open", open_link)
    return parser


@register.filter
def markdown(text: str) -> SafeString:
    """With no HTML and no images, since a bot may repeat what a stranger typed."""
    if len(text) > LONGEST_MARKDOWN:
        return format_html('<p class="desk-plain">{}</p>', text)
    return mark_safe(_markdown().render(text))


@register.filter
def moment(at: datetime | float) -> SafeString:
    """The page's script rewrites it in the reader's time zone."""
    at = at if isinstance(at, datetime) else datetime.fromtimestamp(at, UTC)
    return format_html('<time datetime="{}">{}</time>', at.isoformat(), f"{at:%d %b %Y %H:%M} UTC")


@register.filter
def brief(value: Json, length: int = 200) -> str:
    text = as_text(value)
    return text if len(text) <= length else f"{text[:length]}…"


@register.filter
def indented(value: Json) -> str:
    return brief(json.dumps(value, ensure_ascii=False, indent=2), LONGEST_VALUE)


@register.filter
def milliseconds(ms: float) -> str:
    return f"{ms:.1f} ms" if ms < 10 else f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:.1f} s"


@register.filter
def seconds(amount: float) -> str:
    size, unit = (3600, "h") if amount >= 7200 else (60, "min") if amount >= 120 else (1, "s")
    return f"{amount / size:.0f} {unit}"

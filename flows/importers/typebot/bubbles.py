"""What a Typebot says and shows."""

from flows.importers.typebot import richtext
from flows.importers.typebot.drawing import Pen

MEDIA = {"image": "Image", "video": "Video", "audio": "Audio", "embed": "Open"}


def say(pen: Pen, words: str) -> None:
    if content := pen.template(words).strip():
        pen.add("message", messageContent=content)


def text(pen: Pen) -> None:
    content = pen.block.source.part("content")
    words = richtext.markdown(content.parts("richText"), pen.variables.titles).strip()
    if not words and content.text("html"):
        from markdownify import markdownify  # Slow to import, and only old exports need it.

        words = markdownify(content.text("html"), escape_underscores=False)
    say(pen, words or content.text("plainText"))


def media(pen: Pen) -> None:
    content = pen.block.source.part("content")
    url, click = content.text("url").strip(), content.part("clickLink")
    if not url or url.startswith(("data:", "<")):
        pen.left_out("it has no address that could be linked to.")
        return
    links = [richtext.link(click.text("alt") or MEDIA[pen.block.type], url)]
    if click.text("url"):
        links.append(richtext.link("Open", click.text("url")))
    say(pen, " ".join(links))
    pen.approximated("it is shown as a link.")
    if content.part("waitForEvent").flag("isEnabled"):
        pen.approximated("the flow does not wait for an event from the embedded page.")


def redirect(pen: Pen) -> None:
    if not (url := pen.options.text("url").strip()):
        pen.left_out("it has no address.")
        return
    say(pen, richtext.link(url, url if ":" in url or url.startswith("{{") else f"https://{url}"))
    pen.approximated("the visitor is shown the link instead of being sent there.")

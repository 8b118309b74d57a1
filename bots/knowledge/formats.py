"""Turns a file into chunks of text. Runs in the worker process."""

import io
import json
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from semantic_text_splitter import MarkdownSplitter, TextSplitter

from flows.decoding import text_of

CHUNK_CHARACTERS = 1200
OVERLAP = 150
# The splitter's time grows with the square of a text's length, so it is given this much at a time.
WINDOW_CHARACTERS = 20 * CHUNK_CHARACTERS
# Markup and pictures make an honest Word file several times as large unpacked.
UNPACKED_FACTOR = 10

Page = tuple[int | None, str]

_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\ufeff\ufffe\ud800-\udfff]")
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_LIGATURE = re.compile(r"[\ufb00-\ufdff\ufe70-\ufefc]+")


def chunks(name: str, content: bytes, limit: int) -> list[Page]:
    """Each chunk with its page. An exception's message tells the operator why the file cannot be read."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in _FORMATS:
        raise ValueError(f"{suffix} files are not supported. Save it as PDF, DOCX, HTML, Markdown or text.")
    read, kind = _FORMATS[suffix]
    splitter = kind(CHUNK_CHARACTERS, overlap=OVERLAP)
    found: list[Page] = []
    room = limit
    for page, text in read(content, limit) if content else []:
        if (room := room - len(text)) < 0:
            raise ValueError(f"The file holds more than {limit:,} characters. Split it into several.")
        found += [(page, chunk) for chunk in _split(_tidy(text), splitter) if any(map(str.isalnum, chunk))]
    if not found:
        advice = " If it is a scan, run it through text recognition (OCR) first." if suffix == ".pdf" else ""
        raise ValueError(f"The file has no text.{advice}")
    return found


def _split(text: str, splitter: TextSplitter | MarkdownSplitter) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + WINDOW_CHARACTERS
        found = splitter.chunk_indices(text[start:end])
        # The window may have cut its last chunk short, so the next begins with it.
        if end < len(text) and found and found[-1][0] > 0:
            end = start + found.pop()[0]
        yield from (chunk for _, chunk in found)
        start = end


def _tidy(text: str) -> str:
    text = _CONTROL.sub("", "\n".join(line.rstrip() for line in text.splitlines()))
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", re.sub(r"\n{3,}", "\n\n", text.replace("\u00a0", " ")))


def _text(content: bytes, limit: int) -> list[Page]:
    return [(None, text_of(content))]


def _json(content: bytes, limit: int) -> list[Page]:
    """As written but for its escapes, in which many programs save every letter outside ASCII."""
    return [(None, _JSON_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text_of(content)))]


def _html(content: bytes, limit: int) -> list[Page]:
    return [(None, _markdown(_tidy(text_of(content))))]


def _markdown(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    # Python's own parser does not know which end tags a page may leave out.
    soup = BeautifulSoup(html, "lxml")
    for unseen in soup(["script", "style", "template", "noscript", "svg", "nav"]):
        unseen.decompose()
    converter = MarkdownConverter(
        heading_style="ATX",
        strip=["img"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    try:
        return converter.convert_soup(soup)
    except RecursionError:
        raise ValueError("The page's tags are nested too deeply. Save it as PDF or text.") from None


def _docx(content: bytes, limit: int) -> list[Page]:
    import mammoth

    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked <= UNPACKED_FACTOR * limit:
            no_images = mammoth.images.img_element(lambda image: {})
            return [
                (None, _markdown(mammoth.convert_to_html(io.BytesIO(content), convert_image=no_images).value))
            ]
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError("The file is damaged, has a password, or is not a Word document.") from error
    raise ValueError(f"The file unpacks to {unpacked:,} bytes, which is too much. Split it into several.")


def _pdf(content: bytes, limit: int) -> Iterator[Page]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(content) as document:
            for number, page in enumerate(document, 1):
                yield number, page.get_textpage().get_text_range()
                page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise ValueError("The PDF has a password. Upload a copy without one.") from error
        raise ValueError("The file is damaged, or is not a PDF.") from error


_FORMATS: dict[str, tuple[Callable[[bytes, int], Iterable[Page]], type[TextSplitter | MarkdownSplitter]]] = {
    ".pdf": (_pdf, TextSplitter),
    ".json": (_json, TextSplitter),
    ".docx": (_docx, MarkdownSplitter),
    **dict.fromkeys([".html", ".htm", ".xhtml"], (_html, MarkdownSplitter)),
    **dict.fromkeys([".md", ".markdown", ".mdx"], (_text, MarkdownSplitter)),
    **dict.fromkeys([".txt", ".text", ".rst", ".csv", ".tsv", ".log", ""], (_text, TextSplitter)),
}

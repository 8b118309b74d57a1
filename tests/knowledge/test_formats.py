import json

import pytest

from bots.knowledge.formats import CHUNK_CHARACTERS, chunks
from tests.knowledge.files import docx, pdf

LIMIT = 1_000_000
MENU = "Le café ouvre à 8 h, même l’été.\n\nLa crème brûlée coûte 6 € et le thé glacé est offert aux élèves."


def test_a_pdf_keeps_its_page_numbers():
    assert chunks("a.pdf", pdf("First page.", "", "Third page."), LIMIT) == [
        (1, "First page."),
        (3, "Third page."),
    ]


def test_a_word_file_gives_its_paragraphs():
    assert chunks("A.DOCX", docx("R&amp;D is on floor_2.", "Ring twice."), LIMIT) == [
        (None, "R&D is on floor_2.\n\nRing twice.")
    ]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("joint", [" ", "。", "\n\n", " " * 200])
def test_a_long_text_is_split_without_losing_or_cutting_a_word(name, joint):
    words = [f"éж{number}x" for number in range(12_000)]
    found = [text for _, text in chunks(name, joint.join(words).encode(), 10 * LIMIT)]
    assert {word for text in found for word in text.replace("。", " ").split()} == set(words)
    assert max(map(len, found)) <= CHUNK_CHARACTERS


def test_a_web_page_gives_what_a_reader_sees():
    page = b"<nav>Home</nav><script>track()</script><h1>Fees</h1><p>Entry is 4&nbsp;&euro;.<img src=x></p>"
    assert chunks("fees.HTM", page, LIMIT) == [(None, "# Fees\n\nEntry is 4 €.")]


def test_a_web_page_may_leave_out_the_end_tags_that_are_optional():
    table = b"<table><tr><th>Item<th>Price<tr><td>Tea<td>4<tr><td>Jam<td>5</table>"
    assert chunks("a.html", table, LIMIT) == [
        (None, "| Item | Price |\n| --- | --- |\n| Tea | 4 |\n| Jam | 5 |")
    ]
    assert sum(text.count("Hi") for _, text in chunks("a.html", b"<p>Hi" * 1200, LIMIT)) >= 1200


def test_a_web_page_is_the_same_with_any_line_ends():
    page = b"<!DOCTYPE html>\n<title>Fees</title>\n<p>Entry\nis free.</p>"
    assert chunks("a.html", page.replace(b"\n", b"\r"), LIMIT) == chunks("a.html", page, LIMIT)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(encoding, newline):
    assert chunks("MENU.TXT", MENU.replace("\n", newline).encode(encoding), LIMIT) == [(None, MENU)]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Sklep jest otwarty od poniedziałku do piątku. Zwroty są możliwe w ciągu miesiąca."),
        ("cp1250", "Obchod je otevřený každý všední den. Zboží můžete vrátit do čtrnácti dnů."),
        ("cp1254", "Mağazamız hafta içi her gün açıktır. Ürünleri on dört gün içinde değiştirebilirsiniz."),
        ("cp1257", "Parduotuvė dirba kiekvieną dieną. Prekes galite grąžinti per keturiolika dienų."),
        ("cp1258", "Cư\u0309a hàng mơ\u0309 cư\u0309a tư\u0300 thư\u0301 hai đê\u0301n thư\u0301 sáu."),
        ("cp1251", "Магазин открыт каждый день. Товар можно вернуть в течение месяца."),
        ("cp932", "当店は毎日営業しています。返品は一か月以内にお願いします。"),
        ("cp1252", "Delivery costs £5, and it’s free on Mondays."),
    ],
)
def test_text_in_a_windows_code_page_keeps_its_letters(encoding, text):
    assert chunks("a.txt", text.encode(encoding), LIMIT) == chunks("a.txt", text.encode(), LIMIT)


def test_the_escapes_in_json_become_what_they_stand_for():
    saved = json.dumps({"退款": "Café 🍕\nopen", "folder": "C:\\new", "id": 2**64}).encode()
    assert chunks("a.json", saved, LIMIT) == [
        (None, '{"退款": "Café 🍕\nopen", "folder": "C:\\new", "id": 18446744073709551616}')
    ]


def test_an_accent_far_into_a_file_is_read():
    assert chunks("a.txt", ("Plain words. " * 20_000 + "Le café.").encode(), LIMIT)[-1][1].endswith("café.")


def test_ligatures_and_split_accents_become_plain_letters():
    assert chunks("a.txt", "The o\ufb03ce cafe\u0301".encode(), LIMIT) == [(None, "The office café")]


@pytest.mark.parametrize("sentence", ["Rule {} applies to everyone. ", "第{}条适用于所有人。"])
def test_a_long_text_is_split_and_loses_nothing(sentence):
    sentences = [sentence.format(number) for number in range(500)]
    parts = [text for _, text in chunks("a.md", "".join(sentences).encode(), LIMIT)]
    assert max(map(len, parts)) <= CHUNK_CHARACTERS
    assert all(any(each.strip() in part for part in parts) for each in sentences)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("scan.pdf", pdf(""), "no text.*OCR"),
        ("empty.txt", b"", "no text"),
        ("blank.md", b" \r\n---\r\n", "no text"),
        ("cut.pdf", b"%PDF-1.7 and no more", "damaged"),
        ("renamed.docx", b"plain words", "not a Word document"),
        ("bomb.docx", docx("a" * 11 * LIMIT), "unpacks to"),
        ("long.docx", docx("word " * 250_000), "more than 1,000,000 characters"),
        ("program.txt", bytes(range(256)) * 8, "not text"),
        ("deep.html", b"<div>" * 2000 + b"Hello", "nested too deeply"),
        ("sheet.xlsx", b"PK", r"\.xlsx files are not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, content, reason):
    with pytest.raises(ValueError, match=reason):
        chunks(name, content, LIMIT)

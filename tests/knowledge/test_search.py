# ruff: noqa: E501
import pytest

from bots.knowledge import retrieval
from bots.knowledge.search import search
from flows.engine.calls import SearchCall
from flows.engine.errors import StepError
from tests.knowledge.files import pdf

HANDBOOK = {
    "bikes.txt": "Bicycles are stored in the cellar, next to the laundry.",
    "cats.md": "# Pets\n\nA cat may live in the flat if the landlord agrees.",
    "help.txt": "Call IT about error E4411.",
    "rules.pdf": pdf("Welcome to the house.", "The sauna is heated on Fridays."),
}

# A passage, a second one, a question on the first in other forms of its words, and one on neither.
LANGUAGES = {
    "de": ("Der Jahresurlaub beträgt 30 Tage.", "Der Lohn ist am Ende fällig.", "Wie viel Urlaub habe ich?", "Wo ist der Bahnhof?"),
    "es": ("Las devoluciones son gratuitas.", "La tienda abre los lunes.", "¿Cómo hago una devolucion?", "¿Dónde está la playa?"),
    "tr": ("İadeler ücretsizdir.", "Kargo bir günde gelir.", "IADE nasıl yapılır?", "Bu bir köpek mi?"),
    "ru": ("Доставка ёлок стоит сто рублей.", "Магазин в центре.", "Что с доставкой елки?", "Где в городе театр?"),
    "el": ("Οι επιστροφές είναι δωρεάν.", "Το κατάστημα είναι κλειστό.", "ΕΠΙΣΤΡΟΦΗ", "Πού είναι το λιμάνι;"),
    "ar": ("تُفْتَحُ المَكْتَبَةُ في الصباح.", "السيارة في المرآب.", "أين مكتبة؟", "ما هو الطقس في الشتاء؟"),
    "hi": ("किताबें १४ दिन में लौटाएँ।", "कुत्ते बाहर रहते हैं।", "किताबों का क्या नियम है?", "मौसम कैसे है?"),
    "vi": ("Giá bán là mười nghìn.", "Già bàn là mười nghìn.", "Giá bán bao nhiêu?", "Sân bay là ở đâu?"),
    "zh": ("退款将在十四天内到账。", "停车场在大楼后面。", "请问退款要多久？", "今年的冠军是谁？"),
    "ja": ("猫はロビーに入れません。", "駐車場は建物の裏です。", "猫がﾛﾋﾞｰにいてもいいですか", "天気は何ですか"),
    "th": ("ห้องสมุดเปิดเวลาเก้าโมง", "ที่จอดรถอยู่หลังอาคาร", "ห้องสมุดปิดเมื่อไหร่ครับ", "ช้างกินอะไร"),
    "ko": ("환불은 일주일 안에 됩니다.", "주차장은 건물 뒤에 있습니다.", "환불을 받고 싶어요", "오늘 날씨"),
}  # fmt: skip


async def test_a_passage_names_its_file_and_page(shelf):
    await shelf.add(HANDBOOK)
    (passage,) = await shelf.search("When do you heat the saunas?")
    assert (passage.text, passage.document, passage.page) == (
        "The sauna is heated on Fridays.",
        "rules.pdf",
        2,
    )
    assert 0 < passage.score <= 1


async def test_nothing_is_returned_when_nothing_is_relevant(shelf):
    await shelf.add(HANDBOOK)
    for query in ["What is the capital of Peru?", "hello", "is it in the", "?!", "", "cellist"]:
        assert await shelf.found(query) == [], query


async def test_short_words_that_name_something_are_searched(shelf):
    await shelf.add(HANDBOOK)
    assert await shelf.found("cat care") == ["cats.md"]
    assert await shelf.found("who is IT") == await shelf.found("e4411") == ["help.txt"]


async def test_a_query_is_never_read_as_search_syntax(shelf):
    await shelf.add(HANDBOOK)
    for query in [
        '"bicycle',
        "bicycle* NOT (",
        "terms:bicycle & !",
        "bicycle\0\ud83d'; --",
        "bicycle " * 9000,
    ]:
        assert await shelf.found(query) == ["bikes.txt"]


async def test_other_languages_are_found_in_any_form(shelf):
    await shelf.add({f"{code}{n}.txt": texts[n] for code, texts in LANGUAGES.items() for n in (0, 1)})
    for code, (_, _, question, unanswered) in LANGUAGES.items():
        assert await shelf.found(question, 1) == [f"{code}0.txt"], code
        assert await shelf.found(unanswered) == [], code


async def test_a_rare_word_counts_for_more_than_common_ones(shelf):
    common = {f"{number}.txt": f"Ticket prices, ticket offices and zone {number}." for number in range(5)}
    await shelf.add({**common, "dogs.txt": "Dogs travel free."})
    assert await shelf.found("ticket prices for a dog", 1) == ["dogs.txt"]


async def test_common_words_find_the_passage_that_has_them_all(shelf, monkeypatch):
    monkeypatch.setattr(retrieval, "MAX_HOLDERS", 1)
    await shelf.add(
        {"a.txt": "red green", "b.txt": "red green blue", "c.txt": "green blue", "d.txt": "blue red"}
    )
    assert await shelf.found("blue green red", 1) == ["b.txt"]


async def test_bases_are_searched_apart_or_together(shelf, new_shelf):
    other = await new_shelf("other")
    await shelf.add({"ours.txt": "The gate code is 1234."})
    await other.add({"theirs.txt": "The gate is green."})
    assert await other.found("gate code") == ["theirs.txt"]
    both = await search(SearchCall(["other", "shelf"], "gate code", 5))
    assert [passage.document for passage in both] == ["ours.txt", "theirs.txt"]


async def test_an_unknown_base_is_named(shelf):
    with pytest.raises(StepError, match=r'"shelv"\. Did you mean "shelf"'):
        await search(SearchCall(["shelv"], "anything", 5))

"""Sentences that mention a value and mean another, or none."""

import pytest

TOPPINGS = ["Ham", "Olives", "Basil", "Egg", "Large"]
DOUBTFUL = {
    ("yesNo", "en-US"): [
        "sure, when I have the money",
        "actually I have another question",
        "sorry, can I talk to a person in French",
        "isn't it great",
        "y not",
        "yes apart from the date",
        "I can do better",
    ],
    ("yesNo", "de-DE"): ["ist das richtig", "ja, sobald ich Zeit habe"],
    ("yesNo", "fr-FR"): ["oui, à condition que ce soit gratuit"],
    ("yesNo", "ja-JP"): ["ええと"],
    ("number", "en-US"): [
        "point five",
        "twenty twenty",
        "10 M",
        "50 cents",
        "wife and 2 kids",
        "3 besides me",
        "I have 2 questions",
        "give me 5 minutes",
    ],
    ("number", "de-DE"): ["2 Erwachsene, zwei Kinder", "ich und 3 Freunde", "5 Mrd", "bis zu 5"],
    ("number", "es-ES"): ["2 adultos y un niño"],
    ("number", "pt-BR"): ["eu e 3 amigos"],
    ("rating", "en-US"): ["one of the best", "it took 3 days"],
    ("date", "en-US"): [
        "last Friday of June",
        "the Friday before July 4",
        "in a week and a half",
        "June 20 in two years",
        "week of July 5",
        "the second Friday",
        "Friday 18 at 5pm",
        "I'll tell you tomorrow",
        "I'm working on Friday",
    ],
    ("date", "de-DE"): ["Montag in zwei Wochen", "Freitag kommender Woche", "letzten Freitag im Juni"],
    ("date", "es-ES"): ["el último viernes de junio", "de hoy en ocho"],
    ("date", "fr-FR"): ["la veille du 14 juillet", "lundi dans deux semaines"],
    ("date", "it-IT"): ["domani l'altro"],
    ("date", "nl-NL"): ["morgen over een week", "goede morgen"],
    ("date", "pt-BR"): ["segunda da outra semana"],
    ("date", "ja-JP"): ["月曜日の翌日"],
    ("date", "zh-CN"): ["农历7月3日", "两周后的周一"],
    ("time", "en-US"): ["15 to 16", "12 in the morning"],
    ("time", "de-DE"): ["18 Uhr dreißig"],
    ("time", "es-ES"): ["dentro de 12 horas", "a las 12 de la mañana"],
    ("time", "fr-FR"): ["midi dix"],
    ("time", "ru-RU"): ["20 часов 30 минут"],
    ("choice", "en-US"): ["x-large", "egg? no thanks", "can I cancel the large"],
    ("multiChoice", "en-US"): ["ham with pineapple", "ham with extra egg", "swap ham for egg", "ham to egg"],
    ("email", "en-US"): ["it's ann lee@example.com", "ann@example.co .uk"],
}


@pytest.mark.parametrize(
    ("kind", "locale", "text"), [(*asked, text) for asked, texts in DOUBTFUL.items() for text in texts]
)
def test_it_is_asked_again(stored, kind, locale, text):
    assert stored(kind, text, locale=locale, options=TOPPINGS) is None


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("de-DE", "Freitag, den {}."),
        ("es-MX", "el viernes {} a las 8"),
        ("fr-FR", "vendredi {} à 15h"),
        ("it-IT", "venerdì {} alle 20"),
        ("pt-BR", "sexta, dia {}"),
        ("nl-NL", "vrijdag de {}e"),
        ("ru-RU", "в пятницу {}-го"),
        ("ja-JP", "{}日の金曜日"),
        ("zh-CN", "周五{}号"),
        ("ko-KR", "{}일 금요일"),
    ],
)
def test_a_weekday_must_agree_with_the_number_beside_it(stored, locale, text):
    assert stored("date", text.format(11), locale=locale) == "2027-06-11"
    assert stored("date", text.format(18), locale=locale) is None


@pytest.mark.parametrize(
    ("kind", "locale", "text", "value"),
    [
        ("yesNo", "en-US", "yes, when does it open?", True),
        ("number", "pt-BR", "o total é 5", 5),
        ("rating", "en-US", "4, it took 3 days", 4),
        ("date", "es-ES", "buenos días, el lunes", "2027-06-14"),
        ("time", "en-US", "11:00 at nite", "23:00"),
        ("time", "de-DE", "für zwei um 18 Uhr", "18:00"),
        ("time", "de-DE", "8 Uhr zum Abendessen", "20:00"),
        ("time", "nl-NL", "half 8 's avonds", "19:30"),
        ("time", "ja-JP", "今晩8時", "20:00"),
        ("time", "zh-CN", "明晚8点", "20:00"),
        ("time", "en-US", "quarter to 12 in the morning", "11:45"),
        ("multiChoice", "en-US", "ham with egg", ["Ham", "Egg"]),
        ("email", "en-US", "Ann Lee ann@example.com", "ann@example.com"),
    ],
)
def test_a_clear_sentence_of_like_form_is_understood(stored, kind, locale, text, value):
    assert stored(kind, text, locale=locale, options=TOPPINGS) == value

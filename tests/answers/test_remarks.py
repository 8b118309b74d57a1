"""Questions, remarks and other places' times, beside the answers that look like them."""

import pytest

WAYS = ["Delivery", "Pickup", "Dine in"]
TOPPINGS = ["Ham", "Egg", "Olives"]


@pytest.mark.parametrize(
    ("kind", "locale", "text"),
    [
        ("date", "en", "are you open tomorrow?"),
        ("date", "en", "hi r u open tomorrow"),
        ("date", "en", "do you deliver on Saturday"),
        ("date", "en", "parking tomorrow?"),
        ("date", "en", "do I have an appointment tomorrow?"),
        ("date", "en", "can you tell me who works on Friday"),
        ("time", "en", "does the bus leave at 5pm?"),
        ("time", "en", "why 6pm?"),
        ("email", "en", "is help@example.com your address?"),
        ("phone", "en", "is 202 555 0142 your number?"),
        ("url", "en", "is example.com your site?"),
        ("date", "de", "habt ihr morgen offen"),
        ("date", "es", "¿abren mañana?"),
        ("time", "fr", "vous fermez à 17h ?"),
        ("date", "ru", "вы завтра работаете?"),
        ("date", "ja", "明日は営業していますか"),
        ("date", "zh", "你们明天开门吗"),
    ],
)
def test_a_question_back_is_no_answer(stored, kind, locale, text):
    assert stored(kind, text, locale=locale) is None


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("en", "tomorrow?"),
        ("en", "can we do tomorrow?"),
        ("en", "how about tomorrow?"),
        ("en", "would tomorrow work?"),
        ("en", "is there a table tomorrow?"),
        ("en", "why don't we say tomorrow?"),
        ("en", "Tomorrow. Is there parking?"),
        ("de", "ist morgen möglich?"),
        ("es", "¿puede ser mañana?"),
        ("fr", "on peut faire demain ?"),
        ("ja", "明日はどうですか？"),
        ("zh", "明天可以吗？"),
    ],
)
def test_a_proposal_is_an_answer(stored, locale, text):
    assert stored("date", text, locale=locale) == "2027-06-10"


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("en", "5pm Tokyo"),
        ("en", "call me at 5pm in London"),
        ("en", "5pm (Japan)"),
        ("en", "Tokyo time 5pm"),
        ("en", "tomorrow 5pm Seattle"),
        ("en", "EST 5pm"),
        ("de", "17 Uhr Londoner Zeit"),
        ("es", "a las 17:00 hora de México"),
        ("ru", "в 17:00 по Москве"),
        ("zh", "伦敦时间下午5点"),
    ],
)
def test_a_time_somewhere_else_is_asked_again(stored, locale, text):
    assert stored("time", text, locale=locale) is None


@pytest.mark.parametrize(
    "text",
    [
        "5pm Berlin time",
        "5pm your time",
        "5pm in the garden",
        "5pm sharp",
        "5pm Friday",
        "a table in London at 5pm",
        "5 pm. Do you have parking?",
    ],
)
def test_a_time_in_the_bots_zone_is_understood(stored, text):
    assert stored("time", text) == "17:00"


@pytest.mark.parametrize(
    "text",
    [
        "delivery is expensive",
        "delivery expensive",
        "delivery takes forever",
        "the delivery guy was rude",
        "I think delivery is risky",
        "I'm fed up with delivery",
        "delivery? that costs a fortune",
        "delivery, too expensive",
        "delivery fee?",
        "delivery 👎",
    ],
)
def test_a_remark_about_an_option_does_not_pick_it(stored, text):
    assert stored("choice", text, options=WAYS) is None


@pytest.mark.parametrize(
    "text",
    [
        "pickup is fine",
        "I'll come for pickup after work",
        "pickup at the station",
        "is pickup possible?",
        "pick up",
        "delivery is expensive, I'll do pickup",
    ],
)
def test_a_sentence_that_picks_an_option_is_understood(stored, text):
    assert stored("choice", text, options=WAYS) == "Pickup"


@pytest.mark.parametrize(
    "text",
    ["ham egg pineapple", "I want pineapple ham egg", "ham pineapple is fine", "double ham", "ham is salty"],
)
def test_no_word_of_a_list_is_dropped(stored, text):
    assert stored("multiChoice", text, options=TOPPINGS) is None


@pytest.mark.parametrize(
    "text",
    ["ham egg", "ham+egg", "ham and eggs", "I fancy ham and egg on my pizza", "ham and egg, no olives"],
)
def test_a_list_may_be_wrapped_in_a_sentence(stored, text):
    assert stored("multiChoice", text, options=TOPPINGS) == ["Ham", "Egg"]


@pytest.mark.parametrize(
    ("kind", "locale", "text"),
    [
        ("date", "en", "Friday is difficult"),
        ("date", "en", "I have a meeting on Friday"),
        ("date", "en", "Friday at the latest"),
        ("date", "en", "4 July 27"),
        ("date", "de", "3.-5. Juli"),
        ("date", "it", "domani no"),
        ("date", "en", "Friday no"),
        ("time", "en", "5pm no 6pm"),
        ("time", "en", "9-10am"),
        ("time", "fr", "17h c'est trop tard"),
        ("number", "en", "me + 3"),
        ("number", "en", "max 4"),
        ("number", "fr", "soixante deux personnes"),
        ("number", "ja", "4人以上"),
        ("number", "zh", "最多4个"),
        ("rating", "en", "2 items were missing"),
        ("rating", "en", "4, not really"),
        ("phone", "en", "202 555 0142 is disconnected"),
        ("yesNo", "en", "yes kind of"),
        ("yesNo", "en", "great 🙄"),
        ("yesNo", "de", "ja, ohne Zwiebeln"),
        ("yesNo", "pt", "sim não"),
    ],
)
def test_a_value_with_a_reservation_is_asked_again(stored, kind, locale, text):
    assert stored(kind, text, locale=locale) is None


@pytest.mark.parametrize(
    ("kind", "locale", "text", "value"),
    [
        ("rating", "en", "1 star, never again", 1),
        ("rating", "en", "5*", 5),
        ("rating", "de", "vier Sterne", 4),
        ("number", "es", "somos cuatro", 4),
        ("number", "zh", "两位", 2),
        ("number", "ko", "네 명", 4),
        ("time", "de", "halb acht abends", "19:30"),
        ("time", "zh", "下午五点半", "17:30"),
        ("date", "fr", "dans deux jours", "2027-06-11"),
        ("date", "es", "el 10", "2027-06-10"),
        ("date", "ru", "10.06", "2027-06-10"),
        ("date", "ja", "10日", "2027-06-10"),
        ("date", "zh", "下周五", "2027-06-18"),
        ("yesNo", "de", "lieber nicht", False),
        ("yesNo", "ja", "お願いします", True),
        ("choice", "fr", "la deuxième", "Pickup"),
        ("choice", "en", "2️⃣", "Pickup"),
        ("multiChoice", "de", "alles außer Pickup", ["Delivery", "Dine in"]),
        ("multiChoice", "en", "no thanks", []),
        ("email", "en", "ann@example.com😊", "ann@example.com"),
    ],
)
def test_a_plain_answer_is_understood(stored, kind, locale, text, value):
    assert stored(kind, text, locale=locale, options=WAYS) == value


def test_an_ordinal_in_a_label_is_no_position(stored):
    assert stored("choice", "erste", locale="de", options=["Zweite Klasse", "Erste Klasse"]) == "Erste Klasse"

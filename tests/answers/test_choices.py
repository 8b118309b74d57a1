import pytest

from flows.answers import Option, exact_option

DRINKS = ["Tea", "Iced tea", "Coffee", "Café au lait"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("tea", "Tea"),
        ("TEA!", "Tea"),
        ("I'd like the tea, please", "Tea"),
        ("not coffee, tea please", "Tea"),
        ("1", "Tea"),
        ("the first one", "Tea"),
        ("option 1", "Tea"),
        ("Tea, no milk", "Tea"),
        ("iced   TEA", "Iced tea"),
        ("an iced tea for me", "Iced tea"),
        ("#2", "Iced tea"),
        ("second", "Iced tea"),
        ("iced", "Iced tea"),
        ("cafe au lait", "Café au lait"),
        ("the last one", "Café au lait"),
        ("number four", "Café au lait"),
    ],
)
def test_an_option_is_picked_by_name_or_position(stored, text, value):
    assert stored("choice", text, options=DRINKS) == value


@pytest.mark.parametrize(
    "text",
    [
        "juice",
        "the previous one",
        "Coffee is too strong",
        "something colder than tea",
        "steam",
        "tea or coffee",
        "tea and coffee",
        "not tea",
        "I don't like tea",
        "anything but tea",
        "maybe tea",
        "How much is the tea?",
        "Is the coffee fresh?",
        "5",
        "0",
        "I need 2",
        "one second",
        "not the first one",
        "tea, no wait",
        "I usually have tea",
        "coffee-free",
        "wait a second",
        "one please",
    ],
)
def test_a_choice_in_doubt_is_asked_again(stored, text):
    assert stored("choice", text, options=DRINKS) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Tea, Coffee", ["Tea", "Coffee"]),
        ("coffee and tea please", ["Tea", "Coffee"]),
        ("tea,coffee,tea", ["Tea", "Coffee"]),
        ("1 and 3", ["Tea", "Coffee"]),
        ("1, 3", ["Tea", "Coffee"]),
        ("the first and the third", ["Tea", "Coffee"]),
        ("tea and coffee but not iced tea", ["Tea", "Coffee"]),
        ("all of them", ["Tea", "Iced tea", "Coffee", "Café au lait"]),
        ("everything except coffee", ["Tea", "Iced tea", "Café au lait"]),
        ("none", []),
        ("nothing, thanks", []),
    ],
)
def test_several_options_are_picked(stored, text, value):
    assert stored("multiChoice", text, options=DRINKS) == value


@pytest.mark.parametrize(
    "text",
    [
        "juice",
        "tea and juice",
        "tea or coffee",
        "no tea",
        "no tea, coffee and iced tea",
        "not all",
        "both",
        "1 and 9",
    ],
)
def test_several_options_in_doubt_are_asked_again(stored, text):
    assert stored("multiChoice", text, options=DRINKS) is None


def test_an_option_inside_another_word_is_not_picked(stored):
    assert stored("choice", "unpaid", options=["Paid", "Unpaid"]) == "Unpaid"
    assert stored("choice", "it is unpaid", options=["Paid", "Unpaid"]) == "Unpaid"
    assert stored("choice", "non-smoking", options=["Smoking", "Terrace"]) is None
    assert stored("choice", "smoking", options=["Non-smoking", "Terrace"]) is None
    assert stored("choice", "I write C++", options=["C", "Rust"]) is None


def test_the_value_is_stored_and_a_label_wins_over_a_value(stored):
    options = [Option("Small", "Large"), Option("Large", 0), Option("🚚 Deliver it!", {"by": "van"})]
    assert stored("choice", "large", options=options) == 0
    assert stored("choice", "deliver it please", options=options) == {"by": "van"}
    assert exact_option(" 0 ", options) is options[1]
    assert exact_option("large please", options) is None


def test_everyday_words_as_labels_are_not_found_in_any_sentence(stored):
    assert stored("choice", "I have a question", options=["A", "B"]) is None
    assert stored("choice", "B please", options=["A", "B"]) == "B"
    assert stored("choice", "no idea", options=["Yes", "No"]) is None
    assert stored("choice", "No, thanks", options=["Yes", "No"]) == "No"


def test_a_number_is_no_position_among_numbered_labels(stored):
    nights = ["2 nights", "3 nights", "7 nights"]
    assert stored("choice", "2", options=nights) == "2 nights"
    assert stored("choice", "1", options=nights) is None
    assert stored("choice", "the second one", options=nights) == "3 nights"


def test_a_word_of_two_labels_names_both(objection):
    assert (
        objection("choice", "room", options=["Single room", "Double room"])
        == "That could be Single room or Double room."
    )


def test_labels_from_the_widget_may_hold_commas_and_negations(stored):
    options = ["Paris, France", "Paris, Texas", "Paris", "Not sure", "Rome"]
    assert stored("multiChoice", "Paris, Texas, Not sure, Rome", options=options) == [
        "Paris, Texas",
        "Not sure",
        "Rome",
    ]
    assert stored("multiChoice", "Paris, France, Paris", options=options) == ["Paris, France", "Paris"]


def test_a_long_list_from_the_widget_is_read(stored):
    options = [f"Item {number}" for number in range(500)]
    assert stored("multiChoice", ", ".join(options), options=options) == options


def test_bounds_count_the_picks(objection):
    assert objection("multiChoice", "none", options=DRINKS, minimum=1) == "Please pick at least 1."
    assert objection("multiChoice", "Tea, Coffee", options=DRINKS, maximum=1) == "Please pick at most 1."

"""What an imported Typebot says, asks and does next."""

import pytest

from tests.importers.typebots import assign, block, buttons, holds, offered, rich, talk, text, typebot, when


def paragraph(*children, kind="p"):
    return {"type": kind, "children": [{"text": c} if isinstance(c, str) else c for c in children]}


def test_rich_text_becomes_markdown():
    link = {**paragraph("the menu", kind="a"), "url": "https://example.com/a (1)"}
    item = lambda words: paragraph(paragraph(words, kind="lic"), kind="li")  # noqa: E731
    bubble = rich(
        paragraph("Hi", {"text": " {{First ", "bold": True}, {"text": "name}} ", "bold": True}, "see ", link),
        paragraph(item("2*3*4"), item("snake_case_name"), kind="ol"),
        paragraph({**paragraph("", kind="inline-variable"), "variableId": "First name"}, "{{sys.sessionId}}"),
    )
    session = talk(typebot(assign("First name", "Ann"), bubble, variables=["First name"]))
    assert session.opening == [
        "Hi **Ann** see [the menu](https://example.com/a%20%281%29)\n1. 2\\*3\\*4\n2. snake_case_name\n\nAnn"
    ]


def test_media_are_links_and_the_words_before_them_are_the_question():
    picture = {"type": "image", "content": {"url": "https://example.com/cat.png"}}
    session = talk(typebot(text("Hello"), text("Like it?"), picture, buttons(None, "Yes")))
    assert session.opening == ["Hello", "Like it?\n\n[Image](https://example.com/cat.png)"]
    assert session.notes == ['Approximated: "image" block (main2) in group "main": it is shown as a link.']


def test_an_input_that_is_reached_in_several_ways_always_has_a_question():
    session = talk(
        typebot(
            text("Guess"),
            block("number input", "guess", id="ask", labels={"placeholder": "Once more"}),
            when(("guess", "Less than", "7"), then="low"),
            when(("guess", "Greater than", "7"), then="main.ask"),
            text("Right"),
            low=[text("Higher", to="main.ask")],
            variables=["guess"],
        )
    )
    assert session.opening == ["Guess"]
    assert [session.say(guess) for guess in ("3", "9", "7")] == [["Higher"], ["Once more"], ["Right"]]
    assert session.status == "ended"


@pytest.mark.parametrize(
    ("kind", "options", "wrong", "right", "stored"),
    [
        ("number input", {"min": 2, "max": "5"}, "6", ["4"], 4),
        ("email input", {}, "ann", ["ann@example.com"], "ann@example.com"),
        ("rating input", {}, "11", ["0"], 0),
        ("rating input", {"buttonType": "Icons", "length": 5}, "0", ["5"], 5),
        ("time input", {}, "purple", ["18:30"], "18:30"),
        ("file input", {"isRequired": False}, "no idea", ["skip"], None),
        ("date input", {"min": "2027-04-01T00:00"}, "2027-03-05", ["2027-04-02"], "2027-04-02"),
        ("date input", {"isRange": True}, "purple", ["2027-04-02", "2027-04-09"], "2027-04-02 to 2027-04-09"),
        ("date input", {"hasTime": True}, "purple", ["2027-04-02", "18:30"], "2027-04-02 18:30"),
    ],
)
def test_inputs_keep_their_type_and_bounds(kind, options, wrong, right, stored):
    session = talk(typebot(block(kind, "answer", **options), variables=["answer"]))
    session.say(wrong)
    assert session.status == "waiting"
    session.say(*right)
    assert (session.status, session.values["answer"]) == ("ended", stored)


@pytest.mark.parametrize(
    ("answer", "said", "stored"),
    [
        ("Tea", "hot", "t"),
        ("error", "cold", "error"),
        ("For Ann", "cold", "For Ann"),
        ("Water", "plain", "Water"),
    ],
)
def test_each_button_follows_its_own_edge(answer, said, stored):
    items = [
        {"content": "Tea", "value": "t", "to": "hot"},
        {"content": "error", "to": "cold"},
        {"content": "For {{name}}", "to": "cold"},
        "Water",
    ]
    export = typebot(
        assign("name", "Ann"),
        buttons("drink", *items),
        text("plain"),
        hot=[text("hot")],
        cold=[text("cold")],
        variables=["name", "drink"],
    )
    session = talk(export)
    assert (session.say(answer), session.values["drink"]) == ([said], stored)


def test_several_choices_are_one_text():
    choice = buttons("extras", "Ham", "Olives", "Egg", isMultipleChoice=True)
    session = talk(typebot(choice, text("With {{extras}}"), variables=["extras"]))
    assert session.say("Ham, Egg") == ["With Ham, Egg"]


def test_buttons_come_from_a_list():
    export = typebot(
        assign("towns", '["Oslo", "Bergen"]'),
        assign("codes", "[1, 2]"),
        buttons("town", "Click to edit", dynamicVariableId="towns"),
        assign(
            "code",
            type="Map item with same index",
            mapListItemParams={
                "baseItemVariableId": "town",
                "baseListVariableId": "towns",
                "targetListVariableId": "codes",
            },
        ),
        text("{{code}}"),
        variables=["towns", "codes", "town", "code"],
    )
    session = talk(export)
    assert offered(session) == ["Oslo", "Bergen"]
    assert session.say("Bergen") == ["2"]


def test_pictures_are_shown_only_where_their_condition_holds():
    def picture(title, least):
        shown = {"isEnabled": True, "condition": holds(("age", "Greater or equal to", least))}
        return {"title": title, "pictureSrc": f"https://example.com/{title}", "displayCondition": shown}

    choice = block("picture choice input", items=[picture("Juice", "3"), picture("Wine", "18")])
    export = typebot(block("number input", "age"), text("Pick"), choice, text("Done"), variables=["age"])
    child, adult, baby = talk(export), talk(export), talk(export)
    assert child.say("9") == ["Pick\n\n[Juice](https://example.com/Juice)"]
    adult.say("18")
    assert (offered(child), offered(adult)) == (["Juice"], ["Juice", "Wine"])
    assert baby.say("1") == ["Done"]


def test_a_card_stores_its_fields_and_follows_its_button():
    card = {
        "title": "Loft",
        "description": "Two rooms",
        "paths": [{"text": "Book", "to": "book"}, {"text": "Skip"}],
    }
    cards = block(
        "cards", items=[card], saveResponseMapping=[{"field": "Description", "variableId": "about"}]
    )
    session = talk(typebot(cards, book=[text("Booked: {{about}}")], variables=["about"]))
    assert offered(session) == ["Loft: Book", "Loft: Skip"]
    assert session.say("Loft: Book") == ["Booked: Two rooms"]


@pytest.mark.parametrize("as_script", [False, True], ids=["condition", "display"])
@pytest.mark.parametrize(
    ("value", "operator", "other", "expected"),
    [
        ("Oslo", "Equal to", "Oslo", True),
        ("oslo", "Equal to", "Oslo", False),
        ("7", "Not equal", "7", False),
        ("Old Oslo", "Contains", "oslo", True),
        ('["ab"]', "Contains", "a", False),
        (None, "Does not contain", "a", True),
        ("9", "Greater than", "100", False),
        ("9", "Less or equal to", "9", True),
        ('["a", "b"]', "Greater than", "1", True),
        ("0", "Is set", "", True),
        ("[]", "Is set", "", False),
        (None, "Is empty", "", True),
        ("Oslo", "Starts with", "os", True),
        ("Oslo", "Ends with", "", False),
        ("Oslo", "Matches regex", "/^os/i", True),
        ("Oslo", "Does not match regex", "^os", True),
        ("7", None, "7", False),
    ],
)
def test_comparisons_mean_what_they_do_in_typebot(value, operator, other, expected, as_script):
    comparison = ("x", operator, other)
    if as_script:
        test = buttons(
            None, {"content": "a", "displayCondition": {"isEnabled": True, "condition": holds(comparison)}}
        )
    else:
        test = when(comparison, then="yes")
    session = talk(typebot(assign("x", value), test, yes=[buttons(None, "a")], variables=["x"]))
    assert session.status == ("waiting" if expected else "ended")


def test_rules_and_scripts_combine_in_one_condition():
    def outcome(logic):
        test = when(("x", "Equal to", "no"), ("x", "Is set"), logic=logic, then="yes")
        return talk(typebot(assign("x", "1"), test, yes=[text("yes")], variables=["x"])).opening

    assert (outcome("AND"), outcome("OR")) == ([], ["yes"])


@pytest.mark.parametrize(("percent", "said"), [(100, "a"), (0, "b")])
def test_an_ab_test_splits_by_its_percentage(percent, said):
    split = block("AB test", items=[{"to": "a"}, {"to": "b"}], aPercent=percent)
    assert talk(typebot(split, a=[text("a")], b=[text("b")])).opening == [said]


def test_jumps_and_links_come_back():
    export = typebot(
        block("Jump", groupId="aside", blockId="aside1"),
        text("two"),
        block("Typebot link", typebotId="current", groupId="linked"),
        text("four"),
        aside=[text("never"), text("one"), block("Return")],
        linked=[text("three")],
    )
    session = talk(export)
    assert (session.opening, session.status) == (["one", "two", "three", "four"], "ended")


def test_a_wait_may_take_its_length_from_a_variable():
    waiting = block("Wait", secondsToWaitFor="{{n}}")
    session = talk(typebot(assign("n", "60"), waiting, text("later"), variables=["n"]))
    assert (session.opening, session.wait(60)) == ([], ["later"])


@pytest.mark.parametrize(("paid", "said"), [(True, ["Your download"]), (False, [])])
def test_nothing_is_handed_out_before_a_payment_is_confirmed(paid, said):
    session = talk(typebot(block("payment input", amount="9"), text("Your download")))
    assert (session.opening, session.status) == ([], "paused")
    assert session.decide("main", paid) == said


@pytest.mark.parametrize(
    ("value", "labels"),
    [(["A", None, "", 2, "A"], ["A", "2"]), ('["A", "B"]', ["A", "B"]), ("Only", ["Only"])],
)
def test_buttons_come_from_whatever_their_variable_holds(value, labels):
    variables = ["pick", {"id": "list", "name": "list", "value": value}]
    session = talk(typebot(buttons("pick", dynamicVariableId="list"), text("{{pick}}"), variables=variables))
    assert offered(session) == labels
    assert session.say(labels[0]) == [labels[0]]


def test_buttons_from_an_empty_variable_are_skipped():
    export = typebot(buttons("pick", dynamicVariableId="list"), text("On"), variables=["pick", "list"])
    assert talk(export).opening == ["On"]

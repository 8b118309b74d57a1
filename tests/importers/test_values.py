"""Variables, and the JavaScript that computes them."""

import pytest

from tests.importers.typebots import assign, block, talk, text, typebot


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("12", 12),
        ("007", "007"),
        ("Gold", "Gold"),
        ("Gold member", "Gold member"),
        ("2027-03-01", "2027-03-01"),
        ("example.com", "example.com"),
        ("{{My score}}", "5"),
        ("{{My score}} + 10", 15),
        ("{{My score}} points", "5 points"),
        ("https://example.com/{{My score}}", "https://example.com/5"),
        ("{{My score}} > 3 ? 'high' : 'low'", "high"),
        ("const My_score = {{My score}}\nreturn [My_score * 2]", [10]),
        ("Twice is {{={{My score}} * 2=}}", "Twice is 10"),
        ("{{result}} + 1", None),
    ],
)
def test_a_value_is_code_if_it_runs_and_else_text(expression, expected):
    export = typebot(
        block("text input", "My score"), assign("result", expression), variables=["My score", "result"]
    )
    session = talk(export)
    session.say("5")
    assert (session.status, session.values["result"]) == ("ended", expected)


def test_an_answer_is_never_run_as_code():
    session = talk(typebot(block("text input", "a"), assign("b", "{{a}} + '!'"), variables=["a", "b"]))
    session.say('a"); throw 1; ("')
    assert session.values["b"] == 'a"); throw 1; ("!'


def test_lists_grow_and_shrink():
    blocks = [assign("list", type="Append value(s)", item=item) for item in ("a", "b", "c")]
    blocks += [
        assign("list", type="Pop", saveItemInVariableId="last"),
        assign("list", type="Shift", saveItemInVariableId="first"),
    ]
    session = talk(typebot(*blocks, variables=["list", "first", "last"]))
    assert session.values == {"list": ["b"], "first": "a", "last": "c"}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("Now", "2027-03-01T09:00"),
        ("Yesterday", "2027-02-28T09:00"),
        ("Tomorrow", "2027-03-02T09:00"),
        ("Moment of the day", "morning"),
        ("Result ID", "offline"),
        ("Environment name", "web"),
    ],
)
def test_built_in_values(kind, expected):
    assert talk(typebot(assign("x", type=kind), variables=["x"])).values["x"].startswith(expected)


def test_names_that_clash_or_are_reserved_stay_apart():
    names = ["a b", "a_b", "a.b", "input", "secret", "1st", "имя", "🙂", "__proto__"]
    blocks = [assign(name, f"{number} + 0") for number, name in enumerate(names)]
    session = talk(typebot(*blocks, text(" ".join(f"{{{{{name}}}}}" for name in names)), variables=names))
    assert session.opening == ["0 1 2 3 4 5 6 7 8"]
    assert session.values["a_b"] == 1
    assert '"input" is input_2' in session.notes[-1]


def test_a_script_sets_variables_and_one_for_the_browser_is_listed():
    export = typebot(
        block("Code", content='setVariable("The total", {{price}} * 2)'),
        block("Code", content="window.location.reload()"),
        text("{{The total}}"),
        variables=["The total", {"id": "price", "name": "price", "value": "21"}],
    )
    session = talk(export)
    assert session.opening == ["42"]
    assert session.notes[0].startswith(
        'Left out: "Code" block (main1) in group "main": its code uses `window`'
    )

"""Flows, each with what a user says to it and what it must answer."""

from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

from flows.engine.values import JsonObject
from tests.support.flows import ask, chain, condition, draw, end, node, say, set_variables, start, tool


class Line(NamedTuple):
    said: str
    answer: str


@dataclass
class Conversation:
    flow: JsonObject
    lines: list[Line]


def one_turn(flow: JsonObject, answer: str) -> Conversation:
    return Conversation(flow, [Line("Go", answer)])


ORDER = Conversation(
    draw(
        "hello -> dish -> street -> place -> placed.true -> thanks",
        "placed.false -> sorry",
        hello=start(),
        dish=ask("What would you like?", "dish"),
        street=ask("Where shall we bring it?", "street"),
        place=tool("placeOrder", {"dish": "{{dish}}", "street": "{{street}}"}, saveResultAs="receipt"),
        placed=condition("receipt", "exists"),
        thanks=end("One {{receipt.dish}} to {{receipt.street}}."),
        sorry=end("The kitchen is closed."),
    ),
    [
        Line("Hello", "What would you like?"),
        Line("risotto", "Where shall we bring it?"),
        Line("4 Mill Lane", "One risotto to 4 Mill Lane."),
    ],
)

NOTE = Line("Buy milk", "Noted Buy milk.\n\nWhat else?")


def notebook(kilobytes: int = 0) -> Conversation:
    """Takes a NOTE for ever after its first line, beside a variable of that size that it never reads."""
    script = f"UO_Data.session_storage.rows = Array({kilobytes * 10}).fill({{text: 'x'.repeat(88)}})"
    opening = node("code", script=script) if kilobytes else set_variables(rows=[])
    flow = draw(
        "hello -> fill -> note -> noted -> note",
        hello=start(),
        fill=opening,
        note=ask("What else?", "note"),
        noted=say("Noted {{note}}."),
    )
    return Conversation(flow, [Line("Hello", "What else?")])


def steps(count: int) -> Conversation:
    counting = [set_variables(count=number + 1) for number in range(count)]
    return one_turn(chain(start(), *counting, end("Reached {{count}}.")), f"Reached {count}.")


def forks(count: int) -> Conversation:
    """About `count` nodes in a row of diamonds."""
    nodes, paths = {"at0": start()}, []
    last = count // 3 - 1
    for at in range(1, last + 1):
        nodes |= {f"{name}{at}": set_variables(**{name: at}) for name in ("left", "right", "at")}
        paths += [f"at{at - 1} -> {side}{at} -> at{at}" for side in ("left", "right")]
    flow = draw(*paths, f"at{last} -> done", **nodes, done=end("Reached {{left}} and {{right}}."))
    return one_turn(flow, f"Reached {last} and {last}.")


def loops(count: int) -> Conversation:
    """About `count` nodes, in which every other one can lead back to halfway there."""
    nodes, paths = {"if0": start()}, ["if0 -> set1"]
    last = count // 2 - 1
    for at in range(1, last + 1):
        nodes |= {f"set{at}": set_variables(count=at), f"if{at}": condition("count", "equals", at)}
        onward = f"set{at + 1}" if at < last else "done"
        paths += [f"set{at} -> if{at}.true -> {onward}", f"if{at}.false -> set{at // 2 + 1}"]
    return one_turn(draw(*paths, **nodes, done=end("Reached {{count}}.")), f"Reached {last}.")


def branches(count: int) -> Conversation:
    nodes = {f"branch{at}": set_variables(winner=at + 1) for at in range(count)}
    paths = [f"hello -> {name} -> done" for name in nodes]
    return one_turn(draw(*paths, hello=start(), **nodes, done=end("Joined {{winner}}.")), f"Joined {count}.")


def scripts(count: int) -> Conversation:
    counting = [node("code", script="UO_Data.session_storage.count += 1")] * count
    flow = chain(start(), set_variables(count=0), *counting, end("Reached {{count}}."))
    return one_turn(flow, f"Reached {count}.")


def requests(count: int, url: str) -> Conversation:
    calls = [node("http", url=f"{url}?number={at + 1}", saveResultAs="echo") for at in range(count)]
    return one_turn(chain(start(), *calls, end("Fetched {{echo.number}}.")), f"Fetched {count}.")


def long_message(characters: int) -> Conversation:
    flow = chain(start(), ask("What happened?", "story"), end("Thank you."))
    story = "".join(islice(cycle("and then it rained "), characters))
    return Conversation(flow, [Line("Hello", "What happened?"), Line(story, "Thank you.")])


# A question's fields, an answer as it is typed, and as it is understood.
TYPED: list[tuple[JsonObject, str, str]] = [
    ({"inputType": "number"}, "twenty-one", "21"),
    ({"inputType": "yesNo"}, "yes please", "true"),
    ({"options": ["Small", "Medium", "Large"]}, "large", "Large"),
    ({"inputType": "date"}, "1 March 2040", "2040-03-01"),
    ({"inputType": "time"}, "6:30 pm", "18:30"),
    ({"inputType": "email"}, "ida@example.com", "ida@example.com"),
    ({"inputType": "phone"}, "(202) 555-0143", "+12025550143"),
    ({"inputType": "url"}, "https://example.com/menu", "https://example.com/menu"),
    ({"inputType": "rating"}, "4", "4"),
    ({"validationPattern": r"[A-Z]\d{3}"}, "B204", "B204"),
]


def typed_answers(count: int) -> Conversation:
    """Each question repeats the previous answer, as it was understood."""
    nodes, lines = [start(), set_variables(answer="nothing")], []
    said, understood = "Hello", "nothing"
    for fields, *following in islice(cycle(TYPED), count):
        nodes.append(ask("I have {{answer}} and next?", "answer", **fields))
        lines.append(Line(said, f"I have {understood} and next?"))
        said, understood = following
    return Conversation(chain(*nodes, end("Got {{answer}}.")), [*lines, Line(said, f"Got {understood}.")])


def going_back(count: int) -> Conversation:
    """Answers `count` questions, goes back over all of them, and answers them again."""
    questions = [ask(f"Question {at}?", f"answer{at}") for at in range(count + 1)]
    onward = [Line("Fine", f"Question {at + 1}?") for at in range(count)]
    back = [Line("go back", f"Question {at}?") for at in reversed(range(count))]
    lines = [Line("Hello", "Question 0?"), *onward, *back, *onward, Line("Fine", "Done.")]
    return Conversation(chain(start(), *questions, end("Done.")), lines)


def large_variable(kilobytes: int) -> Conversation:
    opening = notebook(kilobytes)
    return Conversation(opening.flow, [*opening.lines, *[NOTE] * 9])

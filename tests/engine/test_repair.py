import json

import pytest

from flows.engine.calls import Passage
from flows.engine.errors import StepError
from tests.support.flows import ask, chain, condition, draw, end, node, say, set_variables, start, tool
from tests.support.offline import Offline

FORM = chain(
    start(),
    ask("Name?", "name"),
    ask("Day?", "day", inputType="date", label="arrival"),
    ask("Guests?", "guests", inputType="number"),
    ask("Book it?", "sure", inputType="yesNo"),
    tool("book", {"day": "{{day}}"}),
    ask("Anything else?", "more"),
    end(),
)


def test_going_back_twice_and_forward_again_keeps_the_later_answer():
    session = Offline(FORM)
    assert session.say("Hi", "Ida", "tomorrow", "Go back!", "/back") == ["Name?"]
    assert session.values == {}
    assert session.say("Eva") == ["Day?"]


def test_a_change_keeps_later_answers_and_they_can_still_be_changed():
    session = Offline(FORM)
    assert session.say("Hi", "Ida", "tomorrow", "2", "change my name", "Eva") == ["Book it?"]
    assert session.say("change the arrival", "2027-04-01") == ["Book it?"]
    assert session.values == {"name": "Eva", "day": "2027-04-01", "guests": 2}


def test_a_change_undoes_later_writes_but_not_the_callers():
    flow = draw(
        "start -> size -> big.true -> fee -> note -> end",
        "big.false -> note",
        start=start(),
        size=ask("Size?", "size"),
        big=condition("size", "equals", "big"),
        fee=set_variables(fee=5, tier="flow"),
        note=ask("Note?", "note"),
        end=end(),
    )
    session = Offline(flow)
    session.say("Hi", "big")
    session.say("change my size", variables={"tier": "gold"})
    assert session.say("small") == ["Note?"]
    assert session.values == {"size": "small", "tier": "gold"}


def test_a_question_whose_wording_changed_is_asked_again():
    flow = chain(
        start(), ask("City?", "city"), ask("Street in {{city}}?", "street"), ask("Floor?", "floor"), end()
    )
    assert Offline(flow).say("Hi", "Riga", "Elm", "change my city", "Oslo") == ["Street in Oslo?"]


def test_a_message_that_stood_for_a_kept_question_is_not_said_again():
    silent = node("userInput", saveAsVariable="city")
    flow = chain(start(), ask("Name?", "name"), say("City?"), silent, ask("Pet?", "pet"), end())
    assert Offline(flow).say("Hi", "Ida", "Riga", "change my name", "Eva") == ["Pet?"]


def test_nothing_is_changed_past_an_effect():
    session = Offline(FORM)
    session.say("Hi", "Ida", "tomorrow", "2", "yes")
    assert session.say("change my arrival") == ["I can't change that answer now.", "Anything else?"]
    assert session.say("go back")[1:] == ["Anything else?"]
    assert len(session.calls) == 1


def test_going_back_never_fires_another_branchs_timer_again():
    flow = draw(
        "start -> name -> city -> end",
        "start -> nap -> nudge",
        start=start(),
        name=ask("Name?", "name"),
        city=ask("City?", "city"),
        nap=node("sleep", seconds=60),
        nudge=say("Still there?"),
        end=end(),
    )
    session = Offline(flow)
    session.say("Hi", "Ida")
    assert session.wait(60) == ["Still there?"]
    assert session.say("go back") == ["There is no earlier question that I can go back to.", "City?"]
    assert [wait.kind for _, wait in session.state.waiting()] == ["reply"]


def test_going_back_passes_a_sleep_between_the_two_questions():
    flow = chain(start(), ask("Name?", "name"), node("sleep", seconds=60), ask("City?", "city"), end())
    session = Offline(flow)
    session.say("Hi", "Ida")
    assert session.wait(60) == ["City?"]
    assert session.say("go back") == ["Name?"]


def test_going_back_reaches_twenty_answers():
    session = Offline(chain(start(), *(ask(f"{n}?", f"v{n}") for n in range(23)), end()))
    session.say("Hi", *["x"] * 22)
    assert session.say(*["/back"] * 20) == ["2?"]
    assert session.say("/back") == ["There is no earlier question that I can go back to.", "2?"]


def test_going_back_returns_into_a_sub_flow():
    flow = chain(start(), node("triggerFlow", botId="address"), ask("Pet?", "pet"), end("{{city}}"))
    session = Offline(flow, others={"address": chain(start(), ask("City?", "city"), node("output"))})
    assert session.say("Hi", "Riga", "go back") == ["City?"]
    assert session.say("Oslo", "cat") == ["Oslo"]


def test_words_that_name_no_question_are_an_answer():
    session = Offline(FORM)
    assert session.say("Hi", "change my password") == ["Day?"]


def test_a_bot_has_its_own_phrases_and_sentences():
    session = Offline(FORM, wording={"phrases.cancel": "never mind, stop", "cancelled": "As you wish."})
    assert session.say("Hi", "Ida", "Stop.") == ["As you wish."]
    assert (session.status, session.values) == ("ended", {})


def test_phrases_and_sentences_follow_the_bots_language():
    session = Offline(FORM, locale="de-AT")
    assert session.say("Hallo", "Ida", "zurück") == ["Name?"]
    assert session.say("zurück")[0].startswith("Es gibt keine")


# With a model


def proposing(side_question="", **answers):
    found = [{"question": name, "words": words} for name, words in answers.items()]
    return json.dumps({"answers": found, "sideQuestion": side_question})


def assisted(results):
    return Offline(FORM, results, assist=True, provider="openai", knowledge_bases=("faq",))


def test_plain_answers_never_reach_the_model():
    session = assisted({})
    assert session.say("Hi", "Ida Berg", "tomorrow", "2") == ["Book it?"]
    assert not session.calls


def test_one_message_fills_several_questions_but_no_confirmation():
    session = assisted({"node2": proposing(name="Ida", day="tomorrow", guests="two")})
    assert session.say("Hi", "I am Ida, two of us tomorrow, and yes book it") == ["Book it?"]
    assert session.values == {"name": "Ida", "day": "2027-03-02", "guests": 2}
    assert "sure" not in json.dumps(session.called("node2")[0].schema)


def test_proposals_pass_the_same_checks():
    session = assisted({"node2": proposing(name="Ida", day="the 45th")})
    assert session.say("Hi", "Ida here, coming on the 45th") == ["Day?"]


def test_the_model_cannot_confirm_for_the_user():
    session = assisted({"node5": proposing(sure="yes")})
    assert session.say("Hi", "Ida", "tomorrow", "2", "hmm")[0].endswith("Book it?")
    assert not session.called("node6")


def test_a_correction_in_passing_changes_the_earlier_answer():
    session = assisted({"node5": proposing(day="Friday")})
    said = session.say("Hi", "Ida", "tomorrow", "2", "actually, make it Friday")
    assert said == ["I've changed arrival to Friday.", "Book it?"]
    assert session.values == {"name": "Ida", "day": "2027-03-05", "guests": 2}


def test_a_side_question_is_answered_and_the_question_put_again():
    passages = [Passage("Dogs are welcome.", "faq.md", None, 1)]
    session = assisted({"node2": (proposing("Are dogs allowed?"), passages, "They are.")})
    assert session.say("Hi", "Can I bring a dog?") == ["They are.", "Name?"]
    assert session.values == {}


@pytest.mark.parametrize(
    "result", [StepError("model_unavailable", "Down."), "no JSON", proposing(name="Ida")]
)
def test_a_long_text_is_kept_whole_whatever_the_model_makes_of_it(result):
    session = assisted({"node2": result})
    assert session.say("Hi", "Ida Maria van den Berg") == ["Day?"]
    assert session.values == {"name": "Ida Maria van den Berg"}

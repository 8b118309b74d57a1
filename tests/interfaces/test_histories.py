"""Finding a request's session from the history that it resends."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.interfaces.front_ends import FrontEnd, assistant, connect, user
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, end, node, start, tool

FORM = chain(start(), ask("Name?", "name"), ask("City?", "city"), end("{{name}} of {{city}}"))
ORDER = chain(
    start(), ask("What?", "item"), ask("Sure?", "sure"), tool("record", {"text": "{{item}}"}), end("Ordered")
)
RETRY = {"x-stainless-retry-count": "1"}


@pytest.fixture
def client(server):
    return connect(server)


@pytest.fixture
def item():
    return secrets.token_hex(6)


def begun(client, bot, *texts, **options):
    chat = FrontEnd(client, bot, **options)
    for text in texts:
        chat.say(text)
    return chat


def test_identical_conversations_each_get_one_session(server, client, item):
    bot = server.create_bot(ORDER)
    chats = [begun(client, bot, "Hi", item) for _ in range(6)]
    opened = {chat.session_id for chat in chats}
    with ThreadPoolExecutor(6) as threads:
        assert set(threads.map(lambda chat: chat.say("Yes"), chats)) == {"Ordered"}
    assert {chat.session_id for chat in chats} == opened
    assert len(opened) == len(server.tool_calls(item)) == 6


def test_tokens_and_users_keep_their_own_sessions(server, client, chat_token):
    bot = server.create_bot(FORM)
    chats = [
        begun(each, bot, "Hi", user=name) for each in (client, connect(server, chat_token)) for name in "ab"
    ]
    for chat in chats:
        own = chat.session_id
        assert (chat.say("Ann"), chat.session_id) == ("City?", own)


def test_a_history_is_recognized_however_a_front_end_tidies_it(server, client):
    chat = begun(client, server.create_bot(FORM), " Hi\n")
    parts = [{"type": "text", "text": "\r\nName? "}]
    chat.messages = [
        {"role": "system", "content": "It is 12:01"},
        assistant("Welcome!"),
        user("Hi"),
        assistant(parts),
    ]
    assert chat.say("Ann") == "City?"


def test_a_conversation_goes_on_after_a_crash(new_server):
    server = new_server().start()
    chat = begun(connect(server), server.create_bot(FORM), "Hi", "Ann")
    server.restart()
    assert chat.say("Oslo") == "Ann of Oslo"


def test_the_sdks_retry_of_a_slow_first_turn_runs_it_once(server, client, item):
    bot = server.create_bot(chain(start(), tool("recordAsync", {"text": item, "seconds": 1.5}), end("Done")))
    chat = FrontEnd(client.with_options(timeout=1, max_retries=8), bot)
    assert (chat.say("Go"), chat.details["history"]) == ("Done", "repeated")
    assert len(server.tool_calls(item)) == 1


def test_a_retry_leaves_an_identical_conversation_alone(server, client, item):
    bot = server.create_bot(ORDER)
    other, chat = begun(client, bot, "Hi", item), begun(client, bot, "Hi", item, "Yes")
    assert chat.back().say("Yes", extra_headers=RETRY) == "Ordered"
    assert len(server.tool_calls(item)) == 1
    assert (other.say("Yes"), len(server.tool_calls(item))) == ("Ordered", 2)


def test_a_retry_whose_first_attempt_never_came_joins_no_conversation_that_went_on(server, client):
    bot = server.create_bot(FORM)
    begun(client, bot, "Hi", "Ann")
    assert begun(client, bot, "Hi", extra_headers=RETRY).details["history"] == "new"


def test_an_idempotency_key_stands_for_one_request(server, client, item):
    bot = server.create_bot(chain(start(), tool("record", {"text": item}), end("Done")))
    key = {"extra_headers": {"Idempotency-Key": item}}
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda _: FrontEnd(client, bot).say("Go", **key), range(4))) == {"Done"}
    assert len(server.tool_calls(item)) == 1
    with pytest.raises(openai.ConflictError, match="Idempotency-Key"):
        FrontEnd(client, bot).say("Stop", **key)


@pytest.mark.parametrize("stream", [False, True])
def test_regenerating_never_repeats_an_effect(server, client, item, stream):
    chat = begun(client, server.create_bot(ORDER), "Hi", item, "Yes", stream=stream)
    again = chat.back()
    assert (again.say("Yes "), again.details["history"]) == ("Ordered", "repeated")
    again = chat.back(2)
    assert [again.say(item), again.say("Yes")] == ["Sure?", "Ordered"]
    assert len(server.tool_calls(item)) == 1


@pytest.mark.parametrize("turns", [1, 2])
def test_an_edit_from_before_an_effect_is_refused(server, client, item, turns):
    chat = begun(client, server.create_bot(ORDER), "Hi", item, "Yes")
    with pytest.raises(openai.ConflictError) as refusal:
        chat.back(turns).say("Yes please")
    assert refusal.value.code == "cannot_go_back"
    assert refusal.value.response.headers["x-should-retry"] == "false"
    assert len(server.tool_calls(item)) == 1


def test_an_effect_that_failed_is_not_repeated_either(server, client, item):
    flow = chain(start(), ask("Sure?", "sure"), tool("explode", {"text": item}), end())
    chat = begun(client, server.create_bot(flow), "Hi", "Yes")
    assert chat.back().say("Yes") == chat.messages[-1]["content"]
    assert len(server.tool_calls(item)) == 1


def test_regenerating_does_not_order_in_a_conversation_abandoned_long_ago(server, client, item):
    bot = server.create_bot(ORDER)
    abandoned = begun(client, bot, "Hi", item)
    rows = f"Exchange.objects.filter(session='{abandoned.session_id}')"
    server.run("shell", "-c", f"{rows}.update(created_at='2020-01-01T00:00Z')")
    chat = begun(client, bot, "Hi", item, "Yes")
    with pytest.raises(openai.ConflictError, match="already had an effect"):
        chat.back().say("Yes")
    assert len(server.tool_calls(item)) == 1


@pytest.mark.parametrize("again", ["Yes", "Yes please"])
def test_regenerating_does_not_order_in_a_conversation_that_the_same_user_left(server, client, item, again):
    bot = server.create_bot(ORDER)
    begun(client, bot, "Hi", item, user="ann")
    chat = begun(client, bot, "Hi", item, "Yes", user="ann")
    with pytest.raises(openai.ConflictError, match="already had an effect"):
        chat.back().say(again)
    assert len(server.tool_calls(item)) == 1
    begun(client, bot, "Hi", item, "Yes", user="ann")
    assert len(server.tool_calls(item)) == 2


@pytest.mark.parametrize("header", ["X-Conversation-Id", "X-OpenWebUI-Chat-Id"])
def test_a_named_conversation_never_repeats_the_effect_of_its_first_message(server, client, item, header):
    bot = server.create_bot(chain(start(), tool("record", {"text": item}), end("Done")))
    again = begun(client, bot, "Go", extra_headers={header: "one"}).back()
    assert (again.say("Go"), again.details["history"]) == ("Done", "repeated")
    with pytest.raises(openai.ConflictError):
        again.back().say("Go on")
    assert len(server.tool_calls(item)) == 1
    begun(client, bot, "Go", extra_headers={header: "two"})
    assert len(server.tool_calls(item)) == 2


def test_a_named_conversation_may_begin_again_and_leaves_an_identical_one_alone(server, client, item):
    bot = server.create_bot(ORDER)
    other = begun(client, bot, "Hi", item, extra_headers={"X-Conversation-Id": "other"})
    chat = begun(client, bot, "Hello", extra_headers={"X-Conversation-Id": "own"}).back()
    assert [chat.say(text) for text in ("Hi", item, "Yes")] == ["What?", "Sure?", "Ordered"]
    assert (chat.back().say("Yes"), len(server.tool_calls(item))) == ("Ordered", 1)
    assert (other.say("Yes"), len(server.tool_calls(item))) == ("Ordered", 2)


def test_refusals_among_many_requests_undo_only_their_own_claims(server, client, item):
    bot = server.create_bot(ORDER)
    ordered = begun(client, bot, "Hi", item, "Yes")

    def attempt(number):
        if number % 2:
            return begun(client, bot, "Hello", str(number)).details["history"]
        with pytest.raises(openai.ConflictError) as refusal:
            ordered.back().say("No")
        return refusal.value.code

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(attempt, range(24))) == ["cannot_go_back", "continued"] * 12


def test_a_refused_history_from_elsewhere_leaves_no_session(server, client):
    bot = server.create_bot(FORM, publish=False)
    with pytest.raises(openai.ConflictError, match="only drafts"):
        FrontEnd(client, bot, [user("Hi"), assistant("City?")]).say("Oslo")
    assert data_of(server.editor.get("/api/sessions", params={"botId": bot})) == []


def test_an_effect_in_a_fork_counts_for_its_original(server, client, item):
    flow = chain(start(), *(ask(f"{n}?", n) for n in "abc"), tool("record", {"text": item}), end())
    chat = begun(client, server.create_bot(flow), "Hi", "1", "2")
    fork = chat.back()
    assert [fork.say("two"), fork.say("3")] == ["c?", "Bye"]
    with pytest.raises(openai.ConflictError):
        chat.back(2).say("one")


@pytest.mark.parametrize("wait", [node("approval"), node("sleep", seconds=3600)], ids=["approval", "timer"])
def test_an_edit_never_doubles_a_wait(server, client, wait):
    chat = begun(client, server.create_bot(chain(start(), ask("Sum?", "sum"), wait, end())), "Hi", "10")
    with pytest.raises(openai.ConflictError):
        chat.back().say("20")


def test_an_edit_forks_and_both_branches_go_on(server, client):
    chat = begun(client, server.create_bot(FORM), "Hi", "Ann")
    fork = chat.back()
    assert (fork.say("Bo"), fork.details["history"]) == ("City?", "forked")
    assert [fork.say("Rome"), chat.say("Oslo")] == ["Bo of Rome", "Ann of Oslo"]
    assert fork.back().say("Pisa") == "Bo of Pisa"


def test_regenerating_asks_the_model_again_without_its_first_answer(server, client, model):
    model.will("Hello", "First try", "Second try")
    chat = begun(client, server.create_bot(provider="openai"), "Hi", "A joke?")
    assert chat.back().say("A joke?") == "Second try"
    assert model.requests[-1].texts("assistant") == ["Hello"]


def test_a_regenerated_turn_that_says_the_same_can_be_continued_only_once(server, client, item):
    steps = ask("What?", "item"), tool("lookUp", {"text": "stock"}), ask("Sure?", "sure")
    flow = chain(start(), *steps, tool("record", {"text": item}), end("Ordered"))
    chat = begun(client, server.create_bot(flow), "Hi", item).back()
    assert (chat.say(item), chat.details["history"]) == ("Sure?", "forked")
    assert [chat.say("Yes"), chat.back().say("Yes")] == ["Ordered", "Ordered"]
    assert len(server.tool_calls(item)) == 1


def test_a_model_reads_a_history_from_elsewhere(server, client, model):
    chat = FrontEnd(client, server.create_bot(provider="openai"), [user("I am Ann"), assistant("Hi Ann")])
    chat.say("Who am I?")
    assert chat.details["history"] == "unrecognized"
    assert model.requests[-1].texts("user") == ["I am Ann", "Who am I?"]
    assert model.requests[-1].texts("assistant") == ["Hi Ann"]
    transcript = data_of(server.editor.get(f"/api/chat/{chat.session_id}/messages"))
    assert [message["seq"] for message in transcript] == [1, 2, 3, 4]


def test_a_flow_starts_afresh_on_a_history_from_elsewhere(server, client):
    chat = FrontEnd(client, server.create_bot(FORM), [user("Hi"), assistant("City?")])
    assert [chat.say("Oslo"), chat.say("Ann"), chat.say("Oslo")] == ["Name?", "City?", "Ann of Oslo"]


def test_a_refused_message_leaves_the_conversation_where_it_was(server, client):
    chat = begun(client, server.create_bot(FORM), "Hi")
    with pytest.raises(openai.APIStatusError, match="characters"):
        FrontEnd(client, chat.bot, [*chat.messages, user("x" * 20_000)]).say("y" * 20_000)
    assert (chat.say("Ann"), chat.details["history"]) == ("City?", "continued")


def test_an_erased_session_is_not_recognized(server, client):
    chat = begun(client, server.create_bot(FORM), "Hi", "Ann")
    data_of(server.editor.delete(f"/api/sessions/{chat.session_id}"))
    assert (chat.say("Oslo"), chat.details["history"]) == ("Name?", "unrecognized")

"""Real conversations of every sort. Each function has one, and returns its bot's id and its session's."""

import secrets

from tests.support.api import Answer
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, draw, end, node, say, start, tool
from tests.support.waiting import wait_for


def decide(server, chat, node_id, approved):
    waiting = data_of(server.editor.get("/api/approvals", params={"sessionId": chat.session_id}))
    (approval,) = [each for each in waiting if each["nodeId"] == node_id]
    server.create(f"/api/approvals/{approval['id']}/decide", approved=approved, comment="Because")


def talk(server, flow, *messages, **fields):
    bot = server.create_bot(flow, **fields)
    chat = server.talk(bot)
    for message in messages:
        chat.say(message)
    return bot, chat


def parallel_branches(server, api):
    key = f"KEY_{secrets.token_hex(4)}"
    server.create("/api/secrets", name=key, value="not to be recorded", hosts=["127.0.0.1"])
    flow = draw(
        "go -> slow -> a -> done",
        "go -> quick -> b -> name -> done",
        go=start(),
        slow=tool("lookUp", {"text": "slow", "seconds": 0.1}, saveResultAs="x"),
        quick=node(
            "http",
            url=api.on("/quick", {"id": 2**53 + 1}),
            headers={"Key": f"{{{{secret.{key}}}}}"},
            saveResultAs="x",
        ),
        a=say("A {{x}}"),
        b=say("B {{x.id}} {{input.headers.content-type}}"),
        name=ask("Name?", "name"),
        done=end("{{name}} {{x}}"),
    )
    return talk(server, flow, None, "Ada")


def sub_flow(server, api):
    inner = server.create_bot(
        chain(start(), ask("Size?", "size"), tool("record", {"text": "{{size}}"}), end("In"))
    )
    return talk(server, chain(start(), node("triggerFlow", botId=inner), end("{{size}}")), "Hi", "Large")


def timers(server, api):
    flow = draw(
        "go -> name.timeout -> late -> done",
        "name -> done",
        go=start(),
        name=ask("Name?", "name", timeoutSeconds=0.2),
        late=say("Still there at {{sys.now}}?"),
        done=end(),
    )
    bot, chat = talk(server, flow, None)
    chat.wait_for_status("ended")
    return bot, chat


def approvals(server, api):
    flow = draw(
        "go -> one -> done",
        "go -> two.rejected -> why -> done",
        go=start(),
        one=node("approval"),
        two=node("approval"),
        why=say("{{input.approval.by}}: {{input.approval.comment}}"),
        done=end(),
    )
    bot, chat = talk(server, flow, "Hi", "Well?")
    decide(server, chat, "two", False)
    decide(server, chat, "one", True)
    return bot, chat


def handoff(server, api):
    bot, chat = talk(server, chain(start(), node("handoff"), end()), "Hi", "Anyone?")
    server.create(f"/api/sessions/{chat.session_id}/reply", text="Here")
    server.create(f"/api/sessions/{chat.session_id}/release")
    return bot, chat


def repair(server, api):
    flow = chain(
        start(), ask("A?", "a"), tool("lookUp", {"text": "{{a}}"}), ask("B?", "b"), ask("C?", "c"), end()
    )
    bot, chat = talk(server, flow, None, "1", "2", "go back", "3", "change my a", "4")
    chat.say("too soon", after=1)
    chat.say("start over")
    chat.say("again", restart=True, variables={"tier": "gold"})
    chat.say("/cancel")
    return bot, chat


def failures(server, api):
    flaky = api.on("/flaky", Answer(status=503), Answer(status=503), {"ok": True})
    flow = draw(
        "go -> boom -> done",
        "boom.error -> missing.error -> tell -> fetch -> done",
        go=start(),
        boom=tool("explode"),
        missing=tool("noSuchTool"),
        tell=say("{{input.error.message}}"),
        fetch=node("http", url=flaky),
        done=end("{{input.body.ok}}"),
    )
    bot, chat = talk(server, flow, "Hi", "Again")
    entries = data_of(server.editor.get("/api/inbox", params={"sessionId": chat.session_id}))
    server.create(f"/api/inbox/{max(entry['id'] for entry in entries)}/retry")
    assert chat.session()["status"] == "ended"
    return bot, chat


def cancels(server, api):
    flow = draw(
        "go -> name -> slow -> done",
        "name -> brief -> b -> long -> done",
        go=start(),
        name=ask("Name?", "name"),
        slow=tool("lookUp", {"text": "{{sys.sessionId}}", "seconds": 20}),
        brief=node("sleep", seconds=0.01),
        b=tool("record", {"text": "{{sys.sessionId}}"}),
        long=node("sleep", seconds=5),
        done=end(),
    )
    bot = server.create_bot(flow)
    with server.socket(bot) as chat:
        chat.say("Hi")
        chat.post("Ada", trace=True)
        wait_for(lambda: chat.expect("flow_step")["nodeId"] == "b")
        chat.send("cancel", sessionId=chat.session_id)
        assert chat.expect("turn")["error"]["code"] == "cancelled"
        chat.say("Hello again")
    return bot, chat


def transfer(server, api):
    other = server.create_bot(chain(start(), ask("Billing here. Which invoice?", "invoice"), end()))
    return talk(
        server, chain(start(), end("One moment", endType="transfer", transferToBotId=other)), "Hi", "7"
    )


def chance_and_time(server, api):
    script = "UO_Data.session_storage.x = [Math.random(), Date.now()]"
    flow = chain(node("input"), node("code", script=script), node("output", text="{{x}} {{sys.sessionId}}"))
    return talk(server, flow, "One", "Two")


ALL = [
    parallel_branches,
    sub_flow,
    timers,
    approvals,
    handoff,
    repair,
    failures,
    cancels,
    transfer,
    chance_and_time,
]

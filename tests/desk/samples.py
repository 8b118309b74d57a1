"""Flows and short cuts that the desk's tests share."""

import secrets

from tests.support.conversations import data_of
from tests.support.flows import ask, chain, draw, end, node, say, start

SURVEY = chain(start(), ask("Name?", "name"), ask("Age?", "age", inputType="number"), end("Thanks, {{name}}"))


def refund(**approval):
    return draw(
        "go -> why -> check.approved -> yes",
        "check.rejected -> no",
        go=start(),
        why=ask("What for?", "reason"),
        check=node("approval", title="Refund: {{reason}}", **approval),
        yes=end("Refunded by {{input.approval.by}}: {{input.approval.comment}}"),
        no=end("Refused"),
    )


def support(**handoff):
    return chain(start(), ask("Name?", "name"), say("One moment."), node("handoff", **handoff), end("Bye"))


def converse(server, bot, *answers, **fields):
    chat = server.talk(bot, **fields)
    for text in (None, *answers):
        chat.turn(text)
    return chat


def entries(server, chat, **filters):
    return data_of(server.editor.get("/api/inbox", params={"sessionId": chat.session_id, **filters}))


def staff(server, **groups_of):
    """Signed-in clients, one for each name, of staff who are in that name's groups."""
    names = {f"{name}-{secrets.token_hex(3)}": groups for name, groups in groups_of.items()}
    script = f"""
for name, groups in {names}.items():
    user = User.objects.create_user(name, password="a test password", is_staff=True)
    user.groups.set(Group.objects.get_or_create(name=group)[0] for group in groups)
"""
    server.run("shell", "-c", script)
    return [server.sign_in(name, "a test password") for name in names]

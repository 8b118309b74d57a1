import pytest
from jsonschema import validate

from tests.desk.samples import converse, entries, refund

READS = [
    "/api/approvals",
    "/api/inbox",
    "/api/inbox/{id}",
    "/api/sessions",
    "/api/sessions/{sessionId}",
    "/api/sessions/{sessionId}/turns",
    "/api/chat/{sessionId}/messages",
    "/api/bots/{botId}",
    "/api/bots/{botId}/analytics",
    "/api/bots/{botId}/results",
    "/api/bots/{botId}/versions/{number}",
    "/api/bots/{botId}/versions/{number}/analytics",
]


@pytest.mark.parametrize("path", READS)
def test_the_schema_describes_what_is_read_about_a_conversation(server, path):
    bot = server.create_bot(refund())
    chat = converse(server, bot, "A lamp")
    [entry] = entries(server, chat)
    reply = server.editor.get(path.format(botId=bot, sessionId=chat.session_id, id=entry["id"], number=1))
    schema = server.anonymous.get("/api/schema").json()
    described = schema["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
    validate(reply.json(), described | schema)

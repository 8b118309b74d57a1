import base64
import hmac

import pytest

from chat.desk.webhook import check_settings
from tests.desk.samples import converse, refund
from tests.support.api import Answer
from tests.support.waiting import wait_for

KEY = b"thirty-two bytes, for tests only"
SECRET = "whsec_" + base64.b64encode(KEY).decode()


def test_new_entries_are_signed_retried_after_a_restart_and_sent_by_one_process(new_server, api):
    server = new_server().start()
    bot = server.create_bot(refund())
    converse(server, bot, "from before the webhook")
    url = api.on("/hook", Answer(status=500), "ok")
    server.environment |= {"LITEBOT_WEBHOOK_URL": url, "LITEBOT_WEBHOOK_SECRET": SECRET}
    chat = converse(server.restart(), bot, "é")
    wait_for(lambda: "will be tried again" in server.log)
    assert server.stop() == 0
    server.start()
    wait_for(lambda: len(api.requests) == 2)

    failed, retried = api.requests
    assert failed.headers["webhook-id"] == retried.headers["webhook-id"]
    signed = "{webhook-id}.{webhook-timestamp}.".format_map(retried.headers).encode() + retried.body
    expected = base64.b64encode(hmac.digest(KEY, signed, "sha256")).decode()
    assert retried.headers["webhook-signature"] == f"v1,{expected}"
    data = retried.json["data"]
    assert (retried.json["type"], data["title"]) == ("inbox.approval", "Refund: é")
    assert chat.session_id in server.admin.get(data["url"]).text

    with server.peer():
        for number in range(12):
            converse(server, bot, str(number))
        wait_for(lambda: len(api.requests) >= 14)
    titles = [request.json["data"]["title"] for request in api.requests[2:]]
    assert sorted(titles) == sorted(f"Refund: {number}" for number in range(12))


@pytest.mark.parametrize(
    ("url", "secret", "problems"),
    [
        ("", "", []),
        ("https://example.com/hook", SECRET, []),
        ("example.com/hook", SECRET, ["desk.E001"]),
        ("https://example.com:port/", SECRET, ["desk.E001"]),
        ("https://example.com/hook", "", ["desk.E002"]),
        ("https://example.com/hook", "a long phrase that is not base64 at all", ["desk.E002"]),
    ],
)
def test_a_webhook_that_would_not_work_is_a_system_check(settings, url, secret, problems):
    settings.WEBHOOK_URL, settings.WEBHOOK_SECRET = url, secret
    assert [problem.id for problem in check_settings()] == problems

"""/healthz and /metrics."""

from django.db import connection
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bots.database import in_database
from bots.models import Scope
from bots.refusals import Refusal
from chat.runtime import access, tasks
from chat.transports.consumers import HttpConsumer


class HealthConsumer(HttpConsumer):
    method = "GET"
    # A load balancer asks by address, and learns nothing that is not public.
    checks_host = False

    async def handle(self, body: bytes) -> None:
        if tasks.is_closing:
            raise Refusal(503, "shutting_down", "This server is shutting down.")
        await in_database(_ask_database)
        await self.send_json(200, {"success": True, "data": {"status": "ok"}})


def _ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM chat_session LIMIT 1")


class MetricsConsumer(HttpConsumer):
    method = "GET"
    checks_host = False

    async def handle(self, body: bytes) -> None:
        caller = (await self.gate.visitor()).caller
        if caller is None:
            raise access.sign_in_needed("/metrics")
        if caller.scope == Scope.CHAT:
            raise Refusal(403, "forbidden", "A chat token may only chat.")
        await self.send_response(
            200, generate_latest(), headers=[(b"content-type", CONTENT_TYPE_LATEST.encode())]
        )

"""What can be wrong with a flow."""

from typing import NamedTuple

from flows.engine.values import JsonObject


class Issue(NamedTuple):
    code: str
    message: str
    node_id: str | None = None
    field: str | None = None

    def as_json(self) -> JsonObject:
        issue = {"code": self.code, "message": self.message, "nodeId": self.node_id}
        return issue | {"field": self.field} if self.field else issue


class Reference(NamedTuple):
    """A tool, bot, provider or the like that a node names. An empty provider is the bot's own."""

    kind: str
    name: str
    node_id: str
    label: str

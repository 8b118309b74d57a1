"""The shapes of the desk's requests and answers."""

from rest_framework import serializers
from rest_framework.fields import BooleanField, CharField, ChoiceField, DateTimeField, IntegerField, JSONField

from chat.desk import actions, sessions
from chat.models import InboxEntry, Session, read_state
from flows.engine.state import Status
from flows.engine.values import JsonObject

STATUSES = [status.value for status in Status]


class SessionFilterSerializer(serializers.Serializer):
    botId = CharField(required=False)
    status = ChoiceField(STATUSES, required=False)


class SessionSerializer(serializers.Serializer):
    id = CharField()
    sessionId = CharField(source="id")
    botId = serializers.SerializerMethodField()
    status = CharField()
    createdAt = DateTimeField(source="created_at")
    updatedAt = DateTimeField(source="updated_at")

    def get_botId(self, session: Session) -> str:
        return read_state(session.state).bots[-1]


class SessionDetailSerializer(SessionSerializer):
    context = serializers.SerializerMethodField()  # type: ignore[assignment]

    def get_context(self, session: Session) -> JsonObject:
        """`_flowState` holds `currentNodeId`, `visitedNodes`, `variables` and `iterationCount`."""
        return {"_flowState": sessions.flow_state(session)}


class SessionTokenSerializer(serializers.Serializer):
    sessionId = CharField()
    sessionToken = CharField()


class ReplySerializer(serializers.Serializer):
    text = CharField()


class CommentSerializer(serializers.Serializer):
    comment = CharField(default="", allow_blank=True, allow_null=True)

    def validate_comment(self, comment: str | None) -> str:
        return comment or ""


class DecisionSerializer(CommentSerializer):
    approved = BooleanField()


class VisitSerializer(serializers.Serializer):
    nodeId = CharField()
    botId = CharField(help_text="Differs from the turn's inside a sub-flow, and after a transfer.")
    version = IntegerField(allow_null=True)
    exit = CharField(allow_null=True)
    waiting = BooleanField()
    resumed = BooleanField()
    error = serializers.DictField(allow_null=True)
    input = serializers.DictField(
        allow_null=True, help_text="Null where the step passed its input on unchanged."
    )
    wrote = serializers.DictField()
    removed = serializers.ListField(child=CharField())
    calls = serializers.ListField(child=JSONField())
    logs = serializers.ListField(child=CharField())
    ms = serializers.FloatField()

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {"from": CharField(allow_null=True)}


class TurnSerializer(serializers.Serializer):
    seq = IntegerField()
    at = DateTimeField()
    event = JSONField(help_text="What began the turn, by its `kind`.")
    status = CharField()
    botId = CharField()
    version = IntegerField(allow_null=True, help_text="Null for a prompt bot and a preview's unsaved flow.")
    error = serializers.DictField(allow_null=True)
    output = JSONField(required=False)
    messages = serializers.ListField(child=JSONField())
    visits = VisitSerializer(many=True)


class ApprovalFilterSerializer(serializers.Serializer):
    sessionId = CharField(required=False)
    botId = CharField(required=False)


class InboxFilterSerializer(ApprovalFilterSerializer):
    kind = ChoiceField(InboxEntry.Kind.values, required=False)
    status = ChoiceField([*InboxEntry.Status.values, "all"], default="open")


class EntrySerializer(serializers.Serializer):
    id = IntegerField()
    kind = ChoiceField(InboxEntry.Kind.values)
    status = CharField()
    sessionId = CharField(source="session_id")
    botId = CharField(source="bot.slug")
    nodeId = CharField(source="node_id")
    title = CharField()
    group = CharField()
    canRetry = serializers.SerializerMethodField()
    createdAt = DateTimeField(source="created_at")
    closedAt = DateTimeField(source="closed_at", allow_null=True)
    closedBy = CharField(source="closed_by")
    comment = CharField()

    def get_canRetry(self, entry: InboxEntry) -> bool:
        return actions.can_retry(entry)


class DismissAllSerializer(serializers.Serializer):
    upTo = IntegerField(min_value=0, max_value=2**53, help_text="The id of the newest entry to dismiss.")


class DismissedSerializer(serializers.Serializer):
    dismissed = IntegerField()


class ResultFilterSerializer(serializers.Serializer):
    status = ChoiceField(STATUSES, default="", allow_blank=True)
    search = CharField(default="", allow_blank=True, help_text="Part of a variable's value, or a session id.")


class ResultPageSerializer(ResultFilterSerializer):
    limit = IntegerField(default=100, min_value=1, max_value=1000)
    after = CharField(default="", allow_blank=True)


class ResultSerializer(serializers.Serializer):
    sessionId = CharField()
    status = CharField()
    createdAt = DateTimeField()
    updatedAt = DateTimeField()
    variables = serializers.DictField()


class DaysFilterSerializer(serializers.Serializer):
    days = IntegerField(default=30, min_value=1, max_value=731)


class DaySerializer(serializers.Serializer):
    day = serializers.DateField()
    conversations = IntegerField()
    completed = IntegerField()
    turns = IntegerField()
    failures = IntegerField()
    inputTokens = IntegerField(source="input_tokens")
    outputTokens = IntegerField(source="output_tokens")


class DaysSerializer(serializers.Serializer):
    days = DaySerializer(many=True)
    uncountedTurns = IntegerField(source="uncounted")


class NodeTrafficSerializer(serializers.Serializer):
    visits = IntegerField()
    dropOffs = IntegerField()
    repeats = IntegerField()
    errors = IntegerField()  # type: ignore[assignment]
    averageMs = serializers.FloatField()
    averageWaitSeconds = serializers.FloatField(allow_null=True)


class EdgeTrafficSerializer(serializers.Serializer):
    source = CharField()  # type: ignore[assignment]
    target = CharField()
    exit = CharField(allow_null=True)
    count = IntegerField()


class TrafficSerializer(serializers.Serializer):
    sessions = IntegerField()
    nodes = serializers.DictField(child=NodeTrafficSerializer())
    edges = EdgeTrafficSerializer(many=True)
    uncountedTurns = IntegerField(help_text="Of all bots. While it is above 0, asking again counts more.")

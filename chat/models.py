"""Sessions and what belongs to them. Only `chat.runtime` writes them."""

from django.db import models
from msgspec import json

from bots.models import Bot
from flows.engine.events import Event
from flows.engine.record import Message, Summary, TurnRecord, Undo, Visit
from flows.engine.state import State, Status

# The JSON in these tables is kept as text: PostgreSQL's jsonb would reorder keys and refuse "\u0000".
read_state = json.Decoder(State).decode
read_event = json.Decoder(Event).decode
read_summary = json.Decoder(Summary).decode
read_messages = json.Decoder(list[Message]).decode
read_visits = json.Decoder(Visit).decode_lines
read_undo = json.Decoder(list[Undo]).decode


class SessionQuerySet(models.QuerySet["Session"]):
    def real(self) -> "SessionQuerySet":
        """Without the builder's previews."""
        return self.filter(preview=None)


class Session(models.Model):
    id = models.CharField(primary_key=True, max_length=128)
    # Both are null on a preview. Access follows the first bot; the current one answers.
    first_bot = models.ForeignKey(Bot, models.PROTECT, null=True, related_name="+", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, null=True, related_name="sessions", db_index=False)
    private = models.BooleanField(help_text="Opened by a signed-in caller.")
    preview = models.TextField(null=True)  # noqa: DJ001
    status = models.CharField(max_length=10, choices=[(status.value, status.value) for status in Status])
    state = models.TextField()
    # New with every commit, which succeeds only if the row still has the one that it last saw.
    revision = models.BigIntegerField()
    # When a timer is due or, while a turn runs, when its lease lapses. Seconds since the epoch.
    wake_at = models.FloatField(null=True)
    created_at = models.DateTimeField("started")
    updated_at = models.DateTimeField("last active")

    objects = SessionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["wake_at"], condition=models.Q(wake_at__isnull=False), name="sessions_to_wake"
            ),
            models.Index(fields=["updated_at"], name="sessions_by_activity"),
            models.Index(fields=["bot", "created_at"], name="sessions_by_bot"),
        ]

    def __str__(self) -> str:
        return self.id


class Variable(models.Model):
    """A row each, so that a turn writes only those that it changed."""

    pk = models.CompositePrimaryKey("session_id", "name")
    session = models.ForeignKey(Session, models.CASCADE, related_name="variables", db_index=False)
    name = models.CharField(max_length=200)
    value = models.TextField()

    def __str__(self) -> str:
        return self.name


class TurnQuerySet(models.QuerySet["Turn"]):
    def reaching_past(self, session_id: str, seq: int) -> "TurnQuerySet":
        """In order, the turns of a session that can hold a message numbered above `seq`."""
        turns = self.filter(session_id=session_id)
        first = turns.filter(seq__lte=seq).order_by("-seq").values_list("seq", flat=True).first()
        return turns.filter(seq__gte=first or 0).order_by("seq")


class Turn(models.Model):
    """A `TurnRecord`. The row is rewritten while `status` is "running", and never after."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="turns", db_index=False)
    seq = models.BigIntegerField()
    message_id = models.CharField(max_length=128, null=True)  # noqa: DJ001
    # The row of a FlowVersion; 0 for a prompt bot and -1 for a preview's own graph.
    version = models.BigIntegerField(null=True)
    status = models.CharField(max_length=10)
    at = models.FloatField(help_text="When it began, in seconds since the epoch.")
    event = models.TextField()
    summary = models.TextField()
    messages = models.TextField()
    # One visit a line.
    visits = models.TextField()
    undo = models.TextField()

    objects = TurnQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "seq"], name="one_turn_per_number"),
            models.UniqueConstraint(
                fields=["session", "message_id"],
                condition=models.Q(message_id__isnull=False),
                name="one_turn_per_message",
            ),
        ]

    def __str__(self) -> str:
        return f"Turn {self.seq}"

    def record(self) -> TurnRecord:
        return TurnRecord(
            self.seq,
            self.at,
            read_event(self.event),
            read_summary(self.summary),
            self.version,
            read_messages(self.messages),
            read_visits(self.visits),
            read_undo(self.undo),
        )


class InboxEntry(models.Model):
    """Something that needs an operator. It is opened and closed in the commit of the turn that causes it."""

    class Kind(models.TextChoices):
        APPROVAL = "approval"
        HANDOFF = "handoff"
        ESCALATION = "escalation"
        UNKNOWN = "unknown", "Outcome unknown"
        FAILED = "failed", "Failed run"

    class Status(models.TextChoices):
        OPEN = "open"
        APPROVED = "approved"
        REJECTED = "rejected"
        RELEASED = "released", "Handed back"
        TIMED_OUT = "timedOut"
        WITHDRAWN = "withdrawn"
        RETRIED = "retried"
        DISMISSED = "dismissed"

    session = models.ForeignKey(Session, models.CASCADE, related_name="inbox", db_index=False)
    # The one that opened it. The session may have been transferred since.
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="+", db_index=False)
    # The id of its wait or notice within the session, for `Settle`; and its turn, for `Retry`.
    number = models.BigIntegerField()
    seq = models.BigIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    node_id = models.CharField(max_length=200, blank=True)
    title = models.TextField()
    group = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.TextField(blank=True)
    comment = models.TextField(blank=True)
    # When the webhook should next be tried; null once it has been delivered or given up.
    announce_at = models.DateTimeField(null=True, auto_now_add=True)
    announce_attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        verbose_name_plural = "inbox entries"
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="one_entry_per_wait")]
        indexes = [
            models.Index(fields=["status", "id"], name="inbox_by_status"),
            models.Index(
                fields=["announce_at"],
                condition=models.Q(announce_at__isnull=False),
                name="inbox_to_announce",
            ),
        ]

    def __str__(self) -> str:
        return self.title[:100]


class ModelAllowance(models.Model):
    """The model calls that a bot's anonymous callers have been granted in a day."""

    pk = models.CompositePrimaryKey("bot_id", "day")
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    granted = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.granted} on {self.day}"

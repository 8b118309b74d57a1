"""The desk's own tables, and the names under which its pages appear in the admin."""

from django.db import models

from bots.models import Bot
from chat.models import InboxEntry, Session
from flows.models import FlowVersion


class InboxItem(InboxEntry):
    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name_plural = "inbox"


class Conversation(Session):
    class Meta:
        proxy = True
        default_permissions = ()


class Result(Session):
    class Meta:
        proxy = True
        default_permissions = ()


class BotAnalytics(Bot):
    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name_plural = "analytics"


class Bookmark(models.Model):
    """How far a background job has come, shared by every process."""

    job = models.CharField(primary_key=True, max_length=20)
    place = models.TextField()

    def __str__(self) -> str:
        return self.job


class Stay(models.Model):
    """One of the bots of a session that has had several. See `chat.desk.stays`."""

    pk = models.CompositePrimaryKey("session_id", "bot_id")
    session = models.ForeignKey(Session, models.CASCADE, related_name="stays", db_index=False)
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+", db_index=False)
    # The session's, so that an index has a bot's stays in the order of its lists.
    created_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["bot", "created_at"], name="stays_by_bot")]

    def __str__(self) -> str:
        return self.session_id


class DayCounts(models.Model):
    """A bot's day, in UTC. A conversation is completed on the day that it began, so the share is exact."""

    pk = models.CompositePrimaryKey("bot_id", "day")
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    conversations = models.BigIntegerField(default=0)
    completed = models.BigIntegerField(default=0)
    turns = models.BigIntegerField(default=0)
    failures = models.BigIntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)

    MEASURES = ("conversations", "completed", "turns", "failures", "input_tokens", "output_tokens")

    def __str__(self) -> str:
        return str(self.day)


class VersionCounts(models.Model):
    """A `tally.Traffic`, as JSON. The canvas wants all of it at once."""

    version = models.OneToOneField(FlowVersion, models.CASCADE, primary_key=True, related_name="+")
    traffic = models.TextField()

    def __str__(self) -> str:
        return f"Counts of version row {self.pk}"


class SessionProgress(models.Model):
    """A `tally.Progress`, as JSON. It is erased with its session."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="+")
    progress = models.TextField()

    def __str__(self) -> str:
        return self.session_id

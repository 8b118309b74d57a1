"""What links the histories that clients resend to the sessions that produced them."""

from django.db import models

from chat.models import Session


class Exchange(models.Model):
    """A request and its answer. It is stored before its turn runs, and completed before the answer ends."""

    # The completion's id, and the `messageId` of its turn.
    id = models.CharField(primary_key=True, max_length=64)
    # No constraint, because a first exchange is stored before its session.
    session = models.ForeignKey(Session, models.CASCADE, related_name="exchanges", db_constraint=False)
    # The first session of the conversation, which its forks share.
    root = models.TextField(db_index=True)

    # Digests of the history: without the new message, with it, and with the answer too.
    before = models.TextField(db_index=True)
    asked = models.TextField(db_index=True)
    after = models.TextField(null=True)  # noqa: DJ001
    # Answered, and not yet continued. Whoever closes it has the session's next turn.
    is_open = models.BooleanField(default=False)

    # The last number of the transcript that the client had, before and after.
    seen_before = models.BigIntegerField(default=0)
    seen_after = models.BigIntegerField(default=0)
    # The session as it stood before the turn, if it can be forked there.
    snapshot = models.TextField(blank=True)
    # How many times the client's SDK has retried the request.
    retries = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(
                fields=["after", "created_at"], condition=models.Q(is_open=True), name="exchanges_to_continue"
            )
        ]

    def __str__(self) -> str:
        return self.id

"""Bots and API tokens."""

import hashlib
import secrets

from django.db import models
from django.utils import timezone

from flows.engine.bot import BotSettings
from flows.fields import ExactJSONField
from flows.models import Flow, FlowVersion


class BotQuerySet(models.QuerySet["Bot"]):
    def active(self) -> "BotQuerySet":
        """Those not archived. Their graphs, up to a megabyte each, load only when read."""
        pointers = ("flow__latest", "flow__live")
        graphs = (f"{pointer}__{field}" for pointer in pointers for field in FlowVersion.GRAPH_FIELDS)
        return self.filter(archived_at=None).select_related(*pointers).defer(*graphs)


class Bot(models.Model):
    """Written by `bots.publishing` alone, which keeps a flow with errors from going live."""

    slug = models.SlugField("ID", max_length=100)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    provider = models.CharField(max_length=100, blank=True)
    model = models.CharField(max_length=200, blank=True)
    system_prompt = models.TextField(blank=True)
    tools = ExactJSONField(default=list, blank=True)
    knowledge_bases = ExactJSONField(default=list, blank=True)
    mcp_servers = ExactJSONField("MCP servers", default=list, blank=True)
    public = models.BooleanField(default=False)
    allowed_origins = ExactJSONField(default=list, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    locale = models.CharField(max_length=35, default="en-US")
    wording = ExactJSONField(default=dict, blank=True)
    assist = models.BooleanField(default=False)
    voice_runs_flow = models.BooleanField(default=False)
    metadata = ExactJSONField(default=dict, blank=True)
    tests = ExactJSONField(default=list, blank=True)
    flow = models.OneToOneField(Flow, models.PROTECT, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField("updated", auto_now=True)
    archived_at = models.DateTimeField(null=True, editable=False)

    objects = BotQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["slug"], condition=models.Q(archived_at=None), name="one_active_bot_per_slug"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_visual(self) -> bool:
        return self.metadata.get("isVisualBuilder") is True

    @property
    def running_version(self) -> FlowVersion | None:
        """The version that a new run uses; None on a prompt bot, and on a flow bot with only drafts."""
        live = self.flow.live
        return live if self.is_visual and live and live.node_count else None

    @property
    def is_flow(self) -> bool:
        latest = self.flow.latest
        return bool(self.running_version or (self.is_visual and latest and latest.node_count))

    @property
    def draft(self) -> FlowVersion | None:
        """The newest version, if it is not the live one."""
        return self.flow.latest if self.flow.latest_id != self.flow.live_id else None

    def as_settings(self) -> BotSettings:
        return BotSettings(
            id=self.slug,
            pk=self.pk,
            name=self.name,
            description=self.description,
            provider=self.provider,
            model=self.model,
            system_prompt=self.system_prompt,
            tools=tuple(self.tools),
            knowledge_bases=tuple(self.knowledge_bases),
            mcp_servers=tuple(self.mcp_servers),
            public=self.public,
            allowed_origins=tuple(self.allowed_origins),
            time_zone=self.time_zone,
            locale=self.locale,
            keywords=tuple(self.metadata.get("keywords") or ()),
            routing_group=self.metadata.get("routingGroup") or "",
            wording=self.wording,
            assist=self.assist,
            voice_runs_flow=self.voice_runs_flow,
            is_flow=self.is_flow,
            version=self.running_version.pk if self.running_version else None,
        )


class Scope(models.TextChoices):
    EDITOR = "editor", "Editor: may do everything"
    VIEWER = "viewer", "Viewer: may read and search"
    CHAT = "chat", "Chat: may only chat"


def _digest(secret: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class TokenManager(models.Manager["Token"]):
    def issue(self, name: str, scope: str = Scope.EDITOR) -> str:
        """Stores a new token and returns its secret, which cannot be read again."""
        token = Token(name=name, scope=scope)
        secret = token.make_secret()
        token.full_clean()
        token.save()
        return secret

    def for_secret(self, secret: str) -> "Token | None":
        return self.filter(digest=_digest(secret), revoked_at=None).first()


class Token(models.Model):
    name = models.CharField(max_length=100, help_text="Who or what uses it.")
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.EDITOR)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField("starts with", max_length=8, editable=False)
    created_at = models.DateTimeField("created", auto_now_add=True)
    revoked_at = models.DateTimeField("revoked", null=True, editable=False)

    objects = TokenManager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def make_secret(self) -> str:
        secret = f"lb_{secrets.token_urlsafe(32)}"
        self.digest, self.prefix = _digest(secret), secret[:8]
        return secret

    def revoke(self) -> None:
        self.revoked_at = self.revoked_at or timezone.now()
        self.save(update_fields=["revoked_at"])


class CacheStamp(models.Model):
    """One row, rewritten after each change that other processes must see. See `bots.cache`."""

    value = models.UUIDField()

    def __str__(self) -> str:
        return str(self.value)

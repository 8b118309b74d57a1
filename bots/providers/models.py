from django.db import models

from bots.outbound.keys import EncryptedField, Unreadable
from bots.providers.kinds import KINDS


class Provider(models.Model):
    name = models.SlugField(unique=True, help_text="What bots and steps call it, such as groq.")
    kind = models.CharField(
        max_length=20, choices=[(name, kind.label) for name, kind in KINDS.items()], default="openai"
    )
    url = models.CharField(
        "URL",
        max_length=500,
        blank=True,
        help_text="Such as https://api.groq.com/openai/v1. Leave it empty for OpenAI, Anthropic or Gemini.",
    )
    key = EncryptedField("API key", blank=True)
    default_model = models.CharField(max_length=200, blank=True, help_text="Used where a bot names no model.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def has_its_key(self) -> bool:
        """False once the secret key has changed, until the API key is entered again."""
        return not isinstance(self.key, Unreadable)

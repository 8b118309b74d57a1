from typing import Any
from urllib.parse import urlsplit

from django import forms
from unfold.widgets import UnfoldAdminPasswordWidget

from bots.providers import endpoints
from bots.providers.kinds import KINDS
from bots.providers.models import Provider


class ProviderForm(forms.ModelForm):
    # Not the model's field, so that the stored key can reach neither the page nor a viewer's read-only copy.
    api_key = forms.RegexField(
        r"\A[!-~]*\Z",
        label="API key",
        required=False,
        strip=True,
        max_length=4000,
        widget=UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"}),
        error_messages={"invalid": "A key has no spaces or accents. Copy it again."},
        help_text="Stored encrypted, and never shown again.",
    )

    class Meta:
        model = Provider
        fields = ["name", "kind", "url", "default_model"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.key:
            self.fields["api_key"].widget.attrs["placeholder"] = "Leave empty to keep the stored key"

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if endpoint := endpoints.from_environment(name):
            raise forms.ValidationError(f"{endpoint.kind.variable} already sets up a provider of this name.")
        return name

    def clean_url(self) -> str:
        # The SDK adds the last part itself, but it is what a provider's examples show.
        url = self.cleaned_data["url"].rstrip("/").removesuffix("/chat/completions")
        if url and not _is_base_url(url):
            raise forms.ValidationError("Write it like https://example.com/v1, with no password or query.")
        return url

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        kind, url, key = (
            KINDS[self.cleaned_data["kind"]],
            self.cleaned_data["url"],
            self.cleaned_data["api_key"],
        )
        stored = self.instance.key
        if not url and not kind.url:
            self.add_error("url", "This kind of provider needs a URL.")
        elif key:
            self.instance.key = key
        elif stored and (url or kind.url) != endpoints.from_row(self.instance).url:
            # Whoever could point a stored key at a server of their own could read it.
            self.add_error("api_key", "Enter the key again to change where it is sent.")
        elif not stored and kind.key_variable:
            self.add_error("api_key", f"{kind.label} needs a key.")


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not set(url) & set("@?# ")

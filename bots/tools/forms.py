import json
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminTextareaWidget

from bots import payloads
from bots.refusals import Refusal
from bots.tools.models import HttpTool, no_parameters


class HeadersField(forms.CharField):
    """One `Name: value` to a line."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name}: {text}" for name, text in value.items())
        return value

    def clean(self, value: Any) -> dict[str, str]:
        headers = {}
        for number, line in enumerate(super().clean(value).splitlines(), 1):
            name, colon, text = line.partition(":")
            if colon:
                headers[name.strip()] = text.strip()
            elif line.strip():
                raise forms.ValidationError(f"Write line {number} as Name: value.")
        return headers

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class SchemaField(forms.CharField):
    """JSON text, which static/tools/editor.js shows as a table."""

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value, indent=2, ensure_ascii=False) if isinstance(value, dict) else value

    def clean(self, value: Any) -> Any:
        try:
            return payloads.decode((super().clean(value) or "{}").encode()) or no_parameters()
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), (data or "").replace("\r\n", "\n"))


class HttpToolForm(forms.ModelForm):
    parameters = SchemaField(
        required=False, widget=UnfoldAdminTextareaWidget({"rows": 12, "spellcheck": "false"})
    )
    headers = HeadersField(
        required=False,
        widget=UnfoldAdminTextareaWidget(
            {"rows": 3, "spellcheck": "false", "placeholder": "Authorization: Bearer {{secret.SHOP_KEY}}"}
        ),
        help_text="One to a line. Viewers can read these, so keep keys under Secrets.",
    )

    class Meta:
        model = HttpTool
        fields = ["name", "description", "method", "url", "headers", "idempotent", "parameters"]
        widgets = {"description": UnfoldAdminTextareaWidget({"rows": 2})}


class TrialForm(HttpToolForm):
    """The tool as it stands on the page, saved or not."""

    def validate_unique(self) -> None:
        pass

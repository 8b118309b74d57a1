import re
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextInputWidget

from bots.admin_base import ModelAdmin
from bots.outbound.models import MAX_SECRET_CHARACTERS, Secret, clean_hosts


class HostsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return clean_hosts(re.findall(r"[^\s,]+", super().clean(value)))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class SecretForm(forms.ModelForm):
    value = forms.CharField(
        max_length=MAX_SECRET_CHARACTERS,
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text="It is stored encrypted, and never shown again.",
    )
    hosts = HostsField(
        widget=UnfoldAdminTextInputWidget({"placeholder": "api.example.com"}),
        help_text="The only hosts that it may be sent to, separated by commas.",
    )

    class Meta:
        model = Secret
        fields = ["name", "value", "hosts"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.value and "value" in self.fields:
            self.fields["value"].required = False
            self.fields["value"].widget.attrs["placeholder"] = "Leave empty to keep the stored value"

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "hosts" in data and "value" in data:
            self.instance.check_move(data["hosts"], data["value"])
            data["value"] = data["value"] or self.instance.value
        super().clean()
        return data


@admin.register(Secret)
class SecretAdmin(ModelAdmin):
    form = SecretForm
    list_display = ["name", "placeholder", "sent_to", "updated_at"]
    search_fields = ["name"]

    def get_fields(self, request: HttpRequest, obj: Secret | None = None) -> Any:
        # A read-only page prints its fields.
        return SecretForm.Meta.fields if self.has_change_permission(request, obj) else ["name", "sent_to"]

    @admin.display(description="Use it as")
    def placeholder(self, secret: Secret) -> str:
        if not secret.value:
            return "Stored under another secret key: enter its value again"
        return f"{{{{secret.{secret.name}}}}}"

    @admin.display(description="Hosts")
    def sent_to(self, secret: Secret) -> str:
        return ", ".join(secret.hosts)

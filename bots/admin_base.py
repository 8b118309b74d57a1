"""The base of every admin page, which applies the roles: staff may look, editors may change."""

from typing import Any

from django.http import HttpRequest
from unfold import admin

from bots.access import can_edit
from flows.fields import ExactJSONField


class ModelAdmin(admin.ModelAdmin):
    """An action that changes something must say so, with `permissions=["change"]`."""

    warn_unsaved_form = True
    # The button that adds one, if not "Add NAME", and what an empty list says that it is for.
    add_label = ""
    empty_text = ""

    def may_edit(self, request: HttpRequest) -> bool:
        return can_edit(request)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_active and request.user.is_staff

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may_edit(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may_edit(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may_edit(request)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # PostgreSQL raises when asked to look inside one of these.
        opaque = {field.name for field in self.opts.fields if isinstance(field, ExactJSONField)}
        return lookup.partition("__")[0] not in opaque and super().lookup_allowed(lookup, value, request)

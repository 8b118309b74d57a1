"""Users and groups. They decide who holds which role, so only superusers see them."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from unfold import forms
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from bots.access import EDITORS, user_caller
from bots.admin_base import ModelAdmin

ROLES = f"Superusers and {EDITORS} may change things. Others may look, and act on what their groups are sent."

admin.site.unregister([User, Group])


class SuperusersOnly(ModelAdmin):
    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def may_edit(self, request: HttpRequest) -> bool:
        return request.user.is_superuser


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, SuperusersOnly):  # type: ignore[misc]
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm
    list_display = ["username", "email", "role", "last_login"]
    list_filter = ["groups"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Role", {"description": ROLES, "fields": ["groups", "is_superuser", "is_staff", "is_active"]}),
    ]
    add_fieldsets = [
        (None, {"fields": ["username", "password1", "password2"]}),
        ("Role", {"description": ROLES, "fields": ["groups"]}),
    ]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "groups":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        widget = UnfoldAdminCheckboxSelectMultipleWidget()
        return db_field.formfield(widget=widget, help_text="Approvals and handoffs can be sent to a group.")

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        # A user is here to work in the admin; people who chat have no account.
        obj.is_staff = obj.is_staff or not change
        super().save_model(request, obj, form, change)

    @admin.display
    def role(self, user: User) -> str:
        caller = user_caller(user)
        return "No access" if caller is None else "Superuser" if user.is_superuser else caller.scope.title()


@admin.register(Group)
class GroupAdmin(SuperusersOnly):
    fields = ["name"]
    list_display = ["name", "members"]
    ordering = ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Group | None = None) -> list[str]:
        return ["name"] if obj and obj.name == EDITORS else []

    @admin.display
    def members(self, group: Group) -> str:
        return ", ".join(group.user_set.values_list("username", flat=True)) or "Nobody yet"

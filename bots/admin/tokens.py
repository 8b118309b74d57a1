"""API tokens: shown once, then only revoked."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from unfold.decorators import action, display

from bots.access import can_edit
from bots.admin_base import ModelAdmin
from bots.models import Token


@admin.register(Token)
class TokenAdmin(ModelAdmin):
    list_display = ["name", "role", "prefix", "created_at", "status"]
    search_fields = ["name", "prefix"]
    actions = ["revoke"]
    change_form_template = "admin/bots/token/form.html"
    empty_text = "A token lets a program use the API: to chat, to read, or to change bots."

    def get_fields(self, request: HttpRequest, obj: Token | None = None) -> list[str]:
        if obj is None:
            return ["name", "scope"]
        return ["name", "scope", "prefix", "created_at", *(["revoked_at"] if obj.revoked_at else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Token | None = None) -> list[str]:
        return self.get_fields(request, obj)[1:] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Token | None = None) -> bool:
        return can_edit(request) and obj is not None and obj.revoked_at is not None

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Token:
        token = super().save_form(request, form, change)
        if not change:
            token.secret = token.make_secret()
        return token

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        # A page, not a redirect with a message: a message would carry the secret in a cookie.
        context = {
            **self.admin_site.each_context(request),
            "title": "Token created",
            "opts": self.opts,
            "token": obj,
        }
        return TemplateResponse(request, "admin/bots/token/issued.html", context)

    def response_change(self, request: HttpRequest, obj: Token) -> HttpResponse:
        if "_revoke" not in request.POST:
            return super().response_change(request, obj)
        self.revoke(request, Token.objects.filter(pk=obj.pk))
        return HttpResponseRedirect(reverse("admin:bots_token_changelist"))

    @action(description="Revoke", permissions=["change"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        for token in tokens:
            token.revoke()
            self.log_change(request, token, "Revoked.")
            self.message_user(request, f"“{token}” no longer works.")

    @display(description="Scope")
    def role(self, token: Token) -> str:
        return token.scope.title()

    @display(label={"Active": "success"})
    def status(self, token: Token) -> str:
        return "Revoked" if token.revoked_at else "Active"

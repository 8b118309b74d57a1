from typing import Any

from asgiref.sync import async_to_sync
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.validators import UniqueValidator

from bots.access import Scope
from bots.api.conventions import ResourceViewSet, caller_of
from bots.mcp import client, servers
from bots.mcp.models import HIDDEN, McpServer, validate_server_headers, validate_unclaimed
from bots.refusals import Refusal
from flows.engine.errors import StepError

COMMAND_KEYS = {"command", "args", "env", "cwd"}


class McpServerSerializer(serializers.ModelSerializer):
    id = serializers.SlugField(
        source="slug",
        max_length=64,
        validators=[UniqueValidator(McpServer.objects.all()), validate_unclaimed],
    )
    headers = serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, validators=[validate_server_headers]
    )

    class Meta:
        model = McpServer
        fields = ["id", "url", "headers"]

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if isinstance(data, dict) and COMMAND_KEYS & data.keys():
            problem = (
                "A server that is a command can only be set up in the file that LITEBOT_MCP_SERVERS names."
            )
            raise serializers.ValidationError({"command": problem})
        return super().to_internal_value(data)

    def to_representation(self, server: McpServer) -> dict[str, Any]:
        shown = super().to_representation(server)
        if caller_of(self.context["request"]).scope != Scope.EDITOR:
            shown["headers"] = dict.fromkeys(server.headers, HIDDEN)
        return shown


class McpToolSerializer(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField()
    parameters = serializers.DictField()
    idempotent = serializers.BooleanField()


class McpServerViewSet(ResourceViewSet):
    """Servers whose tools flows and models can call. Only editors see the values of their headers."""

    queryset = McpServer.objects.all()
    serializer_class = McpServerSerializer
    lookup_field = "slug"
    lookup_url_kwarg = "id"

    @extend_schema(responses=McpToolSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def tools(self, request: Request, id: str) -> Response:
        """Asks the server for its tools. It may also be one from the deployer's file."""
        if id not in servers.everyone():
            raise Refusal(404, "not_found", f'No MCP server is called "{id}".')
        try:
            tools = async_to_sync(client.browse)(id)
        except StepError as error:
            raise Refusal(409, error.code, error.message) from None
        return Response(McpToolSerializer(tools, many=True).data)

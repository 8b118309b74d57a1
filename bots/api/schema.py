"""The OpenAPI schema, and the page that shows it."""

from functools import cache
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bots.api.signin import AdminLogin, Anyone, BearerToken
from flows.engine.values import JsonObject

JSON = "application/json"
FAILURE = {
    "type": "object",
    "required": ["success", "error"],
    "properties": {
        "success": {"type": "boolean", "enum": [False]},
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {"code": {"type": "string"}, "message": {"type": "string"}},
        },
    },
}


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> JsonObject:
        return {"type": "http", "scheme": "bearer", "description": "From `litebot token NAME`, or the admin."}


class LoginScheme(OpenApiAuthenticationExtension):
    target_class = AdminLogin
    name = "adminLogin"

    def get_security_definition(self, auto_schema: Any) -> JsonObject:
        return {"type": "apiKey", "in": "cookie", "name": "sessionid"}


def apply_conventions(result: JsonObject, **_: Any) -> JsonObject:
    """Views describe their `data`. This adds the envelope, failures, and what PUT and DELETE do here."""
    components = result["components"].setdefault("schemas", {})
    components["Failure"] = FAILURE
    for operations in result["paths"].values():
        for method, operation in operations.items():
            _wrap_responses(operation)
            body = operation.get("requestBody", {}).get("content", {}).get(JSON, {})
            if method == "put" and "$ref" in body.get("schema", {}):
                whole = components[body["schema"]["$ref"].rpartition("/")[2]]
                body["schema"] = {key: value for key, value in whole.items() if key != "required"}
    return result


def _wrap_responses(operation: JsonObject) -> None:
    responses = operation["responses"]
    if responses.pop("204", None) is not None:
        responses["200"] = {}
    is_paged = any(parameter["name"] == "offset" for parameter in operation.get("parameters", ()))
    for response in responses.values():
        content = response.setdefault("content", {JSON: {"schema": {"type": "null"}}})
        response["description"] = response.get("description") or "Success"
        if JSON in content:
            properties = {"success": {"type": "boolean", "enum": [True]}, "data": content[JSON]["schema"]}
            if is_paged:
                properties["next"] = {"type": "string", "format": "uri", "description": "If there is more."}
            content[JSON]["schema"] = {
                "type": "object",
                "required": ["success", "data"],
                "properties": properties,
            }
    failure = {"schema": {"$ref": "#/components/schemas/Failure"}}
    responses["4XX"] = {"description": "Refused; nothing was changed.", "content": {JSON: failure}}


@cache
def _schema() -> JsonObject:
    return SchemaGenerator().get_schema(public=True)


class SchemaView(APIView):
    """Open to all, for client generators: it describes the program, and nothing stored."""

    permission_classes = [Anyone]

    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        # Tools expect the bare document, without the envelope.
        request.accepted_renderer = JSONRenderer()
        return Response(_schema())

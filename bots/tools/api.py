import copy
from typing import Any

from rest_framework import serializers

from bots.api.conventions import ResourceViewSet
from bots.tools.models import HttpTool


class MethodField(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data.upper() if isinstance(data, str) else data)


class HttpToolSerializer(serializers.ModelSerializer):
    method = MethodField(HttpTool.METHODS, required=False)

    class Meta:
        model = HttpTool
        fields = ["name", "description", "parameters", "method", "url", "headers", "idempotent"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        tool = copy.copy(self.instance) if isinstance(self.instance, HttpTool) else HttpTool()
        for name, value in attrs.items():
            setattr(tool, name, value)
        tool.clean()
        return attrs


class HttpToolViewSet(ResourceViewSet):
    """Requests that flows and models can call by name."""

    queryset = HttpTool.objects.all()
    serializer_class = HttpToolSerializer
    lookup_field = "name"

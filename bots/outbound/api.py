from typing import Any

from rest_framework import serializers

from bots.api.conventions import ResourceViewSet
from bots.outbound.models import MAX_SECRET_CHARACTERS, Secret, clean_hosts


class SecretSerializer(serializers.ModelSerializer):
    value = serializers.CharField(write_only=True, max_length=MAX_SECRET_CHARACTERS)
    hosts = serializers.ListField(child=serializers.CharField(max_length=253), max_length=100)
    updatedAt = serializers.DateTimeField(source="updated_at", read_only=True)

    class Meta:
        model = Secret
        fields = ["name", "value", "hosts", "updatedAt"]

    def validate_hosts(self, hosts: list[str]) -> list[str]:
        return clean_hosts(hosts)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if isinstance(self.instance, Secret) and "hosts" in attrs:
            self.instance.check_move(attrs["hosts"], attrs.get("value"))
        return attrs


class SecretViewSet(ResourceViewSet):
    """Values that requests use as `{{secret.NAME}}`. A value is never returned."""

    queryset = Secret.objects.all()
    serializer_class = SecretSerializer
    lookup_field = "name"

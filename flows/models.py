"""Flows and their versions."""

from typing import Any

from django.db import models

from flows.engine.values import JsonObject
from flows.fields import ExactJSONField


class Flow(models.Model):
    """A history of versions, with pointers to the newest one and to the one that new runs use."""

    latest = models.ForeignKey("FlowVersion", models.SET_NULL, null=True, related_name="+")
    live = models.ForeignKey("FlowVersion", models.SET_NULL, null=True, related_name="+")
    published_by = models.CharField(max_length=200, blank=True)
    published_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Flow {self.pk}"

    def add_version(self, graph: JsonObject, author: str) -> "FlowVersion":
        """The caller holds a lock that keeps others from taking the same number."""
        self.latest = self.versions.create(
            number=self.latest.number + 1 if self.latest else 1,
            nodes=graph["nodes"],
            edges=graph["edges"],
            other_keys={key: value for key, value in graph.items() if key not in ("nodes", "edges")},
            node_count=len(graph["nodes"]),
            author=author,
        )
        self.save(update_fields=["latest"])
        return self.latest


class FlowVersion(models.Model):
    """One graph as it was saved. It never changes, so open runs and compiled copies can rely on it."""

    GRAPH_FIELDS = ("nodes", "edges", "other_keys")

    flow = models.ForeignKey(Flow, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    nodes = ExactJSONField(default=list)
    edges = ExactJSONField(default=list)
    other_keys = ExactJSONField(default=dict)
    node_count = models.PositiveIntegerField(default=0)
    author = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["flow", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A version never changes. Add another with Flow.add_version().")
        super().save(*args, **kwargs)

    @property
    def graph(self) -> JsonObject:
        return {"nodes": self.nodes, "edges": self.edges, **self.other_keys}

"""The steps as the builder and the docs see them."""

from functools import cache
from inspect import cleandoc, get_annotations
from typing import Any

from flows.engine.step import CATALOG, Category, Step
from flows.engine.values import JsonObject

# What a palette shows first within a category. The rest follow by label.
_FIRST = ("start", "message", "userInput", "llm", "agent", "modelTool", "condition", "switch", "tool", "http")


def entries() -> list[JsonObject]:
    def place(step: type[Step[Any]]) -> tuple[int, int, str]:
        rank = _FIRST.index(step.type) if step.type in _FIRST else len(_FIRST)
        return list(Category).index(step.category), rank, step.label

    return [_entry(step.type) for step in sorted(CATALOG.values(), key=place)]


@cache
def _entry(step_type: str) -> JsonObject:
    step = CATALOG[step_type]
    schema = step.config_class.model_json_schema()
    # A step's own fields lead; those that it inherits are the less used ones.
    own = [name for fields in step.config_class.__mro__ for name in get_annotations(fields)]
    order = [step.config_class.key(name) for name in own if name in step.config_class.model_fields]
    schema["properties"] = {key: schema["properties"][key] for key in ["label", *order]}
    schema.pop("description", None)
    return {
        "type": step.type,
        "label": step.label,
        "category": step.category.value,
        "description": cleandoc(step.__doc__ or "").replace("\n", " "),
        "icon": step.icon,
        "aliases": list(step.aliases),
        "schema": schema | {"title": step.label},
        "exits": list(step.exits),
        "exitsFrom": step.exits_from,
        "normalExit": step.has_normal_exit(),
        "errorRoute": step.has_error_route(),
        "entry": step.is_entry,
        "summary": list(step.summary),
    }

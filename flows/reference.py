"""Writes docs/steps.md from the steps' own declarations: `python -m flows.reference > docs/steps.md`."""

import json
from itertools import groupby

from flows.engine.values import JsonObject
from flows.steps import catalog

INTRODUCTION = """# Step reference

Generated from the steps' declarations by `python -m flows.reference`. [Flows](flows.md) explains nodes,
edges, placeholders and error routes. Every node may also have a `label`, and one with the exit `error`
an `onError`."""

_COMMON = ("label", "onError")


def page() -> str:
    parts = [INTRODUCTION]
    for category, entries in groupby(catalog.entries(), key=lambda entry: entry["category"]):
        parts += [f"## {category}", *map(_section, entries)]
    return "\n\n".join(parts)


def _section(entry: JsonObject) -> str:
    exits = ["normal"] * entry["normalExit"] + [f"`{name}`" for name in entry["exits"]]
    if entry["exitsFrom"]:
        exits.append(f"one for each of `{entry['exitsFrom']}`")
    if entry["errorRoute"]:
        exits.append("`error`")
    spellings = " or ".join(f"`{name}`" for name in (entry["type"], *entry["aliases"]))
    lines = [f"### {entry['label']}", "", entry["description"], ""]
    lines.append(f"Type {spellings}. Exits: {', '.join(exits) or 'none'}.")
    schema = entry["schema"]
    fields = {name: about for name, about in schema["properties"].items() if name not in _COMMON}
    if fields:
        lines += ["", "| Field | Default | Meaning |", "|---|---|---|"]
        lines += [_row(name, about, name in schema.get("required", ())) for name, about in fields.items()]
    return "\n".join(lines)


def _row(name: str, about: JsonObject, is_required: bool) -> str:
    names = ", ".join(f"`{spelling}`" for spelling in (name, *about.get("x-aliases", ())))
    default = about.get("default")
    shown = "required" if is_required else "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`"
    choices = [choice for option in (about, *about.get("anyOf", ())) for choice in option.get("enum", ())]
    meaning = [f"{about['title']}.", about.get("description", "")]
    meaning += [f"One of {', '.join(f'`{choice}`' for choice in choices)}."] * bool(choices)
    return f"| {names} | {shown} | {' '.join(filter(None, meaning))} |"


if __name__ == "__main__":
    print(page())

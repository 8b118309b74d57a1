"""A valid graph as the body of a new bot."""

from collections import defaultdict

from flows import steps
from flows.engine.values import JsonObject, as_text

# What a model needs in order to follow a flow. Addresses, headers and scripts are not its business.
TOLD_FIELDS = {
    "content": "Text",
    "message": "Text",
    "messageContent": "Text",
    "text": "Text",
    "question": "Ask",
    "options": "Options",
    "saveAsVariable": "Remember the answer as",
    "toolName": "Tool",
    "tool": "Tool",
    "prompt": "Prompt",
    "variable": "Look at",
    "operator": "Test",
    "value": "Value",
    "conditions": "Tests",
    "expression": "Test",
}


def bot_for(graph: JsonObject, report: steps.Report) -> JsonObject:
    bot = {"name": "Untitled bot", "description": "", **report.start_settings}
    return {
        **bot,
        "systemPrompt": describe(graph, bot["name"], bot["description"]),
        "tools": list(dict.fromkeys(use.name for use in report.references if use.kind == "tool")),
        "metadata": {"isVisualBuilder": True},
        "_visualFlow": graph,
    }


def describe(graph: JsonObject, name: str, description: str) -> str:
    """The flow in words, for where it does not run as a graph: voice, or with `isVisualBuilder` off."""
    numbers = {str(node["id"]): number for number, node in enumerate(graph["nodes"], 1)}
    routes = defaultdict(list)
    for edge in graph["edges"]:
        when = f"On {edge['sourceHandle']}," if edge.get("sourceHandle") else "Then"
        routes[str(edge["source"])].append(f"{when} go to {numbers[str(edge['target'])]}.")
    lines = [
        f"You are {name}. {description}".strip(),
        "Lead the conversation through these steps, from the start:",
    ]
    for node in graph["nodes"]:
        data = node.get("data") or {}
        kind = as_text(node.get("type") or data.get("nodeType")).removesuffix("Node")
        title = f"{kind} ({data['label']})" if data.get("label") else kind
        facts = [
            f"{told}: {as_text(data[key])};" for key, told in TOLD_FIELDS.items() if as_text(data.get(key))
        ]
        lines.append(" ".join([f"{numbers[str(node['id'])]}. {title}.", *facts, *routes[str(node["id"])]]))
    return "\n".join(lines)

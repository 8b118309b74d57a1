"""Typebot exports in a line or two, and conversations with what they import as."""

from bots.scripts import sandbox
from flows import importers, steps
from flows.engine.events import UserMessage
from flows.engine.limits import Limits
from tests.support.offline import Offline


def text(words, **fields):
    return rich({"type": "p", "children": [{"text": words}]}, **fields)


def rich(*elements, **fields):
    return {"type": "text", "content": {"richText": list(elements)}, **fields}


def block(kind, variable=None, *, to=None, items=(), id=None, **options):
    named = {"variableId": variable} if variable else {}
    return {"id": id, "type": kind, "options": named | options, "items": list(items), "to": to}


def assign(variable, expression=None, **options):
    return block("Set variable", variable, expressionToEvaluate=expression, **options)


def buttons(variable, *items, **options):
    rows = [{"content": item} if isinstance(item, str) else item for item in items]
    return block("choice input", variable, items=rows, **options)


def holds(*comparisons, logic="AND"):
    keys = ("variableId", "comparisonOperator", "value")
    return {"logicalOperator": logic, "comparisons": [dict(zip(keys, c, strict=False)) for c in comparisons]}


def when(*comparisons, then, logic="AND", **fields):
    return block("Condition", items=[{"content": holds(*comparisons, logic=logic), "to": then}], **fields)


def request(method, url, *, headers=None, query=None, body=None, keep=None, kind="Webhook", **options):
    def rows(pairs):
        return [{"key": key, "value": value} for key, value in (pairs or {}).items()]

    webhook = {
        "method": method,
        "url": url,
        "headers": rows(headers),
        "queryParams": rows(query),
        "body": body,
    }
    mapping = [{"variableId": name, "bodyPath": path} for name, path in (keep or {}).items()]
    return block(kind, webhook=webhook, responseVariableMapping=mapping, **options)


def typebot(*first, variables=(), **groups):
    """A variable's id is its name, and a group's its title. `to` is an edge, to "group" or "group.block"."""
    edges = []

    def wired(value):
        if isinstance(value, list):
            return [wired(inner) for inner in value]
        if not isinstance(value, dict):
            return value
        result = {key: wired(inner) for key, inner in value.items() if key != "to" and inner is not None}
        if value.get("to"):
            group, _, block_id = value["to"].partition(".")
            result["outgoingEdgeId"] = f"edge{len(edges)}"
            edges.append({"id": result["outgoingEdgeId"], "to": {"groupId": group, "blockId": block_id}})
        return result

    return {
        "version": "6.1",
        "id": "this-bot",
        "name": "Imported",
        "events": [wired({"id": "begin", "type": "start", "to": "main"})],
        "groups": [
            {
                "id": title,
                "title": title,
                "blocks": [{"id": f"{title}{n}"} | b for n, b in enumerate(wired(blocks))],
            }
            for title, blocks in {"main": list(first), **groups}.items()
        ],
        "edges": edges,
        "variables": [v if isinstance(v, dict) else {"id": v, "name": v} for v in variables],
    }


def imported(export):
    """The flow, which is valid, and the notes."""
    bot, notes = importers.read(export, sandbox, Limits())
    assert steps.validate(bot["_visualFlow"], sandbox).errors == []
    return bot["_visualFlow"], notes


def talk(export, outside=None):
    """An opened session, with `opening` and `notes`. `outside` answers every call."""
    flow, notes = imported(export)
    session = Offline(flow, {node["id"]: outside for node in flow["nodes"]})
    session.opening, session.notes = session.send(UserMessage()), notes
    return session


def offered(session):
    return [option["label"] for option in session.last.messages[-1].options]

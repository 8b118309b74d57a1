"""Flows in a line or two. Plain data, so engine tests can use it without Django or a server."""

from itertools import pairwise


def node(step, /, **data):
    return {"type": step, "data": data}


def start(**data):
    return node("start", **data)


def say(text, **data):
    return node("message", messageContent=text, **data)


def ask(question, save_as, **data):
    return node("userInput", question=question, saveAsVariable=save_as, **data)


def tool(name, parameters=None, **data):
    return node("tool", toolName=name, parameters=parameters or {}, **data)


def condition(variable, operator, value=None, **data):
    test = {"variable": variable, "operator": operator}
    return node("condition", **test, **({} if value is None else {"value": value}), **data)


def set_variables(**values):
    return node("setVariable", values=values)


def end(text="Bye", **data):
    return node("end", content=text, **data)


def draw(*paths, **nodes):
    """draw("go -> check.true -> yes", "check.false -> no", go=start(), check=condition(...), ...)

    `check.true` leaves the node `check` by its exit `true`. Edges keep the order in which they are written.
    """
    edges = []
    for path in paths:
        stops = [stop.strip().partition(".") for stop in path.split("->")]
        for (source, _, handle), (target, _, _) in pairwise(stops):
            edge = {"id": f"edge{len(edges) + 1}", "source": source, "target": target}
            edges.append({**edge, "sourceHandle": handle} if handle else edge)
    return {"nodes": [{"id": key, **value} for key, value in nodes.items()], "edges": edges}


def chain(*nodes):
    """One node after another, with the ids node1, node2, ..."""
    named = {f"node{number}": value for number, value in enumerate(nodes, 1)}
    return draw(" -> ".join(named), **named)


def flow_bot(flow, **fields):
    """The body of `POST /api/bots` for a bot that runs `flow`."""
    metadata = {"isVisualBuilder": True, **fields.pop("metadata", {})}
    return {"name": "Test bot", "_visualFlow": flow, "metadata": metadata, **fields}

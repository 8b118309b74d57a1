"""From a flow's JSON to a Graph. Any JSON is accepted; what is wrong with it goes into `problems`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from flows.engine.config import Routed
from flows.engine.errors import did_you_mean
from flows.engine.graph import Graph, Node
from flows.engine.issues import Issue
from flows.engine.outcomes import ERROR
from flows.engine.step import Step
from flows.engine.values import Json, as_text

_MOST_HINTS = 25


class Broken(Step[Routed]):
    """Stands for a node that could not be read, so that the rest of the graph can still be checked."""

    breaks_loops = True

    def __init__(self, node: Node, like: type[Step[Any]] | None) -> None:
        super().__init__(Routed(), node)
        if like:
            for name in ("is_entry", "is_terminal", "is_end", "is_tool", "takes_tools"):
                setattr(self, name, getattr(like, name))


def compile_graph(flow: Json, steps: Iterable[type[Step[Any]]]) -> Graph:
    graph = Graph()
    by_type = {name: step for step in steps for name in (step.type, *step.aliases)}
    for number, source in enumerate(_rows(flow, "nodes", graph), 1):
        _add_node(graph, number, source, by_type)

    edges: dict[Node, list[tuple[str, Node]]] = defaultdict(list)
    for number, source in enumerate(_rows(flow, "edges", graph), 1):
        tail, head = (graph.nodes.get(_name(source.get(end))) for end in ("source", "target"))
        if tail and head:
            edges[tail].append((as_text(source.get("sourceHandle")), head))
        else:
            missing = as_text(source.get("target" if tail else "source"))[:100]
            message = f'Edge "{_name(source.get("id")) or number}" names no node "{missing}". Remove it.'
            graph.problems.append(
                Issue("dangling_edge", message, next((n.id for n in (tail, head) if n), None))
            )

    for node in graph.listed:
        graph.problems += _wire(node, edges[node])
        graph.problems += _wire_on_error(node)
    for node in graph.listed:
        try:
            node.step.link()
        except ValueError as error:
            graph.problems.append(node.issue("bad_config", f"{error}."))
    return graph


def _hint(graph: Graph, name: str, known: Iterable[str]) -> str:
    return did_you_mean(name, known) if len(graph.problems) < _MOST_HINTS else ""


def _name(value: Json) -> str:
    is_name = isinstance(value, str | int) and not isinstance(value, bool)
    return str(value) if is_name and str(value).isprintable() else ""


def _rows(flow: Json, key: str, graph: Graph) -> list[dict[str, Any]]:
    rows = flow.get(key) if isinstance(flow, dict) else None
    if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
        return rows
    graph.problems.append(Issue("bad_config", f'A flow needs "{key}", a list of objects.'))
    return []


def _add_node(graph: Graph, number: int, source: Json, by_type: dict[str, type[Step[Any]]]) -> None:
    node_id, data = _name(source.get("id")), source.get("data") or {}
    if not node_id or len(node_id) > 200:
        graph.problems.append(Issue("bad_config", f"Node {number} needs an id of 1 to 200 characters."))
        return
    if node_id in graph.nodes:
        graph.problems.append(Issue("duplicate_id", f'Two nodes have the id "{node_id}".', node_id))
        return
    node = Node(graph, node_id, data if isinstance(data, dict) else {})
    graph.nodes[node_id] = node

    type_name = _name(source.get("type")) or _name(node.data.get("nodeType"))
    step = by_type.get(type_name)
    if step is None:
        hint = _hint(graph, type_name, by_type)
        graph.problems.append(node.issue("unknown_type", f'no step has the type "{type_name[:100]}".{hint}'))
    elif not isinstance(data, dict):
        graph.problems.append(node.issue("bad_config", '"data" must be an object.'))
    else:
        try:
            node.step = step(step.config_class.model_validate(data), node)
            return
        except ValidationError as error:
            graph.problems += _config_issues(node, error)
    node.step = Broken(node, step)


def _config_issues(node: Node, error: ValidationError) -> Iterator[Issue]:
    # A value that fits no member of a union has an error for each; the first says enough.
    details = {str(d["loc"][0]) if d["loc"] else None: d for d in reversed(error.errors(include_url=False))}
    for field, detail in reversed(details.items()):
        reason = detail["msg"].removeprefix("Value error, ").replace("Input should", "this should")
        place = ".".join(str(part) for part in detail["loc"] if isinstance(part, int) or part.isalnum())
        if detail["type"] == "missing":
            yield node.issue("bad_config", f'fill in "{place}".', field)
        else:
            yield node.issue("bad_config", f'in "{place}", {reason}.' if place else f"{reason}.", field)


def _wire(node: Node, edges: list[tuple[str, Node]]) -> Iterator[Issue]:
    step = node.step
    if step.is_terminal:
        return
    names = dict.fromkeys([*step.exit_names(), *([ERROR] if step.has_error_route() else [])])
    listed = ", ".join(names)[:300]
    offers: dict[Node, None] = {}
    plain: dict[Node, None] = {}
    routes: dict[str, dict[Node, None]] = defaultdict(dict)
    for handle, target in edges:
        name = step.exit_aliases.get(handle, handle)
        if name and (name in names or isinstance(step, Broken)):
            routes[name][target] = None
        elif name and (len(edges) > 1 or step.branches()):
            hint = _hint(node.graph, name, names) or (f" Its exits are: {listed}." if names else "")
            yield node.issue("unknown_handle", f'an edge leaves by "{name[:100]}", which is no exit.{hint}')
        elif step.takes_tools and target.step.is_tool:
            offers[target] = None
        elif target.step.is_tool:
            yield target.issue(
                "bad_config", f'only an LLM or Agent can lead here, and "{node.label}" is neither.'
            )
        else:
            plain[target] = None
    for name in step.plain_edge_serves if plain else ():
        # With one exit to serve, plain and named edges run side by side; with several, named ones win.
        if len(step.plain_edge_serves) == 1 or name not in routes:
            routes[name] |= plain
    node.offers = list(offers)
    node.routes = {name: list(targets) for name, targets in routes.items()}
    for name in step.required_exits:
        if name not in routes:
            yield node.issue("missing_branch", f'nothing is connected to its "{name}" exit.')


def _wire_on_error(node: Node) -> Iterator[Issue]:
    config = node.step.config
    if not isinstance(config, Routed) or not config.on_error:
        return
    target = node.graph.nodes.get(config.on_error)
    if config.on_error == "continue" and node.step.branches():
        yield node.issue("bad_config", "a step that branches cannot continue after an error.", "onError")
    elif config.on_error in ("fail", "continue"):
        return
    elif target is None:
        hint = _hint(node.graph, config.on_error, node.graph.nodes)
        yield node.issue("bad_config", f'"onError" names no node "{config.on_error}".{hint}', "onError")
    elif target not in node.targets(ERROR):
        node.routes.setdefault(ERROR, []).append(target)

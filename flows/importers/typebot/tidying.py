"""What can be done only to the whole drawing: wording its questions, and making sure that it is valid."""

from collections import defaultdict

from flows import steps
from flows.engine.issues import Issue
from flows.engine.outcomes import NORMAL
from flows.engine.reach import components
from flows.engine.values import Json
from flows.importers.typebot import credentials
from flows.importers.typebot.bubbles import MEDIA
from flows.importers.typebot.drawing import Drawing, Exit, Node


def tidy(drawing: Drawing) -> None:
    _word_questions(drawing)
    _remove_credentials(drawing)
    for issue in steps.validate(drawing.flow(), drawing.scripts).errors:
        if issue.code == "bad_config" and issue.node_id:
            _mend(drawing.nodes[issue.node_id], issue)
    _cut_endless_loops(drawing)
    if renamed := [
        f'"{title}" is {drawing.variables.names[key]}'
        for key, title in drawing.variables.titles.items()
        if title != drawing.variables.names[key] and key not in drawing.variables.secrets
    ]:
        drawing.notes[f"Renamed variables: {', '.join(renamed)}."] = None


def _word_questions(drawing: Drawing) -> None:
    """In Typebot an input has no words of its own: the bubble before it is the question."""
    arrivals: dict[Node, list[Exit]] = defaultdict(list)
    for node in drawing.nodes.values():
        for name, target in node.exits.items():
            arrivals[target].append(Exit(node, name))

    asked = set()
    for node in [node for node in drawing.nodes.values() if node.type == "userInput"]:
        entry = node if node.pen in asked else node.pen.entry or node
        asked.add(node.pen)
        silent = [exit for exit in arrivals[entry] if exit.node.type != "message"]
        follows_a_message = entry is node and len(silent) < len(arrivals[node])
        words = _take_words_before(drawing, entry, arrivals)
        if not words and follows_a_message and not node.details:
            # Without a question, the node takes whichever message led to it as one.
            if silent:
                prompt = drawing.add(
                    node.pen, "message", {"label": node.data["label"], "messageContent": node.prompt}
                )
                prompt.exits[NORMAL] = node
                for source, name in silent:
                    source.exits[name] = prompt
            continue
        node.data = {"label": "", "question": f"{words or node.prompt}\n\n{node.details}".strip()} | node.data


def _take_words_before(drawing: Drawing, entry: Node, arrivals: dict[Node, list[Exit]]) -> str:
    """Removes the one message that leads to `entry`. If that is only a link, the one before it too."""
    taken: list[str] = []
    while len(arrivals[entry]) == 1 and (message := arrivals[entry][0].node).type == "message":
        taken.insert(0, drawing.nodes.pop(message.id).data["messageContent"])
        arrivals[entry] = arrivals.pop(message, [])
        for source, name in arrivals[entry]:
            source.exits[name] = entry
        if message.pen.block.type not in MEDIA:
            break
    return "\n\n".join(taken)


def _remove_credentials(drawing: Drawing) -> None:
    """Those that stand outside the fields of a request, as in a script or a prompt."""
    constants = drawing.variables.constants
    known = [
        *(constants[key] for key in drawing.variables.secrets),
        *(value for _, value in drawing.secret_for),
    ]
    known = [value for value in known if credentials.looks_random(value)]

    def cleaned(value: Json) -> Json:
        if isinstance(value, dict):
            return {key: cleaned(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [cleaned(inner) for inner in value]
        if not isinstance(value, str):
            return value
        for credential in known:
            value = value.replace(credential, credentials.REMOVED)
        return credentials.without_evident(value)

    for node in drawing.nodes.values():
        if (data := cleaned(node.data)) != node.data:
            node.data, node.exits = data, {cleaned(name): target for name, target in node.exits.items()}
            node.pen.approximated(f"what looks like a credential is replaced by {credentials.REMOVED}.")


def _mend(node: Node, issue: Issue) -> None:
    """Puts something harmless in the place of what Typebot would have stumbled over only when it ran."""
    reason = issue.message.partition('": ')[2].rstrip(". ")
    if node.type == "condition":
        node.data = {"label": node.data["label"], "expression": "false"}
        node.pen.approximated(f"it never holds, because {reason}.")
    elif node.type == "userInput":
        node.data = {
            key: node.data[key] for key in ("label", "question", "saveAsVariable") if key in node.data
        }
        node.pen.approximated(f"any text is accepted, because {reason}.")
    else:
        node.type, node.data = "code", node.pen.stand_in_data()
        node.pen.left_out(f"{reason}.")


def _cut_endless_loops(drawing: Drawing) -> None:
    while True:
        graph, nodes = steps.compile_flow(drawing.flow()), list(drawing.nodes.values())
        onward = [() if node.step.breaks_loops else graph.leads_to[node.index] for node in graph.listed]
        groups = components(range(len(nodes)), onward.__getitem__)
        loops = [group for group in groups if len(group) > 1 or min(group) in onward[min(group)]]
        if not loops:
            return
        for loop in loops:
            last, inside = nodes[max(loop)], {nodes[index] for index in loop}
            end = drawing.end_after(last)
            last.exits = {name: end if target in inside else target for name, target in last.exits.items()}
            last.pen.approximated("it closes a loop that nothing can leave, so the conversation ends here.")

"""The blocks that decide where a conversation goes, and when."""

import re

from flows.engine.config import TEN_YEARS
from flows.engine.outcomes import NORMAL
from flows.importers.typebot import comparisons, javascript
from flows.importers.typebot.drawing import Drawing, Pen
from flows.importers.typebot.source import Place

_RETURN_VARIABLES = {"Jump": "return to", "Typebot link": "linked from"}


def condition(pen: Pen) -> None:
    for item in pen.block.source.parts("items"):
        node = pen.add("condition", **comparisons.fields(pen, item.part("content")))
        pen.branch(node, "true")
        pen.go(pen.export.target(item, pen.block.onward))
        pen.branch(node, "false")


def ab_test(pen: Pen) -> None:
    percent = pen.options.number("aPercent")
    node = pen.add("condition", expression=f"Math.random() * 100 < {50 if percent is None else percent}")
    targets = [pen.export.target(item, pen.block.onward) for item in pen.block.source.parts("items")]
    for exit, target in zip(("true", "false"), [*targets, pen.block.onward, pen.block.onward], strict=False):
        pen.branch(node, exit)
        pen.go(target)


def wait(pen: Pen) -> None:
    written, seconds = pen.options.text("secondsToWaitFor"), pen.options.number("secondsToWaitFor")
    if seconds is not None:
        pen.add("sleep", seconds=min(max(seconds, 0), TEN_YEARS))
    elif "{{" in written:
        name = pen.drawing.helper("wait until")
        length = f"Number({javascript.text(written, pen.variables)}) || 0"
        pen.add("code", script=f"{javascript.stored(name)} = new Date(Date.now() + 1000 * ({length}));")
        pen.add("sleep", until=f"{{{{{name}}}}}")
    else:
        pen.left_out("it has no number of seconds.")


def jump(pen: Pen) -> None:
    target = pen.export.place(pen.options)
    if target is None:
        pen.left_out("the group that it jumps to is missing or empty.")
        return
    if pen.export.has_returns:
        _remember_the_way_back(pen)
    pen.go(target)


def return_(pen: Pen) -> None:
    """Drawn by `draw_returns`, once all jumps are known."""
    pen.go(None)


def link(pen: Pen) -> None:
    other = pen.options.text("typebotId")
    if not other:
        pen.left_out("it names no bot.")
    elif other not in ("current", pen.export.root.text("id")):
        pen.add("triggerFlow", botId=re.sub(r"[^\w-]", "", other)[:100] or "linked-bot", onError="continue")
        pen.approximated(
            "the linked bot is not in this file. Import it too and choose it in this node, which is passed "
            "over until then. It will run from its start, and share all variables."
        )
    else:
        if pen.block.onward is not None:
            _remember_the_way_back(pen)
        pen.go(pen.export.place(pen.options) if pen.options.text("groupId") else pen.export.start)


def draw_returns(drawing: Drawing) -> None:
    """A Return goes on after the last Jump. The end of a linked part goes on after its link."""
    for pen in drawing.pens.values():
        if pen.block.type == "Return":
            _go_back(pen, "Jump")
    pen = drawing.pen_for_start("After a link")
    _go_back(pen, "Typebot link")
    drawing.before_end = pen.entry


def _remember_the_way_back(pen: Pen) -> None:
    kind = pen.block.type
    ways: dict[str, Place] = pen.drawing.returns[kind]
    case = f"{pen.block.group} {len(ways) + 1}"
    ways[case] = pen.block.onward
    pen.add("setVariable", values={pen.drawing.helper(_RETURN_VARIABLES[kind]): case})
    pen.approximated("only the latest way back is remembered, so these cannot be nested.")


def _go_back(pen: Pen, kind: str) -> None:
    if not (ways := pen.drawing.returns[kind]):
        return
    name = pen.drawing.helper(_RETURN_VARIABLES[kind])
    switch = pen.add("switch", variable=name, cases=list(ways))
    for case, place in ways.items():
        pen.branch(switch, case)
        pen.add("setVariable", values={name: None})
        pen.go(place)
    switch.exits[NORMAL] = pen.drawing.end_after(switch)
    pen.open = []

"""Buttons, pictures and cards."""

from dataclasses import dataclass, field

from flows.engine.outcomes import ERROR, NORMAL
from flows.engine.values import Json, JsonObject
from flows.importers.typebot import comparisons, javascript, richtext
from flows.importers.typebot.drawing import Exit, Pen
from flows.importers.typebot.inputs import answer_name, ask
from flows.importers.typebot.javascript import stored
from flows.importers.typebot.source import Part, Place


@dataclass
class Item:
    """Its texts are Typebot's."""

    label: str
    value: str
    target: Place
    display: Part
    details: str = ""
    sets: dict[str, str] = field(default_factory=dict)


def buttons(pen: Pen) -> None:
    if name := pen.variable("dynamicVariableId"):
        _offer_list(pen, name)
        return
    items = [
        Item(label, row.text("value") or label, _target(pen, row), row.part("displayCondition"))
        for row in pen.block.source.parts("items")
        if (label := row.text("content").strip() or row.text("value").strip())
    ]
    _offer(pen, items)


def pictures(pen: Pen) -> None:
    dynamic = pen.options.part("dynamicItems")
    name = pen.variable("titlesVariableId", dynamic) or pen.variable("pictureSrcsVariableId", dynamic)
    if dynamic.flag("isEnabled") and name:
        _offer_list(pen, name)
        pen.approximated("the titles are offered as buttons, without pictures or descriptions.")
        return
    items = []
    for number, row in enumerate(pen.block.source.parts("items"), 1):
        title, picture = row.text("title").strip(), row.text("pictureSrc")
        label = title or f"Picture {number}"
        value = row.text("value") or title or picture or label
        details = _details(label, picture, row.text("description"))
        items.append(Item(label, value, _target(pen, row), row.part("displayCondition"), details))
    _offer(pen, items)
    pen.approximated("the choices are buttons, and their pictures are links in the question.")


def cards(pen: Pen) -> None:
    items = []
    for number, card in enumerate(pen.block.source.parts("items"), 1):
        title, paths = card.text("title").strip() or f"Card {number}", card.parts("paths") or [Part({})]
        details = _details(title, card.text("imageUrl"), card.text("description"))
        for path in paths:
            fields = {
                "Image URL": card.text("imageUrl"),
                "Title": card.text("title"),
                "Description": card.text("description"),
                "Button": path.text("text"),
                "Internal Value": card.part("options").text("internalValue"),
            }
            sets = {
                name: fields.get(row.text("field"), "")
                for row in pen.options.parts("saveResponseMapping")
                if (name := pen.variable(source=row))
            }
            label = f"{title}: {path.text('text')}" if len(paths) > 1 else title
            display = card.part("options").part("displayCondition")
            items.append(Item(label, label, _target(pen, path), display, details, sets))
            details = ""
    _offer(pen, items)
    pen.approximated("the cards are listed in the question, with a button for each of theirs.")
    if any(pen.variables.find(item.label.strip("{}")) in pen.variables.lists for item in items):
        pen.approximated("a card whose title is a list stays one card.")


def _target(pen: Pen, item: Part) -> Place:
    """Typebot follows no item's edge where several can be chosen."""
    onward = pen.block.onward
    return onward if pen.options.flag("isMultipleChoice") else pen.export.target(item, onward)


def _details(title: str, picture: str, description: str) -> str:
    is_linked = picture and not picture.startswith(("data:", "<"))
    heading = richtext.link(title, picture) if is_linked else f"**{title}**" if description else ""
    return f"{heading}\n{description}".strip()


def _offer(pen: Pen, items: list[Item]) -> None:
    if not items:
        pen.left_out("it has nothing to choose from.")
        return
    _tell_apart(pen, items)
    if any(item.display.flag("isEnabled") for item in items):
        _offer_those_shown(pen, items)
        return
    options: list[Json] = [
        pen.template(item.label)
        if item.value == item.label
        else {"label": pen.template(item.label), "value": pen.template(item.value)}
        for item in items
    ]
    details = pen.template("\n\n".join(item.details for item in items if item.details))
    _route(pen, items, _ask(pen, options, details))


def _tell_apart(pen: Pen, items: list[Item]) -> None:
    """An answer is a label, so no two can be the same. A value that is shared is restored after routing."""
    labels, values = set(), set()
    for number, item in enumerate(items, 1):
        if item.label.casefold() in labels:
            item.label = f"{item.label} ({number})"
            pen.approximated("choices with the same text are numbered.")
        if item.value in values and not pen.options.flag("isMultipleChoice"):
            item.sets |= {name: item.value} if (name := pen.variable()) else {}
            item.value = f"{item.value} ({number})"
        labels.add(item.label.casefold())
        values.add(item.value)


def _offer_list(pen: Pen, name: str) -> None:
    """As in Typebot, the variable may hold a list with gaps, the text of a list, or a single value."""
    options, script = pen.drawing.helper("choices"), javascript.Script(pen.variables)
    script.lines += [
        f"const items = [].concat({script.local(name)}).filter((item) => item != null);",
        'const texts = items.map((item) => (typeof item === "object" ? JSON.stringify(item) : `${item}`));',
        f"{stored(options)} = [...new Set(texts)].filter((text) => text.trim());",
    ]
    _ask_unless_empty(pen, str(script), [])


def _offer_those_shown(pen: Pen, items: list[Item]) -> None:
    options, details = pen.drawing.helper("choices"), pen.drawing.helper("choice details")
    lines = ["const shown = [];"]
    for item in items:
        texts = {"label": item.label, "value": item.value, "details": item.details}
        fields = ", ".join(f"{key}: {javascript.text(text, pen.variables)}" for key, text in texts.items())
        is_conditional = item.display.flag("isEnabled") and item.display.part("condition").source
        test = (
            f"if ({comparisons.expression(pen, item.display.part('condition'))})\n  "
            if is_conditional
            else ""
        )
        lines.append(f"{test}shown.push({{ {fields} }});")
    lines += [
        f"{stored(options)} = shown.map(({{ label, value }}) => ({{ label, value }}));",
        f'{stored(details)} = shown.map((item) => item.details).filter(Boolean).join("\\n\\n");',
    ]
    _ask_unless_empty(pen, "\n".join(lines), items)


def _ask_unless_empty(pen: Pen, script: str, items: list[Item]) -> None:
    """The script works out the choices."""
    options = pen.drawing.helper("choices")
    pen.add("code", label="Choices to show", script=script)
    check = pen.add(
        "condition", label="Nothing to show?", conditions=[{"variable": options, "operator": "isEmpty"}]
    )
    pen.branch(check, "false")
    has_details = any(item.details for item in items)
    details = f"{{{{{pen.drawing.helper('choice details')}}}}}" if has_details else ""
    _route(pen, items, _ask(pen, f"{{{{{options}}}}}", details))
    pen.open.append(Exit(check, "true"))
    pen.approximated("a script picks the choices to show, and if there are none the question is skipped.")


def _ask(pen: Pen, options: Json, details: str = "") -> str:
    name, several = answer_name(pen), pen.options.flag("isMultipleChoice")
    ask(pen, "multiChoice" if several else "choice", name, options=options).details = details
    if several and pen.variable():
        script = f'// Typebot keeps several choices as one text.\n{stored(name)} = {stored(name)}.join(", ");'
        pen.add("code", label="Join the choices", script=script)
    return name


def _route(pen: Pen, items: list[Item], name: str) -> None:
    own_way = [(pen.template(i.value), i) for i in items if i.sets or i.target != pen.block.onward]
    fixed = {value: item for value, item in own_way if "{{" not in value and value not in (NORMAL, ERROR)}

    def follow(item: Item) -> None:
        values: JsonObject = {key: pen.template(text) for key, text in item.sets.items()}
        if values:
            pen.add("setVariable", values=values)
        pen.go(item.target)

    if fixed:
        switch = pen.add("switch", variable=name, cases=list(fixed), caseSensitive=True)
        for value, item in fixed.items():
            pen.branch(switch, value)
            follow(item)
        pen.branch(switch, NORMAL)
    for value, item in own_way:
        if value not in fixed:
            check = pen.add(
                "condition", conditions=[{"variable": name, "operator": "equals", "value": value}]
            )
            pen.branch(check, "true")
            follow(item)
            pen.branch(check, "false")
    if fixed and len(fixed) == len(items):
        # Every answer has its case, so nothing is left to go on from here.
        pen.open = []

"""Typebot's exports, of any version, as flows."""

from collections.abc import Callable

from flows.engine.limits import Limits
from flows.engine.scripts import Scripts
from flows.engine.values import JsonObject
from flows.importers.layout import lay_out
from flows.importers.typebot import assignments, bubbles, choices, inputs, logic, prompts, requests, tidying
from flows.importers.typebot.drawing import Drawing, Pen
from flows.importers.typebot.source import Export, is_export

__all__ = ["convert", "is_export"]

CONVERTERS: dict[str, Callable[[Pen], None]] = {
    "start": lambda pen: None,
    "text": bubbles.text,
    **dict.fromkeys(bubbles.MEDIA, bubbles.media),
    **dict.fromkeys(inputs.PLAIN, inputs.plain),
    "date input": inputs.date,
    "rating input": inputs.rating,
    "file input": inputs.file,
    "payment input": inputs.payment,
    "choice input": choices.buttons,
    "picture choice input": choices.pictures,
    "cards": choices.cards,
    "Set variable": assignments.set_variable,
    "Code": assignments.script,
    "Condition": logic.condition,
    "AB test": logic.ab_test,
    "Wait": logic.wait,
    "Jump": logic.jump,
    "Return": logic.return_,
    "Typebot link": logic.link,
    "Redirect": bubbles.redirect,
    **dict.fromkeys(requests.TYPES, requests.request),
}
_STAND_INS = {
    "Email": "LiteBot sends no mail. Call a mail service with an HTTP step or a tool.",
    "Google Sheets": "call the Sheets API with an HTTP step or a tool. Answers are also kept under Results.",
    "Chatwoot": "a Handoff step passes the conversation to a person in LiteBot's inbox.",
    "webhook": "no step waits for an incoming call, so the flow goes straight on.",
    **dict.fromkeys(("Google Analytics", "Pixel"), "no tracking code runs in the visitor's browser."),
}


def convert(content: JsonObject, scripts: Scripts, limits: Limits) -> tuple[JsonObject, list[str]]:
    export = Export(content)
    drawing = Drawing(export, scripts, limits)
    _begin(drawing.pen_for_start())
    for block in export.blocks:
        pen = drawing.pen_for(block)
        CONVERTERS.get(block.type, _other)(pen)
        pen.go(block.onward)
    logic.draw_returns(drawing)
    drawing.connect()
    tidying.tidy(drawing)

    flow = drawing.flow()
    lay_out(flow["nodes"], flow["edges"])
    bot: JsonObject = {"name": export.name, "metadata": {"isVisualBuilder": True}, "_visualFlow": flow}
    if description := export.root.part("settings").part("metadata").text("description"):
        bot["description"] = description
    return bot, [*drawing.notes, *_whole_bot_notes(export)]


def _begin(pen: Pen) -> None:
    pen.add("start", label="Start")
    variables = pen.variables
    if values := {variables.names[key]: value for key, value in variables.initial.items()}:
        pen.add("setVariable", label="First values", values=values)
    pen.go(pen.export.start)


def _other(pen: Pen) -> None:
    if prompts.is_model_call(pen.block):
        prompts.model_call(pen)
    elif pen.block.type.endswith(" input"):
        pen.approximated("LiteBot has no such input, so any text is accepted.")
        inputs.ask(pen)
    else:
        pen.stand_in(_STAND_INS.get(pen.block.type, "no step does this. An HTTP step or a tool may."))


def _whole_bot_notes(export: Export) -> list[str]:
    notes = [
        f'Left out: the "{event.text("type")}" event ({event.text("id")}): a flow has one entry. '
        "Its groups are on the canvas, but nothing leads to them."
        for event in export.root.parts("events")
        if event.text("type") != "start"
    ]
    if export.root.part("theme").source:
        notes.append("Left out: the theme. The chat page and the widget have their own look.")
    if settings := [name for name, value in export.root.part("settings").source.items() if value]:
        notes.append(f"Left out: the settings under {', '.join(settings)}, but for the description.")
    return notes

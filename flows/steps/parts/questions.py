"""The fields of a question, and reading an answer against them."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import ValidationInfo, WithJsonSchema, field_validator, model_validator

from flows import answers
from flows.answers import Expected, InputType, Option, Unclear, Understood
from flows.engine import wording
from flows.engine.config import Routed, Seconds, Text, Value, VariableName, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.values import Json, JsonObject, as_text

wording.DEFAULTS |= answers.REASONS | {
    "ask": "What is your {label}?",
    "askUnlabelled": "Please type your answer.",
    "answer.pattern": "That doesn't look right.",
    "yes": "Yes",
    "no": "No",
}

_BOUNDED = {"inputType": ["text", "number", "rating", "multiChoice", "date", "time"]}
_Bound = Annotated[Any, WithJsonSchema({"type": ["string", "number"]})]


class QuestionConfig(Routed):
    question: Text = field(
        "", "Question", "If empty, the message just before this node is the question.", control="templateArea"
    )
    save_as_variable: VariableName = field(
        "userResponse", "Save answer as", control="variable", names=("saveAsVariable", "outputVariable")
    )
    input_type: InputType = field("text", "Type of answer")
    options: Value = field(
        None, "Options", "Shown as buttons. A list, or the `{{path}}` of one.", control="options"
    )
    optional: bool = field(False, "Optional", 'The user may say "skip"; the variable is then null.')
    minimum: _Bound = field(
        None,
        "Minimum",
        'The least value, length or count; a date may be "today".',
        show_if=_BOUNDED,
        advanced=True,
    )
    maximum: _Bound = field(
        None, "Maximum", 'The most; a date may be "today+30".', show_if=_BOUNDED, advanced=True
    )
    validation_pattern: str = field(
        "",
        "Pattern",
        "A regular expression that the whole answer must match.",
        control="pattern",
        advanced=True,
    )
    retry_message: Text = field(
        "", "When asking again", "Said instead of the built-in words.", control="template", advanced=True
    )
    retry_count: int = field(
        2,
        "Retries",
        "How often to ask again before taking the `invalid` exit, if it has an edge.",
        advanced=True,
        ge=0,
    )
    timeout_seconds: Seconds | None = field(
        None, "Time-out", "Seconds without a reply before the `timeout` exit is taken.", advanced=True
    )

    @field_validator("options")
    @classmethod
    def _are_options(cls, options: Value) -> Value:
        if options.source is not None and not (isinstance(options.source, str) and options.paths):
            _parse_options(options.source)
        return options

    @field_validator("minimum", "maximum")
    @classmethod
    def _applies(cls, bound: Json, info: ValidationInfo) -> Json:
        """The form hides, and so cannot clear, the bounds of a type that has none."""
        return bound if info.data.get("input_type") in _BOUNDED["inputType"] else None

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if self.kind in ("choice", "multiChoice") and not self.options.source:
            raise ValueError("a choice needs options")
        for bound in (self.minimum, self.maximum):
            if bound is not None:
                answers.check_bound(self.kind, bound)
        return self

    @cached_property
    def kind(self) -> InputType:
        return "choice" if self.input_type == "text" and self.options.source else self.input_type

    def offered(self, context: Context) -> list[JsonObject]:
        if self.options.source:
            try:
                options = _parse_options(self.options.value(context.lookup))
            except ValueError as error:
                raise StepError("bad_options", f"In {as_text(self.options.source)[:100]}, {error}.") from None
            if not options:
                raise StepError("bad_options", "There are no options to offer.")
            return options
        if self.kind == "yesNo":
            return [{"label": context.sentence(key), "value": key == "yes"} for key in ("yes", "no")]
        return []

    @cached_property
    def expects(self) -> JsonObject | None:
        """What a client needs to show a fitting control. Plain text needs none."""
        extras = {"min": self.minimum, "max": self.maximum, "optional": self.optional or None}
        extras = {name: value for name, value in extras.items() if value is not None}
        return {"inputType": self.kind, **extras} if extras or self.kind != "text" else None

    async def read(self, context: Context, text: str, offered: list[JsonObject]) -> Understood | Unclear:
        options = [Option(option["label"], option["value"]) for option in offered]
        # Beside a date or number, options are shortcuts.
        picked = answers.exact_option(text, options) if options else None
        if picked and self.kind != "multiChoice":
            return Understood(picked.value)
        if self.optional and not picked and wording.plain(text) in wording.phrases(context.turn.bot, "skip"):
            return Understood(None)
        expected = Expected(
            self.kind, context.now, context.turn.bot.locale, options, self.minimum, self.maximum
        )
        reading = answers.read(text, expected)
        if isinstance(reading, Unclear) or not self.validation_pattern:
            return reading
        for form in dict.fromkeys([text.strip(), as_text(reading.value)]):
            if await context.matches(self.validation_pattern, form, whole=True):
                return reading
        return Unclear("answer.pattern")


def _parse_options(listed: Json) -> list[JsonObject]:
    if not isinstance(listed, list):
        raise ValueError("the options must be a list, or the {{path}} of one")
    options = []
    for option in listed:
        if isinstance(option, dict):
            label = option.get("label", option.get("value"))
            value = option.get("value", label)
        else:
            label = value = option
        if isinstance(label, dict | list) or not as_text(label).strip():
            raise ValueError('each option is a text, or an object with a "label" and a "value"')
        options.append({"label": as_text(label), "value": value})
    return options

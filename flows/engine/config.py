"""The fields of a step. One declaration gives their checks, their form in the builder and their docs."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    WithJsonSchema,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined, core_schema

from flows.engine.placeholders import Parameters, Template, UrlTemplate, parse_path
from flows.engine.values import Json, JsonObject
from flows.engine.variables import check_name

REQUIRED: Any = PydanticUndefined
TEN_YEARS = 10 * 365 * 86_400


def field(
    default: Any,
    title: str,
    description: str = "",
    *,
    control: str | None = None,
    names: Sequence[str] = (),
    advanced: bool = False,
    hidden: bool = False,
    show_if: dict[str, list[Json]] | None = None,
    hints: JsonObject | None = None,
    **constraints: Any,
) -> Any:
    """`control` picks the builder's input; `names` are the field's name and then its other spellings."""
    form = {
        "control": control,
        "aliases": list(names[1:]),
        "advanced": advanced,
        "hidden": hidden,
        "showIf": show_if,
        **(hints or {}),
    }
    return Field(
        default,
        title=title,
        description=description or None,
        validation_alias=AliasChoices(*names) if names else None,
        json_schema_extra={f"x-{name}": value for name, value in form.items() if value},
        **constraints,
    )


def _parsed(parse: Callable[[Any], object], source: Any) -> GetPydanticSchema:
    """Checks a value as `source`, then keeps what `parse` makes of it."""
    return GetPydanticSchema(
        lambda _, handler: core_schema.no_info_after_validator_function(
            parse, handler.generate_schema(source)
        )
    )


def _writable(name: str) -> str:
    name = name.strip()
    if set(name) & set(".{}"):
        raise ValueError("a variable's name has no dots or braces")
    return check_name(name)


def _an_object(source: JsonObject | str) -> Parameters:
    if isinstance(source, str) and not Template(source.strip()).is_one_placeholder:
        raise ValueError("this should be an object of names and values, or the {{path}} of one")
    return Parameters(source.strip() if isinstance(source, str) else source)


class VariablePath(tuple[str, ...]):
    """A path to read, such as `order.items.0`."""


Text = Annotated[Template, _parsed(Template, str)]
Url = Annotated[UrlTemplate, _parsed(UrlTemplate, str)]
Value = Annotated[Parameters, _parsed(Parameters, Any), WithJsonSchema({})]
Values = Annotated[Parameters, _parsed(_an_object, dict[str, Any] | str)]
PathField = Annotated[VariablePath, _parsed(lambda text: VariablePath(parse_path(text) if text else ()), str)]
VariableName = Annotated[str, AfterValidator(_writable)]
# A form leaves {} where the last property was removed.
Schema = Annotated[JsonObject, AfterValidator(lambda schema: schema or None)]
Seconds = Annotated[float, Field(gt=0, le=TEN_YEARS)]


class Fields(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        frozen=True,
        validate_default=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _leave_out_blanks(cls, data: Any) -> Any:
        """A form leaves null or "" in a field that was cleared."""
        if not isinstance(data, dict):
            return data
        return {name: value for name, value in data.items() if value is not None and value != ""}

    def walk(self) -> Iterator[tuple[str, str | None, object]]:
        """The name, control and value of every field, those of nested rows included."""
        for name, key, control in _controls(type(self)):
            value = getattr(self, name)
            yield key, control, value
            for row in value if isinstance(value, list) else ():
                if isinstance(row, Fields):
                    yield from row.walk()

    @classmethod
    def key(cls, name: str) -> str:
        """How a field is spelt in a node's `data`."""
        return _spellings(name, cls.model_fields[name])[0]

    @classmethod
    @cache
    def spellings(cls) -> set[str]:
        return {spelling for name, info in cls.model_fields.items() for spelling in _spellings(name, info)}


@cache
def _controls(fields: type[Fields]) -> list[tuple[str, str, str | None]]:
    hints: JsonObject = {name: info.json_schema_extra or {} for name, info in fields.model_fields.items()}
    return [(name, fields.key(name), form.get("x-control")) for name, form in hints.items()]


def _spellings(name: str, info: FieldInfo) -> list[str]:
    if isinstance(info.validation_alias, AliasChoices):
        return [str(choice) for choice in info.validation_alias.choices]
    return [to_camel(name)]


class Config(Fields):
    """What every node has."""

    label: str = field("", "Label", "The name of this node on the canvas and in traces.")

    def bot_settings(self) -> JsonObject:
        return {}


class Entry(Config):
    """For the step that a flow begins at. A new bot takes its settings from it."""

    name: str = field("", "Bot name", hints={"botSetting": True})
    description: str = field("", "Description", "What the bot is for.", hints={"botSetting": True})
    provider: str = field(
        "", "Provider", "Needed only by steps that use a model.", hints={"botSetting": True}
    )
    model: str = field("", "Model", "Empty for the provider's default.", hints={"botSetting": True})

    def bot_settings(self) -> JsonObject:
        return self.model_dump(include={"name", "description", "provider", "model"}, exclude_defaults=True)


class Routed(Config):
    """For a step that can have an error route."""

    on_error: str = field(
        "",
        "On error, go to",
        "A node's id; `fail` to abort the run; or `continue` to go on without a result.",
        control="onError",
    )


class Attempts(Config):
    """How long and how often a call is tried."""

    timeout_seconds: Seconds = field(30, "Time-out", "Seconds to wait for each attempt.", advanced=True)
    retry_count: int = field(0, "Retries", "Extra attempts after a failure.", advanced=True, ge=0, le=20)


class Calling(Attempts, Routed):
    """For a step that calls outside."""


class Saving(Routed):
    """For a step with a result."""

    save_result_as: VariableName | None = field(
        None,
        "Save result as",
        "The variable that keeps the result.",
        control="variable",
        names=("saveResultAs", "outputVariable"),
    )

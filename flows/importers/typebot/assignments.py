"""The blocks that set variables: Set variable, with each of its kinds of value, and Script."""

import re
from contextlib import suppress
from textwrap import shorten

import msgspec

from flows.engine.values import Json, nests_deeper
from flows.importers.typebot import javascript
from flows.importers.typebot.drawing import Pen
from flows.importers.typebot.javascript import Script, literal, stored
from flows.importers.typebot.variables import PLACEHOLDER

_VALUES = {
    "Empty": None,
    "Result ID": "{{sys.sessionId}}",
    "User ID": "{{sys.sessionId}}",
    "Environment name": "web",
}
_DAYS_AHEAD = {"Now": 0, "Today": 0, "Tomorrow": 1, "Yesterday": -1}
_EXPRESSIONS = {
    "Random ID": "Array.from({ length: 24 }, () => Math.floor(Math.random() * 36).toString(36)).join('')",
    "Moment of the day": "['morning', 'morning', 'afternoon', 'evening']"
    "[Math.floor(UO_Data.sys.now.slice(11, 13) / 6)]",
}
# Valid JavaScript that nobody means as such: a word, a date, or a number with a leading zero or plus.
_PLAINLY_TEXT = re.compile(r"[^\W\d]\w*|\d{4}-\d\d-\d\d|[0+]\d+")
_SET_BY_SCRIPT = re.compile(r"""setVariable\(\s*["'`]([^"'`]{1,200})["'`]""")
_DEEPEST_LITERAL = 20


def set_variable(pen: Pen) -> None:
    name, kind, key = pen.variable(), pen.options.text("type") or "Custom", pen.options.text("variableId")
    if not name:
        pen.left_out("it names no variable.")
    elif key in pen.variables.secrets:
        pen.left_out(f"its value is a credential. Store it as the secret {pen.variables.secrets[key]}.")
    elif (
        pen.variables.is_credential(key, written := pen.options.text("expressionToEvaluate"))
        and "(" not in written
    ):
        pen.stand_in("its value is a credential. Store it as a secret, and use that in the requests.")
    elif kind == "Custom":
        _custom(pen, name)
    elif kind in _VALUES:
        _set(pen, name, _VALUES[kind])
    elif script := _built_in(pen, name, kind):
        pen.add("code", label=f"Set {name}", script=script)
    else:
        _set(pen, name, None)
        pen.approximated(f'LiteBot has no value "{kind[:60]}", so the variable is emptied.')


def script(pen: Pen) -> None:
    source = pen.options.text("content")
    if not source.strip():
        pen.left_out("it has no code.")
    elif _fits_the_sandbox(pen, source):
        keys = {title: pen.variables.find(title) for title in _SET_BY_SCRIPT.findall(source)}
        names = {title: pen.variables.names[key] for title, key in keys.items() if key}
        if source.count("setVariable(") > len(_SET_BY_SCRIPT.findall(source)):
            pen.approximated("`setVariable` works only where the variable's name is written out.")
        code = Script(pen.variables)
        code.lines += [
            "const setVariable = (name, value) => {",
            *(f"  if (name === {literal(title)}) {stored(name)} = value;" for title, name in names.items()),
            "};",
            f"(() => {{\n{code.code(source)}\n}})();",
        ]
        pen.add(
            "code", label=pen.options.text("name") or pen.block.group, script=str(code), onError="continue"
        )


def _set(pen: Pen, name: str, value: Json) -> None:
    pen.add("setVariable", label=f"Set {name}", values={name: value})


def _custom(pen: Pen, name: str) -> None:
    """Typebot tries every value as JavaScript, and takes it as text if that fails."""
    source, is_code = pen.options.text("expressionToEvaluate").strip(), pen.options.flag("isCode")
    if not source:
        return _set(pen, name, None)
    with suppress(msgspec.DecodeError, RecursionError):
        value = msgspec.json.decode(source)
        if isinstance(value, str):
            return _set(pen, name, pen.template(value))
        if "{{" not in source and not nests_deeper(value, _DEEPEST_LITERAL):
            return _set(pen, name, value)
    if PLACEHOLDER.fullmatch(source) or _PLAINLY_TEXT.fullmatch(source) or "{{=" in source:
        return _set(pen, name, pen.template(source))

    on_error = f"{stored(name)} = {'null' if is_code else javascript.text(source, pen.variables)};"
    if error_name := pen.variable("saveErrorInVariableId"):
        on_error += f" {stored(error_name)} = String(error);"
    code = Script(pen.variables)
    code.assign(name, source, on_error)
    is_async = "await " in source or javascript.missing_feature(source) == "async"
    if not (is_code or is_async or pen.compiles(str(code))):
        _set(pen, name, pen.template(source))
    elif _fits_the_sandbox(pen, source):
        # The canvas shows a script's first lines.
        summary = pen.options.text("expressionDescription") or source
        pen.add("code", label=f"Set {name}", script=f"// {shorten(summary, 100, placeholder='...')}\n{code}")
    return None


def _fits_the_sandbox(pen: Pen, source: str) -> bool:
    """If not, the code is not even kept as a comment: what calls outside tends to hold keys."""
    if feature := javascript.missing_feature(source):
        pen.stand_in(f"its code uses `{feature}`, which scripts lack. Use an HTTP step or a tool.")
    elif "toLocale" in source:
        pen.approximated("scripts have no locales, so `toLocale...` writes dates and numbers one way.")
    return not feature


def _built_in(pen: Pen, name: str, kind: str) -> str | None:
    target, options = stored(name), pen.options
    if kind in _EXPRESSIONS:
        if kind == "Moment of the day":
            pen.approximated("the time of day is that of the bot's time zone, not the visitor's.")
        return f"{target} = {_EXPRESSIONS[kind]};"
    if kind in _DAYS_AHEAD:
        if options.text("timeZone"):
            pen.approximated(f"the time is written in UTC, not in {options.text('timeZone')[:60]}.")
        shift = f"Date.now() + {_DAYS_AHEAD[kind]} * 86400000" if _DAYS_AHEAD[kind] else ""
        return f"{target} = new Date({shift}).toISOString();"
    if kind == "Append value(s)":
        item = (
            pen.variables.find(whole[1]) if (whole := PLACEHOLDER.fullmatch(options.text("item"))) else None
        )
        added = (
            stored(pen.variables.names[item])
            if item
            else javascript.text(options.text("item"), pen.variables)
        )
        return f"{target} = [].concat({target} ?? [], {added} ?? []);"
    if kind in ("Pop", "Shift"):
        saved = pen.variable("saveItemInVariableId")
        taking = f"{f'{stored(saved)} = ' if saved else ''}list.{kind.lower()}() ?? null;"
        return f"const list = [].concat({target} ?? []);\n{taking}\n{target} = list;"
    if kind == "Map item with same index":
        keys = ("baseItemVariableId", "baseListVariableId", "targetListVariableId")
        item, base, other = (pen.variable(key, options.part("mapListItemParams")) for key in keys)
        if item and base and other:
            index = f"[].concat({stored(base)} ?? []).map(String).indexOf(String({stored(item)}))"
            return f"const index = {index};\n{target} = {stored(other)}?.[index] ?? null;"
    return None

import asyncio
import datetime
import decimal
import sys
import threading
from typing import Annotated, Literal

import pytest
from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, Field

from bots.tools import registry, tool
from bots.tools.apps import load_plugins
from flows.engine.errors import StepError


class Address(BaseModel):
    street: str


async def order(
    size: Literal["small", "large"],
    to: Address,
    count: Annotated[int, Field(ge=1)] = 1,
    note: str | None = "-",
) -> dict:
    """Orders a pizza.

    Args:
        size: How big it is.
    """
    return {"size": size, "street": to.street, "count": count, "note": note}


async def failure(awaitable):
    with pytest.raises(StepError) as raised:
        await awaitable
    return raised.value


async def test_hints_and_the_docstring_make_the_schema():
    assert tool(name="createOrder", idempotent=True)(order) is order
    spec = await registry.find("createOrder")
    properties = spec.parameters["properties"]
    assert (spec.description, spec.idempotent) == ("Orders a pizza.", True)
    assert spec.parameters["required"] == ["size", "to"]
    assert properties["size"] == {
        "type": "string",
        "enum": ["small", "large"],
        "description": "How big it is.",
    }
    assert properties["count"] == {"type": "integer", "minimum": 1, "default": 1}


async def test_arguments_are_converted_and_an_unset_one_takes_its_default(call):
    tool(order)
    assert (await call("order", size="small", to={"street": "00420"}, count="2"))["count"] == 2
    result = await call("order", size="small", to={"street": "00420"}, count=None, note=None)
    assert result == {"size": "small", "street": "00420", "count": 1, "note": None}


async def test_bad_arguments_say_what_to_change(call):
    tool(order)
    error = await failure(call("order", size="huge", to={}, colour="red"))
    assert (error.code, error.permanent) == ("bad_arguments", True)
    for part in ("size: Input should be 'small' or 'large'", "to.street", "colour", "count (optional)"):
        assert part in error.message


async def test_a_tool_cannot_change_the_callers_values(call):
    @tool
    def spoil(cart, json: int = 0, **more):
        cart["items"].clear()
        return more

    cart = {"items": [1]}
    assert await call("spoil", cart=cart, extra=2) == {"extra": 2} and cart == {"items": [1]}


async def test_a_result_becomes_plain_json(call):
    @tool
    def receipt():
        return Address(street="a"), datetime.date(2027, 3, 1), decimal.Decimal("1.50"), float("nan"), 2**70

    assert await call("receipt") == [{"street": "a"}, "2027-03-01", "1.50", None, 2**70]


@pytest.mark.parametrize(
    ("function", "code", "message"),
    [
        (lambda: {}["id"], "tool_error", "KeyError: 'id'"),
        (lambda: sys.exit(1), "tool_error", "SystemExit"),
        (lambda: next(iter([])), "tool_error", "StopIteration"),
        (lambda: Address(), "tool_error", "ValidationError"),
        (lambda: object(), "tool_error", "not JSON"),
        (lambda: "\ud800", "tool_error", "not JSON"),
        (lambda: "x" * 6_000_000, "too_large", "LITEBOT_MAX_RESPONSE_BYTES"),
    ],
)
async def test_a_failure_names_its_cause(call, function, code, message):
    tool(name="broken")(function)
    error = await failure(asyncio.wait_for(call("broken"), 10))
    assert error.code == code and message in error.message


async def test_slow_sync_tools_run_side_by_side(call):
    everyone = threading.Barrier(64, timeout=20)
    tool(name="meet")(lambda: everyone.wait())
    assert sorted(await asyncio.gather(*(call("meet") for _ in range(64)))) == list(range(64))


async def test_a_sync_tool_may_use_the_database(call, transactional_db, django_user_model):
    tool(name="count")(lambda: django_user_model.objects.count())
    assert await call("count") == 0


async def test_a_sync_wrapper_around_an_async_function_is_awaited(call):
    tool(name="wrapped")(lambda: asyncio.sleep(0, "done"))
    assert await call("wrapped") == "done"


async def test_an_unknown_name_gets_a_suggestion(transactional_db):
    tool(name="bookAppointment")(order)
    error = await failure(registry.find("bookApointment"))
    assert error.code == "unknown_tool" and 'Did you mean "bookAppointment"?' in error.message


def test_a_function_that_cannot_be_a_tool_is_refused_at_once():
    def opaque(lock: threading.Thread): ...

    tool(order)
    for name, function, message in [
        ("order", lambda: 1, "are both"),
        ("has space", order, "64 letters"),
        ("spread", lambda *values: 1, "by name"),
        ("opaque", opaque, "must describe JSON"),
    ]:
        with pytest.raises(ImproperlyConfigured, match=message):
            tool(name=name)(function)


def test_a_plugin_that_does_not_import_is_named(settings, tmp_path, monkeypatch):
    (tmp_path / "broken_plugin.py").write_text("1 / 0")
    monkeypatch.syspath_prepend(tmp_path)
    for module, message in [("absent_plugin", "PYTHONPATH"), ("broken_plugin", "ZeroDivisionError")]:
        settings.PLUGINS = [module]
        with pytest.raises(ImproperlyConfigured, match=f"{module}.*{message}"):
            load_plugins()

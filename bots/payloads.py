"""The one reader of the JSON that callers send."""

from codecs import BOM_UTF8

import msgspec
from django.conf import settings

from bots.refusals import Refusal
from flows.engine.values import Json, nests_deeper

_decode = msgspec.json.Decoder().decode


def decode(body: bytes) -> Json:
    """Refuses what could not be stored or sent on: bad JSON, NaN, lone surrogates, deep nesting."""
    depth = settings.LIMITS.json_depth
    try:
        value = _decode(body.removeprefix(BOM_UTF8))
    except msgspec.DecodeError as error:
        raise Refusal(400, "invalid_json", f"This is not valid JSON in UTF-8. {error}.") from None
    except RecursionError:
        raise _too_deep() from None
    # Nearly every body has too few brackets to be worth walking.
    if body.count(b"{") + body.count(b"[") > depth and nests_deeper(value, depth):
        raise _too_deep()
    return value


def _too_deep() -> Refusal:
    return Refusal(
        400, "too_deep", f"The JSON is nested too deeply: {settings.LIMITS.describe('json_depth')}."
    )

"""Every budget, in one place."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

MEGABYTE = 2**20


def _limit(default: float, *settings: str) -> Any:
    return field(default=default, metadata={"settings": settings})


@dataclass(frozen=True, slots=True)
class Limits:
    flow_bytes: int = _limit(MEGABYTE, "LITEBOT_MAX_FLOW_BYTES")
    message_characters: int = _limit(32_000, "LITEBOT_MAX_MESSAGE_CHARACTERS")
    json_depth: int = _limit(64, "LITEBOT_MAX_JSON_DEPTH")
    variable_bytes: int = _limit(MEGABYTE, "LITEBOT_MAX_VARIABLE_BYTES")
    response_bytes: int = _limit(5 * MEGABYTE, "LITEBOT_MAX_RESPONSE_BYTES")
    document_bytes: int = _limit(50 * MEGABYTE, "LITEBOT_MAX_DOCUMENT_BYTES")
    utterance_bytes: int = _limit(MEGABYTE, "LITEBOT_MAX_UTTERANCE_BYTES")
    sub_flow_depth: int = _limit(16, "LITEBOT_MAX_SUB_FLOW_DEPTH")
    steps: int = _limit(1000, "FLOW_MAX_AUTO_ADVANCE", "REACT_MAX_ITERATIONS")
    tool_rounds: int = _limit(10, "REACT_MAX_ITERATIONS")
    model_calls: int = _limit(100, "LITEBOT_MAX_MODEL_CALLS")
    anonymous_model_calls: int = _limit(10_000, "LITEBOT_MAX_ANONYMOUS_MODEL_CALLS")
    history_characters: int = _limit(48_000, "LITEBOT_MAX_HISTORY_CHARACTERS")
    script_seconds: float = _limit(1.0, "LITEBOT_MAX_SCRIPT_SECONDS")
    script_bytes: int = _limit(64 * MEGABYTE, "LITEBOT_MAX_SCRIPT_BYTES")
    requests_per_minute: int = _limit(600, "LITEBOT_RATE_LIMIT")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        chosen: dict[str, Any] = {}
        for limit in fields(cls):
            setting = next((name for name in limit.metadata["settings"] if environment.get(name)), None)
            if setting is None:
                continue
            try:
                value = type(limit.default)(environment[setting])  # type: ignore[misc]
            except ValueError:
                value = -1
            # To allow strangers no model has a use. Any other limit of 0 would only break flows.
            if not (0 < value < math.inf or (value == 0 and limit.name == "anonymous_model_calls")):
                raise ValueError(f"{setting} must be a number above 0, not {environment[setting]!r}.")
            chosen[limit.name] = value
        return cls(**chosen)

    def describe(self, name: str) -> str:
        """For the message of a refusal: "the limit is 32,000 (LITEBOT_MAX_MESSAGE_CHARACTERS)"."""
        setting = self.__dataclass_fields__[name].metadata["settings"][0]
        return f"the limit is {getattr(self, name):,} ({setting})"

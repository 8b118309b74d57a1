"""What the steps that call a tool have in common."""

from typing import TypeVar

from flows.engine.calls import Call, ToolCall
from flows.engine.config import Calling, Saving, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.outcomes import Next
from flows.engine.placeholders import Parameters
from flows.engine.state import Failure
from flows.engine.step import Step
from flows.engine.values import JsonObject, as_text


class Acting(Saving, Calling):
    idempotent: bool = field(
        False, "Safe to repeat", "The call may be made again after a time-out or a crash.", advanced=True
    )


A = TypeVar("A", bound=Acting)


class ToolUser(Step[A]):
    def link(self) -> None:
        self.has_effect = not self.config.idempotent

    async def use(self, context: Context, call: Call) -> JsonObject:
        """Makes the call, saves its result, and returns the `input` that follows."""
        effect = not self.config.idempotent
        if isinstance(call, ToolCall):
            effect &= not (await context.turn.ports.tool(call.name)).idempotent
        result = await context.call(call, object, self.config, effect=effect)
        self.save(context, result)
        return {"text": as_text(result), "result": result}

    def without_result(self, context: Context, failure: Failure) -> Next:
        onward = super().without_result(context, failure)
        return Next(input=(onward.input or {}) | {"text": "", "result": None})


def tool_failed(failure: Failure) -> bool:
    """Whether a tool raised or timed out, as opposed to the run being in trouble."""
    return failure.code not in ("unknown_tool", "outcome_unknown", "too_large", "step_error")


def arguments(parameters: Parameters, context: Context) -> JsonObject:
    filled = parameters.value(context.lookup)
    if not isinstance(filled, dict):
        raise StepError("bad_arguments", f"The parameters must be an object, not {as_text(filled)[:100]!r}.")
    return filled

"""How a tool refuses its arguments, in words that let a model try again."""

from collections.abc import Sequence

from flows.engine.calls import ToolSpec
from flows.engine.errors import StepError

SHOWN_PROBLEMS = 5


def bad_arguments(spec: ToolSpec, problems: Sequence[tuple[Sequence[str | int], str]]) -> StepError:
    """Each problem is a path into the arguments, and what is wrong there."""
    listed = "; ".join(
        f"{'.'.join(map(str, path))}: {message}"[:300].removeprefix(": ")
        for path, message in problems[:SHOWN_PROBLEMS]
    )
    required = spec.parameters.get("required", [])
    names = [n if n in required else f"{n} (optional)" for n in spec.parameters.get("properties", {})]
    message = f'Bad arguments for the tool "{spec.name}": {listed}. It takes {", ".join(names) or "none"}.'
    return StepError("bad_arguments", message, permanent=True)

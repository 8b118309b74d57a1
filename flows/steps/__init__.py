"""The built-in steps, one file each, and all that a plug-in needs to declare its own."""

import pkgutil
from importlib import import_module

from flows.engine.compiler import compile_graph
from flows.engine.config import REQUIRED, Calling, Config, Routed, Saving, Text, Value, VariableName, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.graph import Graph
from flows.engine.outcomes import Next, Outcome
from flows.engine.scripts import Scripts
from flows.engine.step import CATALOG, Category, Step
from flows.engine.validation import Report, check
from flows.engine.values import Json
from flows.steps import catalog
from flows.steps.agent import PROMPT_GRAPH

__all__ = [
    "PROMPT_GRAPH",
    "REQUIRED",
    "Calling",
    "Category",
    "Config",
    "Context",
    "Next",
    "Outcome",
    "Report",
    "Routed",
    "Saving",
    "Step",
    "StepError",
    "Text",
    "Value",
    "VariableName",
    "catalog",
    "compile_flow",
    "field",
    "validate",
]

for module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")


def compile_flow(flow: Json) -> Graph:
    return compile_graph(flow, CATALOG.values())


def validate(flow: Json, scripts: Scripts) -> Report:
    return check(compile_flow(flow), scripts)
